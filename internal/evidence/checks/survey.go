package checks

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

// maxSurveyed is how many folders are listed to learn what a check leaves out.
const maxSurveyed = 300

// unsurveyed are the names of folders that hold no code of the project's own.
const unsurveyed = "node_modules vendor testdata target build dist venv site-packages __pycache__"

// survey lists the files from a folder down, the shallowest first, as seen from the top of the
// workspace. It leaves out the folders in skip. complete is false if it did not get through.
func (s site) survey(skip ...string) (files []string, complete bool) {
	if s.project.FS == nil {
		return nil, false
	}
	queue := []string{s.rel()}
	for listed := 0; listed < len(queue); listed++ {
		if listed == maxSurveyed {
			return files, false
		}
		folder := queue[listed]
		entries := s.project.List(filepath.Join(s.project.Root, folder))
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "pyvenv.cfg" }) {
			continue
		}
		for _, entry := range entries {
			name := entry.Name()
			rel := path.Join(folder, name)
			switch {
			case name[0] == '.', slices.Contains(skip, rel):
			case !entry.IsDir():
				files = append(files, rel)
			case !shell.OneOf(name, unsurveyed):
				queue = append(queue, rel)
			}
		}
	}
	return files, true
}

// nestedModules returns the Go modules that a pattern such as ./... stops at.
func (s site) nestedModules(paths []string) (folders []string) {
	if !slices.ContainsFunc(paths, func(p string) bool { return strings.HasSuffix(p, "...") }) {
		return nil
	}
	files, _ := s.survey()
	for _, file := range files {
		folder := path.Dir(file)
		if path.Base(file) == "go.mod" && folder != s.rel() && takesIn(paths, folder) {
			folders = append(folders, folder)
		}
	}
	return folders
}

// takesIn reports whether paths, in the form of Reach.Paths, take in a file.
func takesIn(paths []string, file string) bool {
	return slices.ContainsFunc(paths, func(p string) bool {
		prefix, recursive := strings.CutSuffix(p, "...")
		return p == file || recursive && strings.HasPrefix(file, prefix)
	})
}

// isOnlyModule reports whether the folder has a project file, and the rest of the workspace has neither one nor a test.
func (s site) isOnlyModule() bool {
	var markers []string
	for r := range runners.All() {
		if r.Family != nil {
			markers = union(markers, r.Family.Files)
		}
	}
	names := strings.Join(markers, " ")
	if !s.holds(names) && !s.holdsExtension(names) {
		return false
	}
	if strings.Contains("/"+s.rel(), "/.") || hasAny(strings.Split(s.rel(), "/"), unsurveyed) {
		return false
	}
	list := strings.Fields(names)
	files, complete := s.top().survey(s.rel())
	return complete && !slices.ContainsFunc(files, func(file string) bool {
		return slices.Contains(list, path.Base(file)) || slices.Contains(list, "*"+path.Ext(file)) || isNamedLikeTest(file)
	})
}

func isNamedLikeTest(file string) bool {
	words := strings.FieldsFunc(strings.ToLower(file), func(r rune) bool { return strings.ContainsRune("/._-", r) })
	script := shell.OneOf(path.Base(file), scriptNames)
	return hasAny(words, "test tests spec e2e") && !script && !shell.OneOf(path.Ext(file), ".md .yml .yaml")
}

// widenToWorkspace makes a check of all of a folder a full one, if the workspace has no other code to check.
func (c *command) widenToWorkspace(check *Planned) {
	wholeModule := check.Filter == "" && slices.Equal(check.Paths, []string{below(check.Module)})
	if !wholeModule || check.Module == "." {
		return
	}
	project := c.context.Projects(check.Root)
	if (site{project: project, dir: filepath.Join(check.Root, check.Module)}).isOnlyModule() {
		check.Paths = []string{"..."}
	}
}
