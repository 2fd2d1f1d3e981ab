package checks

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const neutralVariables = "V VERBOSE PATH CGO_ENABLED CI NO_COLOR PYTHONPATH" // they narrow no target

var makeFlags = runners.Flags{
	Plain: "-s --silent -k --keep-going -B --always-make -j= --jobs= -w --no-print-directory",
	Idle:  "-n --just-print --recon -q --question -t --touch -v", Chdir: "-C= --directory=",
}

func (c *command) make() {
	args := slices.Concat(c.setting("MAKEFLAGS"), c.args[1:])
	for i, arg := range args {
		if arg == "-j" && (i+1 == len(args) || strings.Trim(args[i+1], shell.Unknown+"0123456789") != "") {
			args[i] = "-j1" // its value is optional
		}
	}
	o := makeFlags.Parse(args)
	o.Unknown = o.Unknown || c.setting("MAKEFLAGS") != nil
	c.dir, c.Idle = shell.Join(c.dir, o.Dir), o.Idle
	s, ok := c.site()
	if !ok || o.Idle || c.inquiry != nil && !c.inquiry.spend(fileEffort) {
		return
	}
	m := readMakefile(s)
	goals := c.goals(m, &o)
	for _, goal := range goals {
		check := s.whole("", "make", "")
		check.Unfounded = m.rules[goal] == nil && !m.mayDefineMore() && s.describesItself()
		check.apply(o)
		for _, entry := range o.Filter {
			name, value, _ := strings.Cut(entry, "=")
			check.given(name, value)
		}
		check.Shared = len(goals) > 1
		if phony := m.rules[".PHONY"]; (phony == nil || !slices.Contains(phony.needs, goal)) && s.holds(goal) {
			check.Doubt = "the project's Makefile may have found nothing to do"
		}
		c.task(check, goal, &runners.Make, func(q *inquiry) reading {
			if m.rules[goal] == nil {
				return undefined()
			}
			return c.target(q, m, goal, map[string]bool{})
		})
	}
	parallel := o.Has("-j --jobs")
	c.RewritesFirst = c.RewritesFirst && !parallel
	c.Plan.Announced = c.Plan.Announced && !parallel && !o.Unknown && !strings.Contains(m.text, "MAKEFLAGS") // other jobs print after a failure
	c.Plan.Unordered = c.Plan.Unordered || parallel || o.Has("-k --keep-going")
}

// goals returns the targets that make is asked for, and notes in o the variables that may narrow them.
func (c *command) goals(m makefile, o *runners.Options) (goals []string) {
	for _, entry := range c.env[max(0, len(c.env)-maxSettings):] {
		if name, _, _ := strings.Cut(entry, "="); !shell.OneOf(name, neutralVariables) && m.uses(name) {
			o.Filter = append(o.Filter, entry)
		}
	}
	for _, operand := range o.Operands {
		name, value, assigns := strings.Cut(operand, "=")
		if !assigns {
			goals = union(goals, operand)
			continue
		}
		m.variables[name] = value
		if !shell.OneOf(name, neutralVariables) {
			o.Filter = append(o.Filter, operand)
		}
		o.Unknown = o.Unknown || shell.OneOf(name, "SHELL MAKEFLAGS") || shell.OneOf(value, "true echo :")
	}
	if goals == nil {
		return []string{cmp.Or(m.first, "all")}
	}
	return goals
}

// target reads a goal and all that it needs.
func (c *command) target(q *inquiry, m makefile, goal string, seen map[string]bool) (r reading) {
	rule := m.rules[goal]
	if rule == nil || seen[goal] {
		return r
	}
	seen[goal] = true
	if len(seen) > maxTaskLines {
		return onTrust()
	}
	for _, needs := range rule.needs {
		for need := range strings.FieldsSeq(m.expand(needs)) {
			next := c.target(q, m, need, seen)
			if m.rules[need] == nil && need != "|" && (q.kind == note.Build || !strings.ContainsAny(need, "./")) { // a pattern or an included file has its rule
				next = onTrust()
			}
			r.add(next.asPrerequisite(q.kind, need, rule.recipe != nil))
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
		commands[i] = withOptions(options, commands[i])
		if ignored[i] {
			commands[i] = ignoringFailure(commands[i])
		}
	}
	return commands
}

// ignoringFailure returns shell code that runs code and succeeds whatever becomes of it.
func ignoringFailure(code string) string { return "(:\n" + code + "\n)\ntrue" }

const maxExpansions = 64 // in one line, since a variable can name itself

// expand fills in the variables that have a known value. Make's functions and
// other variables are left, and read to the shell as unknown text.
func (m makefile) expand(line string) string {
	var out strings.Builder
	for left := maxExpansions; ; {
		before, rest, found := strings.Cut(line, "$")
		out.WriteString(before)
		if !found {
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
