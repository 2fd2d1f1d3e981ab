package weaken

import (
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

var (
	testPrefix  = compile(`^(?i:test)_?(\d{4}_)?`) // minitest numbers its specs
	placeholder = compile(`%[a-z#]|[$#]\{[^}]*\}|\$[\w.]+`)
)

// plainName returns a name without what differs between a test's source and a runner's report of it.
func plainName(name string) string {
	return strings.ReplaceAll(strings.Join(split(testPrefix().ReplaceAllString(name, "")), ""), "_", "")
}

var nameWord = compile(`[A-Z]?[a-z]+|[A-Z]+|\d+`)

// overlap returns the share of the words in two names that both have.
func overlap(a, b string) float64 {
	inA := wordsIn(strings.Join(nameWord().FindAllString(a, -1), " "))
	inB := wordsIn(strings.Join(nameWord().FindAllString(b, -1), " "))
	both := 0
	for word := range inA {
		if inB[word] {
			both++
		}
	}
	return float64(both) / float64(max(len(inA), len(inB), 1))
}

// isNamed reports whether a runner would print a name for the test.
func (t test) isNamed(printed string) bool {
	if printed == t.name {
		return true
	}
	lang := languageOf(t.path)
	if lang == java { // Gradle prints a test's display name
		return strings.Contains(t.code, `@DisplayName("`+printed+`")`)
	}
	if lang != script && lang != ruby {
		return false
	}
	// RSpec puts the names of the groups first.
	if plainName(printed) == plainName(t.name) || plainName(printed) == plainName(t.groups+t.name) {
		return true
	}
	pieces := placeholder().Split(t.name, -1)
	if len(pieces) == 1 || plainName(strings.Join(pieces, "")) == "" {
		return false
	}
	for _, piece := range pieces {
		var found bool
		if _, printed, found = strings.Cut(printed, piece); !found {
			return false
		}
	}
	return true
}

// stem returns a file's name up to its first dot.
func stem(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	return name
}

var families = map[string]*language{"go": golang, "python": python, "node": script, "rust": rust, "jvm": java, "ruby": ruby}

// mayHaveFailed reports whether a file of tests can be among those that failed in a run.
func mayHaveFailed(file string, failed note.Run) bool {
	lang := languageOf(file)
	if ran := families[failed.Family]; ran != nil && lang != nil && ran != lang {
		return false
	}
	if len(failed.FailingIn) == 0 {
		return reaches(failed, file)
	}
	if lang == rust && !inTestsFolder(file) {
		return len(failed.Failing) > 0 // Cargo names no file for a crate's own tests
	}
	return slices.ContainsFunc(failed.FailingIn, func(place string) bool { return isPlace(file, place, failed) })
}

// isPlace reports whether a runner would print a package, a module, a class or a path for a file.
func isPlace(file, place string, failed note.Run) bool {
	if languageOf(file) == golang {
		dir := path.Dir(file)
		if place == dir || strings.HasSuffix(place, "/"+dir) {
			return true
		}
		// The import path of a module's own package need not end in its folder.
		return dir == path.Clean(failed.Module) && len(failed.Failing) > 0
	}
	if strings.Contains(place, "/") {
		return strings.HasSuffix("/"+file, "/"+path.Clean(place)) || strings.HasSuffix(place, "/"+file)
	}
	return slices.Contains(strings.FieldsFunc(place, func(r rune) bool { return strings.ContainsRune(".:$", r) }), stem(file))
}

// reaches reports whether a file lies within a run's paths.
func reaches(run note.Run, file string) bool {
	return len(run.Paths) == 0 || slices.ContainsFunc(run.Paths, func(target string) bool {
		target = path.Clean(strings.TrimSuffix(target, "..."))
		return target == "." || strings.HasPrefix(file+"/", target+"/")
	})
}
