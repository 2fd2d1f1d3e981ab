package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// nobody is an actor who has run nothing. The zero one is a person.
var nobody = note.Actor{Session: "\x00"}

// OnTree judges a commit by some runs, oldest first. They are those on its tree, and those near it.
func OnTree(tree string, runs []note.Run) *note.Snapshot {
	s := State{Runs: slices.Clone(runs)}
	for i := range s.Runs {
		s.Runs[i].Root = "" // where they ran makes no difference
	}
	snapshot := s.Snapshot(nobody, Code{Tree: tree})
	snapshot.Verification.Own = nil // a commit has no single author to have run it
	return snapshot
}

// Meets reports whether a run passed all of another check, by itself or as one of its steps.
func Meets(run, wanted note.Run) bool {
	if run.Result != note.Passed || !isCurrent(run) {
		return false
	}
	if run.Command == wanted.Command {
		// Two scripts in different folders can have one name.
		lacksWord := slices.ContainsFunc(afterFirst(wanted.Terms), func(term string) bool { return !strings.Contains(run.Terms, term) })
		return !lacksWord && covers(whole(&run), whole(&wanted), true) == yes
	}
	for _, needed := range partsOf(&wanted) {
		met := slices.ContainsFunc(partsOf(&run), func(p part) bool { return p.Result == note.Passed && covers(p, needed, true) == yes })
		if !met {
			return false
		}
	}
	return true
}

// OutOfReach returns the changed source files that no pass of a whole module's tests can have read.
func OutOfReach(runs []note.Run, changed []string) []string {
	var tests []part
	for i, run := range runs {
		for _, p := range partsOf(&runs[i]) {
			passed := p.Kind == note.Test && p.Result == note.Passed && isCurrent(run)
			if passed && (run.Scope == note.Full || p.ranWholeModule()) {
				tests = append(tests, p)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(changed), func(file string) bool {
		return slices.ContainsFunc(tests, func(p part) bool { return p.canRead(file) })
	})
}

// AsSources returns the source files among some changes. For any other change in a project below the top,
// such as to its go.mod, one of that project's files of tests stands in. files lists a whole tree.
func AsSources(changed, files []string) []string {
	var sources []string
	projects := projectFolders(files)
	seen := map[string]bool{".": true, "": true}
	for _, file := range changed {
		if IsSource(file) {
			sources = append(sources, file)
			continue
		}
		folder := projectOf(file, projects)
		if IsProse(file) || seen[folder] {
			continue
		}
		seen[folder] = true
		if i := slices.IndexFunc(files, func(other string) bool { return within(other, folder) && holdsTests(other) }); i >= 0 {
			sources = append(sources, files[i])
		}
	}
	return sources
}

func projectFolders(files []string) map[string]bool {
	const projectFiles = "go.mod package.json Cargo.toml pyproject.toml setup.py Gemfile pom.xml build.gradle build.gradle.kts composer.json"
	folders := map[string]bool{}
	for _, file := range files {
		if shell.OneOf(path.Base(file), projectFiles) {
			folders[path.Dir(file)] = true
		}
	}
	return folders
}

// projectOf returns the nearest of some folders above a file, or "".
func projectOf(file string, folders map[string]bool) string {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if folders[folder] {
			return folder
		}
		if folder == path.Dir(folder) {
			return ""
		}
	}
}

// TestedProject returns the folder of the project that a source file belongs to, if that has tests of
// the file's language. files lists a whole tree, and hasTestScript says whether a package.json has one.
func TestedProject(file string, files []string, hasTestScript func(packageFile string) bool) (string, bool) {
	folder := projectOf(file, projectFolders(files))
	if folder == "" {
		return "", false
	}
	hasTests := slices.ContainsFunc(files, func(other string) bool {
		return within(other, folder) && familyOf(other) == familyOf(file) && isTestFile(other)
	})
	packageFile := path.Join(folder, "package.json")
	switch familyOf(file) {
	case "node":
		return folder, slices.Contains(files, packageFile) && (hasTests || hasTestScript(packageFile))
	case "rust": // its tests lie in its source files
		return folder, slices.Contains(files, path.Join(folder, "Cargo.toml"))
	}
	return folder, hasTests
}
