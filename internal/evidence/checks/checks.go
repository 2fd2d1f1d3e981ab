// Package checks tells what one shell command is to a project: which checks it
// runs, how much of the project they reach, and which runners do the work. It
// reads the project's scripts, Makefile and task files to find out.
package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const maxLaunchers = 6 // around one command

// Check is a command that checks a workspace.
type Check struct {
	Root    string
	Kind    note.Kind
	Command string // canonical, and fit to publish
	note.Reach
	Plan   Plan
	Doubt  string // why an exit status of 0 would not prove a pass
	Shared bool   // the command does other things that can fail

	Unfounded bool // the project's files do not provide for it, so only its own words show that it ran
}

// Finding is what a command does.
type Finding struct {
	Checks []Check
	Plan   Plan     // of the whole command
	Bare   []string // its words without launchers

	Known         bool // it is a runner, a package manager or make, whether or not it checks anything
	Idle          bool // it is a runner that was told to check nothing
	Rewrites      bool // it is known to change source files
	RewritesFirst bool // and has done so before its checks begin
}

// Inspect classifies a step. It calls dir, which gives the step's folder, and
// reads the project's files only for a program that could be a check.
func Inspect(step *shell.Step, dir func() string, declared []note.DeclaredCheck) Finding {
	if len(step.Args) == 0 {
		return Finding{}
	}
	c := command{args: step.Args, env: step.Env, base: dir, dir: ".", declared: declared}
	c.inspect()
	c.noteVariables(step)
	return c.Finding
}

// command is a step, or a line of a task, while it is being classified.
type command struct {
	Finding
	args, env []string
	declared  []note.DeclaredCheck
	base      func() string
	dir       string // where an option such as -C moves it, from base

	launches int      // how many launchers have been removed
	filter   string   // how a launcher narrowed it
	doubtful bool     // a launcher had an unknown option
	altered  bool     // a launcher changes its output
	depth    int      // how many of the project's scripts led here
	inquiry  *inquiry // set for a line of a task
	body     *reading // of the task that it runs, if that was read
}

func (c *command) inspect() {
	c.dispatch()
	for i := range c.Checks {
		check := &c.Checks[i]
		check.Filter += c.filter
		if c.doubtful {
			check.doubtOptions()
		}
	}
	if c.altered {
		c.Plan.alter()
	}
}

// dispatch classifies c.args, and is called again when a launcher has been removed.
func (c *command) dispatch() {
	args, dir := c.args, c.dir
	c.Bare = args
	c.recognise()
	c.applyDeclared(args, dir)
}

func (c *command) recognise() {
	if launch, ok := runners.Unwrap(c.args); ok {
		c.launch(launch)
		return
	}
	switch name := shell.Program(c.args[0]); name {
	case "npm", "pnpm", "yarn", "bun":
		c.Known = true
		c.packageManager(name)
	case "make", "gmake":
		c.Known = true
		c.make()
	default:
		if !c.runner() {
			c.script()
		}
	}
}

func (c *command) launch(l runners.Launch) {
	c.dir = shell.Join(c.dir, l.Dir)
	c.doubtful, c.altered = c.doubtful || l.Unknown, c.altered || l.Rewrites
	c.runInstead(l.Args)
	if l.Tasks && !c.Known && c.Checks == nil {
		c.runTasks(&runners.Runner{Commands: l.Name, Operands: runners.OneTask}, l.Args)
	}
}

// runInstead goes on with the command that a launcher starts.
func (c *command) runInstead(args []string) {
	c.launches++
	if c.launches <= maxLaunchers {
		c.args, c.Known = args, false
		c.dispatch()
	}
}

// add notes a check that the command runs.
func (c *command) add(check Check) {
	c.Checks = append(c.Checks, check)
	c.Plan.add(check.Plan)
}

// setting returns the words of a variable that the line has set.
func (c *command) setting(name string) []string {
	for _, entry := range slices.Backward(c.env) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) && strings.TrimSpace(value) != "" {
			return strings.Fields(value)
		} else if key == name {
			break
		}
	}
	return nil
}

// apply narrows the check by a command's options.
func (check *Check) apply(o runners.Options) {
	check.Filter += strings.Join(o.Filter, " ")
	check.Variant += strings.Join(o.Variant, " ")
	check.Extras = append(check.Extras, o.Extras...)
	check.Skips = append(check.Skips, o.Skips...)
	if o.Unknown {
		check.doubtOptions()
	}
}

func (check *Check) doubtOptions() {
	check.Doubt = "it has an option or a variable that byline does not know"
	check.Filter += "?"
}
