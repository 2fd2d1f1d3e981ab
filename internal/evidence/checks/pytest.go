package checks

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// pytestSettings are the files in which pytest looks for its settings, in its order.
const pytestSettings = "pytest.toml pytest.ini .pytest.ini pyproject.toml tox.ini setup.cfg"

// aimPytest corrects the paths of a run of pytest by where the module's tests are.
// With no operand, it runs only those under its testpaths. With some, they may hold every test.
func (s site) aimPytest(check *Planned, hasOperands bool) {
	whole := []string{below(s.rel())}
	paths := check.Paths
	if !hasOperands && slices.Equal(paths, whole) {
		paths = s.testPaths()
	}
	if paths == nil || slices.Equal(paths, whole) {
		return
	}
	var folders []string
	for _, p := range paths {
		folder, recursive := strings.CutSuffix(p, "/...")
		if !recursive && hasOperands {
			return // a file was picked, whatever else there is
		}
		folders = append(folders, folder)
	}
	files, complete := s.survey(folders...)
	switch {
	case slices.ContainsFunc(files, isPythonTest):
		// The project's own choice of tests is its full suite, as a Go module's is beside a nested one.
		if slices.Equal(paths, s.testPaths()) {
			check.Paths = whole
			check.Outside = placesOfTests(files, folders)
		}
	case complete && s.pytestSetting("python_files") == nil && s.holdsAll(folders):
		check.Paths = whole
	}
}

// placesOfTests returns the folders of the tests among some files. A test in a folder above one of kept stands for itself.
func placesOfTests(files, kept []string) (places []string) {
	for _, file := range files {
		if !isPythonTest(file) {
			continue
		}
		place := path.Dir(file)
		if slices.ContainsFunc(kept, func(folder string) bool { return takesIn([]string{below(place)}, folder) }) {
			place = file
		}
		places = union(places, place)
	}
	return places
}

// holdsAll reports whether paths, as seen from the top of the workspace, are in the folder.
func (s site) holdsAll(paths []string) bool {
	return !slices.ContainsFunc(paths, func(p string) bool { return !takesIn([]string{below(s.rel())}, p) })
}

func isPythonTest(file string) bool {
	name, isPython := strings.CutSuffix(path.Base(file), ".py")
	return isPython && (strings.HasPrefix(name, "test_") || strings.HasSuffix(name, "_test"))
}

// testPaths returns the testpaths that exist, in the form of Reach.Paths.
func (s site) testPaths() (paths []string) {
	for _, pattern := range s.pytestSetting("testpaths") {
		matches, _ := fs.Glob(s.project.FS, path.Join(s.rel(), pattern))
		for _, match := range matches {
			if s.isFolder(filepath.Join(s.project.Root, match)) {
				match = below(match)
			}
			paths = append(paths, match)
		}
	}
	if slices.Contains(paths, below(s.rel())) {
		return nil
	}
	return paths
}

// pytestSetting returns the words of a setting, which in INI and in TOML may go on in indented lines.
func (s site) pytestSetting(key string) []string {
	for name := range strings.FieldsSeq(pytestSettings) {
		_, rest, found := strings.Cut("\n"+s.read(name), "\n"+key)
		rest, assigns := strings.CutPrefix(strings.TrimLeft(rest, " "), "=")
		if !found || !assigns {
			continue
		}
		value := ""
		for line := range strings.Lines(rest) {
			if value != "" && !strings.ContainsAny(line[:1], " \t\n#\"") {
				break
			}
			line, _, _ = strings.Cut(line, "#")
			value += line + " "
		}
		return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" \t\n[],\"'", r) })
	}
	return nil
}
