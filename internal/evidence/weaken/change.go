package weaken

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// change is the tests in some changed files, before and after.
type change struct {
	files     []File
	base, now []test
	allRan    bool // the counts show that no test was skipped or left out since the failure

	before, after map[identity][]test
	arrivals      []test           // the tests that the base lacks
	addedLines    []string         // of tests, which the base lacks
	added         words            // in those lines
	spread        map[string]tally // for each file, how many of its tests in the base have each word
	wordsOf       map[string]words // by a test's code
}

// identity is what a test keeps while it stays in its place.
type identity struct{ path, groups, name string }

func (t test) identity() identity { return identity{path: t.path, groups: t.groups, name: t.name} }

func newChange(files []File) *change {
	c := &change{
		files:   files,
		before:  map[identity][]test{},
		after:   map[identity][]test{},
		spread:  map[string]tally{},
		wordsOf: map[string]words{},
	}
	for _, f := range files {
		c.base = append(c.base, scan(f.Path, f.Base)...)
		tests := scan(f.Path, f.Now)
		c.now = append(c.now, tests...)
		c.addedLines = append(c.addedLines, addedCode(f, tests)...)
	}
	c.added = wordsIn(strings.Join(c.addedLines, "\n"))
	for _, t := range c.base {
		c.before[t.identity()] = append(c.before[t.identity()], t)
	}
	for _, t := range c.now {
		c.after[t.identity()] = append(c.after[t.identity()], t)
		if len(c.after[t.identity()]) > len(c.before[t.identity()]) {
			c.arrivals = append(c.arrivals, t)
		}
	}
	return c
}

// addedCode returns the new lines of a file that may hold a test's cases, without comments.
func addedCode(f File, tests []test) []string {
	lang := languageOf(f.Path)
	if lang == nil {
		return nil
	}
	if lang == rust && !inTestsFolder(f.Path) {
		var code strings.Builder // the rest of the file is the code under test
		for _, t := range tests {
			code.WriteString(t.code + "\n")
		}
		return linesOnlyIn(code.String(), f.Base)
	}
	return linesOnlyIn(strings.Join(newSource(lang, f.Now).code, "\n"), f.Base)
}

func inTestsFolder(path string) bool { return strings.Contains("/"+path, "/tests/") }

// linesOnlyIn returns the lines of one text that another has fewer of, whatever their indentation.
func linesOnlyIn(text, other string) (only []string) {
	left := tally{}
	for line := range strings.Lines(other) {
		left[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		left[line]--
		if left[line] < 0 && line != "" {
			only = append(only, line)
		}
	}
	return only
}

// fate returns what became of a test of the base, or "" if it is as strong as it was.
func (c *change) fate(old test) note.How {
	now, found := c.successor(old)
	switch {
	case !found && c.livesOn(old):
		return ""
	case !found:
		return note.Removed
	case now.skips > old.skips && !c.allRan, now.inversions > old.inversions:
		return note.Skipped
	case old.assertions > 0 && now.assertions == 0 && !callsSomethingNew(old, now):
		return note.Removed
	case lostWords(old, now):
		return note.Changed
	}
	return ""
}

// The shares of a test's words that show it to live on.
const (
	rewritten = 0.3 // in a new test of its own file
	moved     = 0.5 // in a new test of any file; also of the words in its name
	tabled    = 0.5 // in all the new lines
)

// successor returns the test that an old one has become.
func (c *change) successor(old test) (test, bool) {
	if inPlace := c.after[old.identity()]; len(inPlace) > 0 {
		return c.closest(old, inPlace), true
	}
	for _, resembles := range []func(test) bool{
		func(t test) bool { return plainName(t.name) == plainName(old.name) },
		func(t test) bool { return c.share(old, c.words(t)) >= moved },
		func(t test) bool { return t.path == old.path && c.share(old, c.words(t)) >= rewritten },
		func(t test) bool { return overlap(t.name, old.name) > moved },
	} {
		candidates := slices.DeleteFunc(slices.Clone(c.arrivals), func(t test) bool { return !resembles(t) })
		if len(candidates) > 0 {
			return c.closest(old, candidates), true
		}
	}
	return test{}, false
}

// livesOn reports whether new lines hold a test in a form that is not recognised,
// such as a row of a table, or a project's own macro with the test's name.
func (c *change) livesOn(old test) bool {
	if c.share(old, c.added) >= tabled {
		return true
	}
	return slices.ContainsFunc(c.addedLines, func(line string) bool {
		_, after, found := strings.Cut(line, old.name)
		isArgument := found && strings.HasPrefix(strings.TrimLeft(after, `"' `), ",") || strings.HasSuffix(after, `" do`)
		return isArgument && mentions(line, old.name) && !skipWord.matches(line)
	})
}

func (c *change) closest(old test, candidates []test) test {
	closest := candidates[0]
	best := 0.0
	for _, t := range candidates {
		if t.code == old.code || len(candidates) == 1 {
			return t
		}
		if share := c.share(old, c.words(t)); share > best {
			closest = t
			best = share
		}
	}
	return closest
}

var (
	call    = compile(`\w+!?\(`)
	noCheck = compile(`(?i)^(log|print|puts|eprint|parallel\()`)
)

// callsSomethingNew reports whether a test may have handed its assertions to a helper.
func callsSomethingNew(old, now test) bool {
	lang := languageOf(now.path)
	body := lang.harmless().ReplaceAllString(strings.Replace(now.bare, now.name+"(", "", 1), "")
	return slices.ContainsFunc(call().FindAllString(body, -1), func(called string) bool {
		return !strings.Contains(old.bare, called) && !noCheck.matches(called)
	})
}
