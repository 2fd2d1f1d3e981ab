package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/taskfile"
)

// runTasks classifies a command of a task runner such as just or turbo.
func (c *command) runTasks(r *runners.Runner, args []string) {
	o := r.Flags.Parse(args)
	c.dir = shell.Join(c.dir, o.Dir)
	c.Idle = o.Idle
	s, ok := c.site()
	if !ok || o.Idle || !c.mayReadFile() {
		return
	}
	home, founded := s.module(r.Family)
	var file taskfile.File
	if format, has := taskfile.For(r.Tasks); has {
		if at, found := s.nearest(format.Names); found {
			home = at
			file = format.Parse(at.read(format.Names))
		}
	}
	names, rest := splitTasks(r, o, file)
	extra := runners.ScriptFlags.Parse(rest)
	if extra.Idle {
		c.Idle = true
		return
	}
	c.dir = home.dir
	for _, name := range names {
		check := home.whole("", r.Command(), familyName(r))
		check.Unfounded = !founded && s.describesItself()
		check.apply(o)
		check.Filter += strings.Join(rest, " ")
		check.Shared = len(names) > 1
		c.task(check, name, r.Output, func(q *search) reading {
			if r.Tasks == runners.PackageScripts {
				return c.readInPackages(q, home, o.Filter, name)
			}
			return c.walk(q, file, name)
		})
	}
	if r.Output != nil && len(r.Output.Passes) > 0 && len(c.Plan.Parts) > 1 { // one summary closes all the tasks
		c.Plan.Parts = c.Plan.Parts[:1]
	}
	c.Plan.Announced = c.Plan.Announced && !o.Quiet && !file.Unannounced
	if o.Writes || extra.Writes {
		c.noteWritingOption()
	}
}

// splitTasks sorts a task runner's operands into the names of tasks and the arguments that narrow them.
func splitTasks(r *runners.Runner, o runners.Options, file taskfile.File) (names, rest []string) {
	operands := o.Operands
	if operands == nil {
		operands = strings.Fields(r.Default + " " + file.Default)
	}
	names = o.Tasks
	many := r.Operands == runners.ManyTasks || names != nil
	for i, operand := range operands {
		separator := "#"
		if r.Operands == runners.ProjectTask {
			separator = ":"
		}
		if project, name, ok := strings.Cut(operand, separator); ok && names == nil {
			rest, operand = append(rest, project), name
		}
		task, defined := file.Task(operand)
		kind, _ := kindOf(operand)
		switch {
		case names == nil && !strings.Contains(operand, "="), many && (defined || kind != ""):
			names = union(names, operand)
			many = many && !task.TakesArguments
		case operand == ":::" && i+1 < len(operands): // how mise is given another task
			many = true
		case operand != "--":
			rest = append(rest, operand)
		}
	}
	return names, rest
}

// readInPackages reads the script that turbo or Lerna runs in each package.
func (c *command) readInPackages(q *search, s site, selectors []string, name string) reading {
	packages, all := readPackage(s).members(q, selectors)
	packages = slices.DeleteFunc(packages, func(p nodePackage) bool { return p.scripts[name] == "" })
	return c.runInEach(q, packages, all && len(packages) > 0, name)
}
