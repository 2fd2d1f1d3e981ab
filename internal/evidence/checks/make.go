package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const harmless = "V VERBOSE PATH CGO_ENABLED CI NO_COLOR PYTHONPATH" // variables that narrow no target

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
	if c.idle = o.idle; !ok || o.idle {
		return
	}
	o.unknown = o.unknown || c.setting("MAKEFLAGS") != nil
	if c.inquiry != nil && !c.inquiry.spend(fileEffort) {
		return
	}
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
		for _, entry := range o.filter {
			name, value, _ := strings.Cut(entry, "=")
			check.given(name, value)
		}
		check.Shared = len(goals) > 1
		if phony := m.rules[".PHONY"]; (phony == nil || !slices.Contains(phony.needs, goal)) && workspace.Holds(s.dir, goal) != "" {
			check.Doubt = "the project's Makefile may have found nothing to do"
		}
		kind, _ := kindOf(goal)
		c.task(check, goal, c.target(c.inquire(kind), m, goal, map[string]bool{}))
	}
	c.EditsFirst = c.EditsFirst && !parallel
}

// target reads a goal and all that it needs.
func (c *command) target(q *inquiry, m makefile, goal string, seen map[string]bool) (r reading) {
	rule := m.rules[goal]
	if rule == nil || seen[goal] {
		return r
	} else if seen[goal] = true; len(seen) > maxTaskLines {
		return onTrust()
	}
	for _, needs := range rule.needs {
		for need := range strings.FieldsSeq(m.expand(needs)) {
			next := c.target(q, m, need, seen)
			if m.rules[need] == nil && need != "|" && (q.kind == note.Build || !strings.ContainsAny(need, "./")) { // a pattern or an included file has its rule
				next = onTrust()
			}
			if next = next.named(q.kind, need); rule.recipe != nil && q.kind != note.Build && q.kind != note.General {
				next = next.aside()
			}
			r.add(next)
		}
	}
	for _, code := range m.commands(goal) {
		r.add(c.follow(q, c.dir, code))
	}
	return r
}

// commands returns a goal's recipe as each shell that make starts runs it.
func (m makefile) commands(goal string) (commands []string) {
	var ignored []bool
	for i, line := range m.rules[goal].recipe {
		line = m.expand(line)
		text := strings.TrimLeft(line, "@-+ ")
		if i > 0 && m.rules[".ONESHELL"] != nil {
			commands[0] += "\n" + text
			continue
		}
		commands = append(commands, text)
		ignored = append(ignored, strings.Contains(line[:len(line)-len(text)], "-") || m.rules[".IGNORE"] != nil)
	}
	options := m.shellOptions(goal)
	for i := range commands {
		if commands[i] = withOptions(options, commands[i]); ignored[i] {
			commands[i] = "(:\n" + commands[i] + "\n)\ntrue"
		}
	}
	return commands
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
