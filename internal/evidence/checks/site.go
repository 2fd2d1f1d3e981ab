package checks

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/taskfile"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const maxProjectFile = 1 << 20

// site is a folder in a workspace, with its links resolved.
type site struct {
	project workspace.Project
	dir     string
}

// site returns where the command runs, if that is in a workspace.
func (c *command) site() (site, bool) {
	project, dir := c.context.Projects.Resolve(shell.Join(c.context.Dir(), c.dir))
	return site{project: project, dir: dir}, project.Root != "" && !strings.Contains(dir, shell.Unknown)
}

// at returns another folder of the same workspace.
func (s site) at(dir string) site { return site{project: s.project, dir: dir} }

// top returns the workspace's own folder.
func (s site) top() site { return s.at(s.project.Root) }

// rel returns the folder as seen from the top of the workspace.
func (s site) rel() string {
	rel, _ := workspace.Rel(s.project.Root, s.dir)
	return rel
}

// holds reports whether the folder has one of the names, separated by spaces.
func (s site) holds(names string) bool { return s.project.Holds(s.dir, names) != "" }

// read returns the first of the files in names that the folder holds, or "" if it cannot be read.
func (s site) read(names string) string {
	name := s.project.Holds(s.dir, names)
	if name == "" {
		return ""
	}
	text, _ := s.project.Text(filepath.Join(s.dir, name), maxProjectFile)
	return text
}

// describesItself reports whether there are project files to say which checks can run in s.
func (s site) describesItself() bool {
	_, found := s.nearest(strings.Join([]string{runners.Go.Files, runners.Node.Files, runners.Python.Files, runners.Rust.Files, taskfile.MakefileNames}, " "))
	return found && !s.project.Lacks(s.dir)
}

// nearest returns the closest folder, from s up, that holds one of names, or else s. A name may be like *.sln.
func (s site) nearest(names string) (site, bool) {
	for at := s; ; at.dir = filepath.Dir(at.dir) {
		if at.holds(names) || strings.Contains(names, "*") && at.holdsExtension(names) {
			return at, true
		}
		if len(at.dir) <= len(s.project.Root) {
			return s, false
		}
	}
}

func (s site) holdsExtension(patterns string) bool {
	return slices.ContainsFunc(s.project.List(s.dir), func(e fs.DirEntry) bool { return shell.OneOf("*"+filepath.Ext(e.Name()), patterns) })
}

// isFolder reports whether a path is a folder. With the project's files absent, its name must say so.
func (s site) isFolder(path string) bool {
	if s.project.FS == nil {
		return path == s.project.Root || filepath.Ext(path) == ""
	}
	info, ok := s.project.Stat(path)
	return ok && info.IsDir()
}

// whole returns a check of everything in the folder.
func (s site) whole(kind note.Kind, name, family string) Planned {
	reach := note.Reach{Family: family, Module: s.rel(), Paths: []string{below(s.rel())}}
	return Planned{Run: note.Run{Root: s.project.Root, Kind: kind, Command: name, Reach: reach}}
}

// below returns the form of Reach.Paths for a folder and all that it holds.
func below(rel string) string { return strings.TrimPrefix(rel+"/...", "./") }
