package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
	"github.com/byline-dev/byline/internal/workspace"
)

const (
	harmless    = "V VERBOSE PATH CGO_ENABLED CI NO_COLOR PYTHONPATH" // variables that select no tests
	maxSettings = 16                                                  // of the line's variables, looked for in a Makefile
)

func (c *command) make() {
	args := slices.Concat(c.setting("MAKEFLAGS"), c.args[1:])
	for i, arg := range args {
		if arg == "-j" && (i+1 == len(args) || strings.Trim(args[i+1], shell.Unknown+"0123456789") != "") {
			args[i] = "-j1" // its value is optional
		}
	}
	o := flags{
		plain: "-s --silent -k --keep-going -B --always-make -j= --jobs= -w --no-print-directory",
		idle:  "-n --just-print --recon -q --question -t --touch -v", chdir: "-C= --directory=",
	}.parse(args)
	c.dir = shell.Join(c.dir, o.dir)
	s, ok := c.site()
	if !ok || o.idle {
		return
	}
	o.unknown = o.unknown || c.setting("MAKEFLAGS") != nil
	m := readMakefile(s.dir)
	for _, entry := range c.env[max(0, len(c.env)-maxSettings):] {
		if name, _, _ := strings.Cut(entry, "="); !shell.OneOf(name, harmless) && m.uses(name) {
			o.filter = append(o.filter, entry)
		}
	}
	var goals []string
	parallel := hasLetter(args, "j", "sk") || hasLetter(args, "-jobs", "")
	for _, operand := range o.operands {
		if name, value, ok := strings.Cut(operand, "="); ok {
			if m.variables[name] = value; !shell.OneOf(name, harmless) {
				o.filter = append(o.filter, operand)
			}
			o.unknown = o.unknown || shell.OneOf(name, "SHELL MAKEFLAGS") || shell.OneOf(value, "true echo :")
		} else if !slices.Contains(goals, operand) {
			goals = append(goals, operand)
		}
	}
	if goals == nil {
		goals = []string{m.first}
	}
	for _, goal := range goals {
		if m.rules[goal] == nil {
			continue
		}
		check := s.whole(s.dir, "", "make", "")
		o.apply(&check)
		check.Shared = len(goals) > 1
		body, phony := m.lines(goal, map[string]bool{}), m.rules[".PHONY"]
		if len(body) == 0 && len(m.rules[goal].needs) == 0 ||
			(phony == nil || !slices.Contains(phony.needs, goal)) && workspace.Holds(s.dir, goal) != "" {
			check.Doubt = "the project's Makefile may have found nothing to do"
		}
		c.task(check, goal, body)
	}
	c.EditsFirst = c.EditsFirst && !parallel
}

// lines returns the commands of a goal and of all that it needs, as the shell gets them.
func (m makefile) lines(goal string, seen map[string]bool) (lines []string) {
	r := m.rules[goal]
	if r == nil || seen[goal] || len(seen) > maxTaskLines {
		return nil
	}
	seen[goal] = true
	for _, need := range r.needs {
		lines = append(lines, m.lines(need, seen)...)
	}
	for i, line := range r.recipe {
		line = m.expand(line)
		text := strings.TrimLeft(line, "@-+ ")
		if strings.Contains(line[:len(line)-len(text)], "-") || m.rules[".IGNORE"] != nil || m.lastOnly && i < len(r.recipe)-1 {
			text += "\ntrue"
		}
		if m.pipefail {
			text = "set -o pipefail\n" + text
		}
		lines = append(lines, text)
	}
	return lines
}

const maxExpansions = 64 // in one line, since a variable can name itself

// expand fills in the variables that have a known value. Make's functions and
// other variables are left, and read to the shell as unknown text.
func (m makefile) expand(line string) string {
	var out strings.Builder
	for left := maxExpansions; ; {
		before, rest, found := strings.Cut(line, "$")
		if out.WriteString(before); !found {
			return out.String()
		}
		if end := strings.IndexAny(rest[:min(len(rest), maxName)], ")}"); end > 0 && left > 0 && strings.ContainsAny(rest[:1], "({") {
			if value, ok := m.variables[rest[1:end]]; ok && len(value) <= maxVariable {
				line, left = value+rest[end+1:], left-1
				continue
			}
		}
		out.WriteByte('$')
		line = strings.TrimPrefix(rest, "$")
	}
}
