// Package checks tells what one shell command is to a project: a check that
// the project's own files provide for, a change to its files, or neither.
package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// Check is a command that checks a workspace.
type Check struct {
	Root    string
	Kind    note.Kind
	Command string // canonical, and fit to publish
	Reach
	Doubt  string // why success would not prove a pass
	Shared bool   // the command does other things that can fail
}

// Finding is what a command does.
type Finding struct {
	Checks     []Check
	Edits      []string // absolute, or relative to the command's folder
	EditsFirst bool     // the edits are over before the checks begin
}

// Inspect classifies a step. It calls dir, which gives the step's folder, and
// reads the project's files only for a program that could be a check.
func Inspect(step *shell.Step, dir func() string) Finding {
	c := command{args: step.Args, env: step.Env, input: step.Input, source: step.Source, base: dir, dir: "."}
	if len(c.args) > 0 {
		c.inspect()
		c.exported(step)
	}
	c.Edits = append(c.Edits, step.Writes...) // a step with these has no command
	return c.Finding
}

type command struct {
	Finding
	args, env []string
	input     string
	source    []string // see shell.Step
	delegated bool     // find or xargs runs it
	base      func() string
	dir       string   // where an option such as -C moves it, from base
	idle      bool     // it is a known tool that checks nothing
	depth     int      // how many of the project's scripts led here
	inquiry   *inquiry // set for a line of a task
	body      *reading // of the task that it runs, if that was read
}

func (c *command) inspect() {
	if !c.launched() {
		return
	}
	switch name := shell.Program(c.args[0]); name {
	case "npm", "pnpm", "yarn", "bun":
		c.packageManager(name)
	case "make", "gmake":
		c.make()
	default:
		if t, args, ok := c.tool(name); ok {
			c.runTool(t, args)
		} else if !c.script() && c.depth == 0 {
			c.changes(name, c.args[1:])
		}
	}
}

// launched removes a launcher such as `uv run`, and reports whether a command is left.
func (c *command) launched() bool {
	for range maxLaunchers {
		name, rest := shell.Program(c.args[0]), c.args[1:]
		first := ""
		if len(rest) > 0 {
			first = rest[0]
		}
		switch {
		case shell.OneOf(name, "npx bunx pnpx uvx"):
		case first == "run" && shell.OneOf(name, "uv poetry pipenv pdm hatch rye coverage"),
			first == "exec" && shell.OneOf(name, "npm pnpm yarn"),
			first == "tool" && name == "go",
			first == "run" && name == "go" && len(rest) > 1 && strings.Contains(rest[1], "@"):
			rest = rest[1:]
		case isPython(name) && slices.Contains(rest, "-m"):
			own := flags{plain: "-u -B -I -E -s -W= -X=", leading: true}.parse(rest[:slices.Index(rest, "-m")])
			if own.unknown || own.idle || own.operands != nil {
				return true
			}
			rest = rest[slices.Index(rest, "-m"):]
		default:
			return true
		}
		options := flags{
			plain: "-m -y --yes --no-install --no -q --quiet --frozen --locked --offline --no-sync --all-extras --dev --all-groups " +
				"--no-project --active --isolated --no-dev --env-file= --with-requirements= " +
				"--with= --extra= --group= --python= --branch --source=",
			chdir: "--directory=", leading: true,
		}.parse(rest)
		if options.unknown || len(options.operands) == 0 {
			return false
		}
		c.args, c.dir = options.operands, shell.Join(c.dir, options.dir)
	}
	return false
}

const maxLaunchers = 4

func isPython(name string) bool {
	return shell.OneOf(strings.TrimRight(name, "0123456789."), "python py pypy")
}

// site is a real folder in a workspace.
type site struct{ root, dir string }

func (c *command) site() (site, bool) {
	dir, err := filepath.EvalSymlinks(shell.Join(c.base(), c.dir))
	if err != nil {
		return site{}, false
	}
	root := workspace.Root(dir)
	return site{root, dir}, root != ""
}

// nearest returns the closest folder, from s up, that holds one of names.
func (s site) nearest(names string) (string, bool) {
	for dir := s.dir; ; dir = filepath.Dir(dir) {
		if workspace.Holds(dir, names) != "" {
			return dir, true
		} else if len(dir) <= len(s.root) {
			return "", false
		}
	}
}

// whole is a check of everything in dir.
func (s site) whole(dir string, kind note.Kind, name, family string) Check {
	module, _ := workspace.Rel(s.root, dir)
	return Check{Root: s.root, Kind: kind, Command: name, Reach: Reach{Family: family, Module: module, Paths: []string{below(module)}}}
}

func below(rel string) string { return strings.TrimPrefix(rel+"/...", "./") }

// edit notes changed paths; with none, the command's whole folder.
func (c *command) edit(paths ...string) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, path := range paths {
		c.Edits = append(c.Edits, shell.Join(c.dir, path))
	}
}

// setting returns the words of a variable that the line has set.
func (c *command) setting(name string) (words []string) {
	for _, entry := range c.env {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			words = strings.Fields(value)
		}
	}
	return words
}
