// Package checks tells what one shell command is to a project: which checks it
// runs, how much of the project they reach, and which runners do the work. It
// reads the project's scripts, Makefile and task files to find out.
package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const maxLaunchers = 6 // around one command

// unknownFilter, in Reach.Filter, stands for a narrowing that byline cannot tell.
const unknownFilter = "?"

// Two reasons for doubt.
const (
	unknownOption = "it has an option or a variable that byline does not know"
	hiddenStatus  = "the project's script may hide a check's status, or run none"
)

// Planned is a run as far as its command tells, and what is needed to read its result.
type Planned struct {
	note.Run
	Plan      Plan
	Shares    []Share // of a script or a target; they become Parts
	Doubt     string  // why an exit status of 0 would not prove a pass
	Elsewhere string  // why even a pass may be of other code
	Shared    bool    // the command does other things that can fail

	Unfounded bool // the project's files do not provide for it, so only its own words show that it ran
}

// Finding is what a command does.
type Finding struct {
	Checks []Planned
	Plan   Plan     // of the whole command
	Bare   []string // its words without launchers
	Hook   GitHook

	Known         bool // it is a runner, a package manager or make, whether or not it checks anything
	Idle          bool // it is a runner that was told to check nothing
	Rewrites      bool // it is known to change source files
	Updates       bool // those are snapshots or golden files, so it is no formatter
	RewritesFirst bool // it has rewritten them before its checks begin
}

// Context is what a command is read in.
type Context struct {
	Dir      func() string // gives the command's folder
	Projects workspace.Projects
	Declared []note.DeclaredCheck
	// RootsOnly spares the listing of folders, and so leaves each check's reach rough.
	RootsOnly bool
}

// Inspect classifies a step. It asks for the step's folder, and reads the
// project's files, only for a program that could be a check.
func Inspect(step *shell.Step, context Context) Finding {
	if len(step.Args) == 0 {
		return Finding{}
	}
	c := command{args: step.Args, env: step.Env, context: context, dir: "."}
	c.inspect(step)
	for i := range c.Checks {
		c.Checks[i].learnFromShares()
		if !context.RootsOnly {
			c.widenToWorkspace(&c.Checks[i])
		}
	}
	return c.Finding
}

// command is a step, or a line of a task, while it is being classified.
type command struct {
	Finding
	args, env []string
	context   Context
	dir       string // where an option such as -C moves it, from the context's folder

	launches int      // how many launchers have been removed
	filter   string   // how a launcher narrowed it
	doubtful bool     // a launcher had an unknown option
	altered  bool     // a launcher changes its output
	depth    int      // how many of the project's scripts led here
	search   *search  // set for a line of a task
	body     *reading // of the task that it runs, if that was read
}

// inspect classifies the command, and gives its checks what its launchers and its step's variables add.
func (c *command) inspect(step *shell.Step) {
	c.dispatch()
	var around Planned
	c.surround(&around, step)
	for i := range c.Checks {
		check := &c.Checks[i]
		c.surround(check, step)
		check.Shares = narrowed(check.Shares, around.Reach)
	}
	if slices.ContainsFunc(c.Checks, func(check Planned) bool { return check.Kind == note.Test || check.Kind == note.General }) {
		c.noteUpdateVariables(step)
	}
	if c.body != nil {
		c.body.shares = narrowed(c.body.shares, around.Reach)
	}
	if c.altered {
		c.Plan.alter()
	}
}

func (c *command) surround(check *Planned, step *shell.Step) {
	check.Filter += c.filter
	if c.doubtful {
		check.doubtOptions()
	}
	for _, name := range variables(step) {
		check.given(name, strings.Join(c.setting(name), " "))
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
	case "docker", "docker-compose", "podman", "podman-compose", "devcontainer":
		c.container()
	case "git":
		c.git()
	default:
		if !c.runner() {
			c.script()
		}
	}
}

func (c *command) launch(l runners.Launch) {
	c.dir = shell.Join(c.dir, l.Dir)
	c.doubtful = c.doubtful || l.Unknown
	c.altered = c.altered || l.Rewrites
	c.runInstead(l.Args)
	if l.Tasks && !c.Known && c.Checks == nil {
		c.runTasks(&runners.Runner{Commands: l.Name, Operands: runners.OneTask}, l.Args)
	}
}

// runInstead goes on with the command that a launcher starts.
func (c *command) runInstead(args []string) {
	c.launches++
	if c.launches <= maxLaunchers {
		c.args = args
		c.Known = false
		c.dispatch()
	}
}

// add notes a check that the command runs.
func (c *command) add(check Planned) {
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
func (check *Planned) apply(o runners.Options) {
	check.Filter += strings.Join(o.Filter, " ")
	check.Variant += strings.Join(o.Variant, " ")
	check.Extras = append(check.Extras, o.Extras...)
	check.Skips = append(check.Skips, o.Skips...)
	if o.Lenient {
		check.Doubt = "it has an option with which it exits with 0 even if it fails, or checks nothing"
	}
	if o.Unknown {
		check.doubtOptions()
	}
}

func (check *Planned) doubtOptions() {
	check.Doubt = unknownOption
	check.Filter += unknownFilter
}
