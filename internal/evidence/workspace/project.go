package workspace

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Project is a workspace as the reader of command lines sees it. Its methods
// take absolute paths, and find nothing outside Root.
type Project struct {
	Root string // empty for a path that is in no workspace
	FS   fs.FS  // the files under Root, or nil if they are absent
	Real string // the path that was asked about, if resolving its links gives another
	// Hook finds a git hook, such as pre-commit, which may lie outside Root. It is nil if none can be read.
	Hook func(name string) (Hook, bool)

	listed map[string][]fs.DirEntry // by folder, if listings are remembered
}

// Projects finds the project that an absolute path belongs to. The path need not exist.
type Projects func(path string) Project

// OnDisk finds a path's project on this machine.
func OnDisk(path string) Project {
	existing, rest := split(path)
	project := Project{Root: Root(existing), Real: filepath.Join(existing, rest)}
	if project.Root != "" {
		project.FS = os.DirFS(project.Root)
		project.Hook = func(name string) (Hook, bool) { return hookOnDisk(project.Root, name) }
	}
	return project
}

// Absent knows of one project, whose files cannot be read.
func Absent(root string) Projects { return Only(Project{Root: root}) }

// Only knows of one project.
func Only(project Project) Projects {
	return func(path string) Project {
		if _, inside := Rel(project.Root, path); inside && project.Root != "" {
			return project
		}
		return Project{}
	}
}

// Resolve returns a path's project, and the path with its links resolved.
func (find Projects) Resolve(path string) (Project, string) {
	project := find(path)
	return project, cmp.Or(project.Real, filepath.Clean(path))
}

// Remembering returns a function that asks find only once about each path, and whose projects list each folder only once.
func (find Projects) Remembering() Projects {
	known := map[string]Project{}
	listed := map[string][]fs.DirEntry{}
	return func(path string) Project {
		project, ok := known[path]
		if !ok {
			project = find(path)
			project.listed = listed
			known[path] = project
		}
		return project
	}
}

// name returns a path's name in FS.
func (p Project) name(path string) (string, bool) {
	name, inside := Rel(p.Root, path)
	return name, inside && p.FS != nil
}

// Stat describes a file or a folder, if it can be seen.
func (p Project) Stat(path string) (fs.FileInfo, bool) {
	name, ok := p.name(path)
	if !ok {
		return nil, false
	}
	info, err := fs.Stat(p.FS, name)
	return info, err == nil
}

// Lacks reports whether a path is known not to exist. With the files absent, none is.
func (p Project) Lacks(path string) bool {
	_, exists := p.Stat(path)
	return p.FS != nil && !exists
}

// Holds returns the first of the names, separated by spaces, that is in dir.
func (p Project) Holds(dir, names string) string {
	for name := range strings.FieldsSeq(names) {
		if _, ok := p.Stat(filepath.Join(dir, name)); ok {
			return name
		}
	}
	return ""
}

// List returns what a folder holds, or nothing if it cannot be read.
func (p Project) List(dir string) []fs.DirEntry {
	name, ok := p.name(dir)
	if !ok {
		return nil
	}
	entries, known := p.listed[dir]
	if !known {
		entries, _ = fs.ReadDir(p.FS, name)
	}
	if p.listed != nil {
		p.listed[dir] = entries
	}
	return slices.Clone(entries)
}

// Text returns a regular file of at most limit bytes, with Unix line ends and no byte order mark.
func (p Project) Text(path string, limit int64) (string, bool) {
	info, ok := p.Stat(path)
	if !ok || !info.Mode().IsRegular() || info.Size() > limit {
		return "", false
	}
	name, _ := p.name(path)
	data, err := fs.ReadFile(p.FS, name)
	text := strings.TrimPrefix(string(data), "\ufeff")
	return strings.ReplaceAll(text, "\r\n", "\n"), err == nil
}
