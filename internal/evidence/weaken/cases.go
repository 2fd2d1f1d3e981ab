package weaken

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// Most of Go's tests are tables, and without -v no count shows that a row has gone.

var failedSubtest = compile(`(?m)^\s+--- FAIL: (\w+/\S{1,100}) \(`)

// FailingCases returns the subtests that Go's output shows failing, as in "TestParse/two_days".
func FailingCases(output string) (cases []string) {
	if !strings.Contains(output, " --- FAIL: ") {
		return nil
	}
	for _, match := range failedSubtest().FindAllStringSubmatch(output, maxFindings) {
		cases = append(cases, match[1])
	}
	return cases
}

// inCases finds the failing subtests that were taken out of a test which is still there.
func (c *change) inCases(failed note.Run) (found []note.Weakening) {
	for _, f := range c.files {
		for _, name := range failed.FailingCases {
			if languageOf(f.Path) == golang && mayHaveFailed(f.Path, failed) && c.lostCase(f, name) {
				found = append(found, note.Weakening{Path: f.Path, Test: name, How: note.Removed})
			}
		}
	}
	return found
}

// lostCase reports whether a file no longer has a string that names a subtest. A row
// that was only renamed leaves as many strings as there were.
func (c *change) lostCase(f File, name string) bool {
	parent, _, _ := strings.Cut(name, "/")
	if len(c.after[identity{path: f.Path, name: parent}]) == 0 {
		return false
	}
	return len(stringsIn(f.Now)) < len(stringsIn(f.Base)) && c.lacksCase(f, name)
}

func (c *change) lacksCase(f File, name string) bool {
	label := name[strings.LastIndexByte(name, '/')+1:]
	now := f.Now + "\n" + strings.Join(c.addedLines, "\n")
	return slices.Contains(stringsIn(f.Base), label) && !slices.Contains(stringsIn(now), label)
}

var goString = compile(doubleQuoted)

// stringsIn returns the strings in Go code, spelled as the names of subtests are.
func stringsIn(text string) []string {
	found := goString().FindAllString(strings.Join(newSource(golang, text).code, "\n"), -1)
	for i, quoted := range found {
		found[i] = strings.ReplaceAll(quoted[1:len(quoted)-1], " ", "_")
	}
	return found
}
