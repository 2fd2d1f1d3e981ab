package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const maxPaths = 200 // that one line is taken to have changed, beside its folders

// Change is a file or a folder that a line may have changed.
type Change struct {
	Path string // absolute
	// Guess means that an unknown command ran there, which may have changed anything or nothing.
	Guess bool
	// Formats means that a known formatter or lint fixer ran there. It may have changed nothing.
	Formats bool
}

// change is what one command may have done to files.
type change struct {
	anywhere bool     // it may have changed any file, and paths are only the likely places
	paths    []string // absolute
}

// findChanges works out what each command may have changed.
func (r *reader) findChanges() {
	count := 0
	for _, c := range r.commands {
		paths, known := c.changedPaths()
		if count += len(paths); !known || count > maxPaths {
			c.change.anywhere = true
			paths = []string{".", r.places.reported}
			if count <= maxPaths {
				far := farPaths(c.Args)
				paths, count = append(paths, far...), count+len(far)
			}
		}
		for _, path := range paths {
			c.change.paths = append(c.change.paths, r.places.resolve(c.Dir, path))
		}
	}
}

// changedPaths returns the paths that a command changes, if they are known.
func (c *command) changedPaths() (paths []string, known bool) {
	switch {
	case len(c.Args) == 0:
		return slices.DeleteFunc(slices.Clone(c.Writes), isLog), true
	case c.Expanded: // its commands are the next steps
		return nil, true
	case len(c.Checks) > 0, c.Idle, c.Hook.Name != "":
		return nil, !c.Rewrites
	}
	return harmless(c.Bare)
}

// isLog reports whether a file is named like saved output, which is no part of the code.
func isLog(path string) bool { return shell.OneOf(filepath.Ext(path), ".log .out") }

// farPaths returns the arguments that may be paths outside the command's folder.
func farPaths(args []string) (paths []string) {
	for _, arg := range args[min(1, len(args)):] {
		if (isAbs(arg) || strings.HasPrefix(arg, "..")) && !strings.ContainsAny(arg, "\n") && len(paths) < maxPaths {
			paths = append(paths, arg)
		}
	}
	return paths
}

// changes returns what the line may have changed in workspaces.
func (r *reader) changes() []Change {
	var all []Change
	for _, c := range r.commands {
		formats := c.Rewrites && !c.Updates
		for _, path := range c.change.paths {
			change := Change{Path: path, Guess: c.change.anywhere && !formats, Formats: formats}
			if !slices.Contains(all, change) && r.isInWorkspace(path) {
				all = append(all, change)
			}
		}
	}
	return all
}

// isInWorkspace also accepts a link in a workspace that leads out of it.
func (r *reader) isInWorkspace(path string) bool {
	if strings.Contains(filepath.ToSlash(path)+"/", "/.git/") {
		return false
	}
	return r.line.Projects(path).Root != "" || r.line.Projects(filepath.Dir(path)).Root != ""
}

// disturbances returns what the commands before a check, and those after it, may have done to its workspace.
func (r *reader) disturbances(check *command, root string) (before, after note.Disturbance) {
	for _, c := range r.commands {
		if !r.reaches(c.change, root) {
			continue
		}
		earlier := c.index < check.index || c == check && c.RewritesFirst
		if earlier {
			before = r.disturb(before, c)
		}
		if !earlier || c.Detached {
			after = r.disturb(after, c)
		}
	}
	if r.unread {
		after = note.Disturbed
	}
	return before, after
}

func (r *reader) reaches(c change, root string) bool {
	return c.anywhere || slices.ContainsFunc(c.paths, func(path string) bool {
		_, path = r.line.Projects.Resolve(path)
		_, inside := workspace.Rel(root, path)
		_, around := workspace.Rel(path, root)
		return inside || around
	})
}

// disturb returns how the code stands once a command that may change it has run.
func (r *reader) disturb(earlier note.Disturbance, c *command) note.Disturbance {
	if len(c.Bare) == 0 || shell.Program(c.Bare[0]) != "git" || c.Hidden {
		return note.Disturbed
	}
	args := c.Bare[1:]
	operands := slices.DeleteFunc(slices.Clone(args), isOption)
	switch {
	case len(args) == 0:
		return note.Disturbed
	case args[0] == "stash" && stashesAll(args[1:]):
		return max(earlier, note.Stashed)
	case len(operands) != 2, slices.ContainsFunc(args, func(arg string) bool { return shell.OneOf(arg, "-- -b -B -c -C") }):
		return note.Disturbed
	case args[0] == "switch", args[0] == "checkout" && r.mayBeRevision(c, operands[1]):
		return note.Switched
	}
	return note.Disturbed
}

// stashesAll reports whether the arguments of `git stash` put every change aside.
func stashesAll(args []string) bool {
	flags := runners.Flags{Plain: "push -q --quiet -u --include-untracked -m= --message="}
	options := flags.Parse(args)
	return !options.Unknown && !options.Idle && len(options.Operands) == 0
}

// mayBeRevision reports whether the operand of `git checkout` is not known to be a path.
func (r *reader) mayBeRevision(c *command, operand string) bool {
	project, path := r.line.Projects.Resolve(r.places.resolve(c.Dir, operand))
	if project.FS == nil {
		return filepath.Ext(operand) == "" // "." has one too
	}
	return project.Lacks(path) && !strings.Contains(operand, "*")
}
