package weaken

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// maxFolders bounds the search, since it is made at every pass. Past it, a test may have run.
const maxFolders = 64

// AllSkipped reports whether every test that a run of Go's reaches begins by
// skipping itself. Without -v, Go prints the same for that as for a pass.
// It reads the project only as far as the first test that may have run.
func AllSkipped(project fs.FS, run note.Run) bool {
	if run.Family != "go" || run.Kind != note.Test || run.Counts != nil {
		return false
	}
	search := &liveTestSearch{project: project, foldersLeft: maxFolders}
	for _, target := range run.Paths {
		top, recursive := strings.CutSuffix(target, "...")
		search.in(path.Clean(top), recursive)
	}
	return search.skipped && !search.live
}

type liveTestSearch struct {
	project     fs.FS
	foldersLeft int
	skipped     bool // a test was seen that did not run
	live        bool // a test may have run
}

func (s *liveTestSearch) in(dir string, recursive bool) {
	entries, err := fs.ReadDir(s.project, dir)
	if s.foldersLeft--; err != nil || s.foldersLeft < 0 {
		s.live = true
	}
	for _, entry := range entries {
		if file := path.Join(dir, entry.Name()); !s.live && entry.Type().IsRegular() && languageOf(file) == golang {
			s.read(file)
		}
	}
	for _, entry := range entries {
		below := path.Join(dir, entry.Name())
		if !s.live && recursive && entry.IsDir() && !golang.hidden.matches(below+"/") && entry.Name() != "node_modules" {
			s.in(below, true)
		}
	}
}

var skipsAtOnce = compile(`^func [^{]*\{\s*(\w+\.Parallel\(\)\s*)?\w+\.Skip(f|Now)?\(`)

func (s *liveTestSearch) read(file string) {
	text, err := fs.ReadFile(s.project, file)
	if err != nil || !strings.Contains(string(text), ".Skip") && strings.Contains(string(text), "\nfunc Test") {
		s.live = true
		return
	}
	tests := scan(file, string(text))
	s.skipped = s.skipped || len(tests) > 0
	s.live = slices.ContainsFunc(tests, func(t test) bool { return !skipsAtOnce.matches(t.bare) })
}
