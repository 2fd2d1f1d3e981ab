package checks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// site is a real folder in a workspace.
type site struct{ root, dir string }

// site returns where the command runs, if that is in a workspace.
func (c *command) site() (site, bool) {
	dir := workspace.Real(shell.Join(c.base(), c.dir))
	root := workspace.Root(dir)
	return site{root, dir}, root != "" && !strings.Contains(dir, shell.Unknown)
}

// describesItself reports whether there are project files to say which checks can run in s.
func (s site) describesItself() bool {
	_, found := s.nearest(strings.Join([]string{runners.Go.Files, runners.Node.Files, runners.Python.Files, runners.Rust.Files, makeFiles}, " "))
	_, err := os.Stat(s.dir)
	return found && err == nil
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
	return Check{Root: s.root, Kind: kind, Command: name, Reach: note.Reach{Family: family, Module: module, Paths: []string{below(module)}}}
}

// below returns the form of Reach.Paths for a folder and all that it holds.
func below(rel string) string { return strings.TrimPrefix(rel+"/...", "./") }
