package checks

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// find notes what its actions change.
func (c *command) find(args []string) {
	where := startingPoints(args)
	if slices.Contains(args, "-delete") {
		c.edit(where...)
	}
	start := -1
	for i, arg := range args {
		if start < 0 && shell.OneOf(arg, "-exec -execdir") {
			start = i + 1
		} else if start >= 0 && shell.OneOf(arg, "; +") {
			c.delegate(args[start:i], where)
			start = -1
		}
	}
}

func startingPoints(args []string) []string {
	if len(args) > 0 && shell.OneOf(args[0], "-L -H -P") {
		args = args[1:]
	}
	if end := slices.IndexFunc(args, func(arg string) bool { return startsWith(arg, "-", "(", "!") }); end >= 0 {
		args = args[:end]
	}
	if len(args) == 0 {
		return []string{"."}
	}
	return args
}

// xargs notes what its program changes, in the folders that its input comes from.
func (c *command) xargs(args []string) {
	where := append(farPaths(c.source[min(1, len(c.source)):]), ".")
	if len(c.source) > 0 && shell.Program(c.source[0]) == "find" {
		where = startingPoints(c.source[1:])
	}
	replaces := false
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		replaces = replaces || startsWith(args[0], "-I", "-i")
		if shell.OneOf(args[0], "-I -n -P -L -d") {
			args = args[1:]
		}
		args = args[1:]
	}
	if !replaces {
		args = append(slices.Clip(args), "{}")
	}
	c.delegate(args, where)
}

// delegate reads a command that is run on unknown files in the folders where.
func (c *command) delegate(args, where []string) {
	if c.delegated {
		return
	}
	var line strings.Builder
	for _, arg := range args {
		line.WriteString(" '" + strings.ReplaceAll(strings.ReplaceAll(arg, "'", `'\''`), shell.Unknown, "{}") + "'")
	}
	script, err := shell.Parse(line.String())
	if err != nil {
		c.edit(where...)
		return
	}
	there := false
	for _, step := range script.Steps {
		inner := command{args: step.Args, input: step.Input, base: c.base, dir: c.dir, delegated: true}
		if len(step.Args) > 0 {
			inner.inspect()
		}
		for _, path := range append(inner.Edits, step.Writes...) {
			if filepath.IsAbs(path) {
				c.edit(path)
			} else {
				there = true
			}
		}
	}
	if there {
		c.edit(where...)
	}
}
