package checks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// site is a real folder in a workspace.
type site struct{ root, dir string }

// site returns where the command runs, if that is in a workspace.
func (c *command) site() (site, bool) {
	dir, err := filepath.EvalSymlinks(shell.Join(c.base(), c.dir))
	if err != nil {
		return site{}, false
	}
	root := workspace.Root(dir)
	return site{root, dir}, root != ""
}

// nearest returns the closest folder, from s up, that holds one of names. A name may be like *.sln.
func (s site) nearest(names string) (string, bool) {
	for dir := s.dir; ; dir = filepath.Dir(dir) {
		if workspace.Holds(dir, names) != "" || strings.Contains(names, "*") && holdsExtension(dir, names) {
			return dir, true
		}
		if len(dir) <= len(s.root) {
			return "", false
		}
	}
}

func holdsExtension(dir, patterns string) bool {
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return shell.OneOf("*"+filepath.Ext(e.Name()), patterns) })
}

// whole returns a check of everything in dir.
func (s site) whole(dir string, kind note.Kind, name, family string) Check {
	module, _ := workspace.Rel(s.root, dir)
	return Check{Root: s.root, Kind: kind, Command: name, Reach: Reach{Family: family, Module: module, Paths: []string{below(module)}}}
}

// below returns the form of Reach.Paths for a folder and all that it holds.
func below(rel string) string { return strings.TrimPrefix(rel+"/...", "./") }
