package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/taskfile"
)

const neutralVariables = "V VERBOSE PATH CGO_ENABLED CI NO_COLOR PYTHONPATH" // they narrow no target

var makeFlags = runners.Flags{
	Plain: "-s --silent -k --keep-going -B --always-make -j= --jobs= -w --no-print-directory",
	Idle:  "-n --just-print --recon -q --question -t --touch -v", Chdir: "-C= --directory=",
}

// make classifies a command of make.
func (c *command) make() {
	o := c.makeOptions()
	c.dir = shell.Join(c.dir, o.Dir)
	c.Idle = o.Idle
	s, ok := c.site()
	if !ok || o.Idle || !c.mayReadFile() {
		return
	}
	var goals, overrides []string
	for _, operand := range o.Operands {
		if strings.Contains(operand, "=") {
			overrides = append(overrides, operand)
		} else {
			goals = union(goals, operand)
		}
	}
	text := s.read(taskfile.MakefileNames)
	file := taskfile.ParseMakefile(text, overrides)
	o.Filter = c.makeVariables(text, overrides)
	o.Unknown = o.Unknown || slices.ContainsFunc(overrides, mayDisarm)
	if goals == nil {
		goals = []string{file.Default}
	}
	for _, goal := range goals {
		target, defined := file.Task(goal)
		check := s.whole("", "make", "")
		check.Unfounded = !defined && !file.Incomplete && s.describesItself()
		check.Shared = len(goals) > 1
		check.apply(o)
		for _, entry := range o.Filter {
			name, value, _ := strings.Cut(entry, "=")
			check.given(name, value)
		}
		if (target.MakesFile || !defined) && s.holds(goal) {
			check.Doubt = "the project's Makefile may have found nothing to do"
		}
		c.task(check, goal, &runners.Make, func(q *search) reading { return c.walk(q, file, goal) })
	}
	if o.Has("-j --jobs") {
		c.RewritesFirst = false
		c.Plan.Announced = false // other jobs print after a failure
	}
	if o.Has("-j --jobs -k --keep-going") {
		c.Plan.disorder()
	}
	if o.Unknown || file.Unannounced {
		c.Plan.Announced = false
	}
}

func (c *command) makeOptions() runners.Options {
	args := slices.Concat(c.setting("MAKEFLAGS"), c.args[1:])
	for i, arg := range args {
		if arg == "-j" && (i+1 == len(args) || strings.Trim(args[i+1], shell.Unknown+"0123456789") != "") {
			args[i] = "-j1" // its value is optional
		}
	}
	o := makeFlags.Parse(args)
	o.Unknown = o.Unknown || c.setting("MAKEFLAGS") != nil
	return o
}

// makeVariables returns each NAME=value, of the line's and of make's own, that may narrow a target.
func (c *command) makeVariables(makefile string, overrides []string) (entries []string) {
	for _, entry := range c.env[max(0, len(c.env)-maxSettings):] {
		if name, _, _ := strings.Cut(entry, "="); taskfile.MakefileUses(makefile, name) {
			entries = append(entries, entry)
		}
	}
	return slices.DeleteFunc(append(entries, overrides...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return shell.OneOf(name, neutralVariables)
	})
}

// mayDisarm recognises a variable, such as GO=true, with which a recipe may succeed and do nothing.
func mayDisarm(entry string) bool {
	name, value, _ := strings.Cut(entry, "=")
	return shell.OneOf(name, "SHELL MAKEFLAGS") || shell.OneOf(value, "true echo :")
}
