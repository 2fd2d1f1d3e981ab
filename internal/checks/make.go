package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
	"github.com/byline-dev/byline/internal/workspace"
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
	var goals []string
	for _, operand := range o.operands {
		if name, _, ok := strings.Cut(operand, "="); ok {
			o.filter = append(o.filter, operand)
			o.unknown = o.unknown || shell.OneOf(name, "SHELL MAKEFLAGS") || shell.OneOf(operand[len(name)+1:], "true echo :")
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
		text := strings.TrimLeft(line, "@-+ ")
		if strings.Contains(line[:len(line)-len(text)], "-") || m.rules[".IGNORE"] != nil || m.lastOnly && i < len(r.recipe)-1 {
			text += "\ntrue"
		}
		if m.pipefail {
			text = "set -o pipefail\n" + text
		}
		for _, pair := range [...][2]string{{"$(MAKE)", "make"}, {"$(GO)", "go"}, {"$(CARGO)", "cargo"}, {"$(PYTHON)", "python"}, {"$$", "$"}} {
			text = strings.ReplaceAll(text, pair[0], pair[1])
		}
		lines = append(lines, text)
	}
	return lines
}
