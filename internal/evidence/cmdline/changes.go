package cmdline

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

const maxPaths = 200 // that one line is taken to have changed, beside its folders

// change is what one command may have done to files.
type change struct {
	anywhere bool     // it may have changed any file, and paths are only the likely places
	paths    []string // absolute
}

// findChanges works out what each command may have changed.
func (r *run) findChanges() {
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
	case len(c.Checks) > 0, c.Idle:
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

// touched returns the paths in workspaces that the line may have changed.
func (r *run) touched() (paths []string) {
	var seen []string
	for _, c := range r.commands {
		for _, path := range c.change.paths {
			if slices.Contains(seen, path) {
				continue
			}
			seen = append(seen, path)
			if len(workspace.Changed(path)) > 0 {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// harmlessAround reports whether the commands before a check, and those after it, leave its workspace alone.
func (r *run) harmlessAround(check *command, root string) (before, after bool) {
	before, after = true, !r.unread
	for _, c := range r.commands {
		if !c.change.reaches(root) {
			continue
		}
		earlier := c.index < check.index || c == check && c.RewritesFirst
		if earlier {
			before = false
		}
		if !earlier || c.Detached {
			after = false
		}
	}
	return before, after
}

func (c change) reaches(root string) bool {
	return c.anywhere || slices.ContainsFunc(c.paths, func(path string) bool {
		path = workspace.Real(path)
		_, inside := workspace.Rel(root, path)
		_, around := workspace.Rel(path, root)
		return inside || around
	})
}
