package tree

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// examine looks at each suspect on the disk, and returns those that the index must be told of.
func (c *checkout) examine(ctx context.Context, suspects []file, depth int) ([]file, error) {
	var files []file
	folders := map[string]bool{".": true}
	for _, f := range suspects {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var found stat
		var err error
		if c.isRealFolder(folders, path.Dir(f.path)) {
			found, err = lstat(c.abs(f.path))
		}
		if err != nil && !disk.Absent(err) {
			return nil, err
		}
		switch {
		case !found.exists && f.sparse:
			continue
		case found.mode.IsDir():
			if f.content, err = c.nested(ctx, f, depth); err != nil {
				return nil, fmt.Errorf("%s: %w", f.path, err)
			}
			if f.content == f.indexed && !f.masked {
				continue
			}
		case found.exists && found.mode&fs.ModeIrregular == 0:
			f.onDisk = found
		}
		if f.indexed == "" && (f.gone() || f.isPlaceholder()) {
			continue
		}
		files = append(files, f)
	}
	return files, nil
}

func (f file) gone() bool { return !f.onDisk.exists && f.content == "" }

// isRealFolder reports whether dir and all above it are folders. Git does not
// look for a tracked file through a link.
func (c *checkout) isRealFolder(known map[string]bool, dir string) bool {
	if is, seen := known[dir]; seen {
		return is
	}
	is := false
	if c.isRealFolder(known, path.Dir(dir)) {
		found, err := lstat(c.abs(dir))
		// If the folder cannot be examined, its files will report why.
		is = found.mode.IsDir() || err != nil && !disk.Absent(err)
	}
	known[dir] = is
	return is
}

// placeholders are the names that Claude Code's sandbox always guards.
var placeholders = []string{
	".bash_profile", ".bashrc", ".claude", ".gitconfig", ".gitmodules", ".idea",
	".mcp.json", ".profile", ".ripgreprc", ".vscode", ".zprofile", ".zshrc",
}

// isPlaceholder reports whether an untracked file is one that a sandbox made, to keep a
// command from making it. Those for the user's own rules have any name, and are read-only.
func (f file) isPlaceholder() bool {
	if !f.onDisk.exists || f.onDisk.size != 0 {
		return false
	}
	if f.onDisk.mode.Perm() == 0o444 {
		return true
	}
	return slices.Contains(placeholders, path.Base(f.path)) || strings.Contains("/"+f.path, "/.claude/")
}
