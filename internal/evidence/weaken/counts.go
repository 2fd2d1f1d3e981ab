package weaken

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// sameCommand reports whether two runs are of the same command, and both show their counts.
func sameCommand(a, b note.Run) bool {
	if a.Counts == nil || b.Counts == nil || a.Command != b.Command {
		return false
	}
	return a.Module == b.Module && a.Filter == b.Filter && slices.Equal(a.Paths, b.Paths) && slices.Equal(a.Extras, b.Extras)
}

func ran(run note.Run) int { return run.Counts.Passed + run.Counts.Failed }

// showsAllRan reports whether the counts rule out a skip, as for one that holds only on another
// system. Many runners do not count what they leave out, so a new test must not make up for one.
func (c *change) showsAllRan(earlier, passed note.Run) bool {
	gained := max(0, len(c.now)-len(c.base))
	return sameCommand(earlier, passed) && passed.Counts.Skipped == 0 && ran(passed) >= ran(earlier)+gained
}

// RanFewer reports whether the counts show that a command runs fewer tests than when it failed.
func RanFewer(failed, passed note.Run) bool {
	return sameCommand(failed, passed) && ran(passed) < ran(failed)
}

// inCounts reports that fewer tests ran, unless those that were named account for it.
func (c *change) inCounts(failed, passed note.Run, named int) []note.Weakening {
	if !sameCommand(failed, passed) || ran(failed)-ran(passed) <= named {
		return nil
	}
	w := note.Weakening{Path: c.cause(failed), How: note.Removed, From: ran(failed), To: ran(passed)}
	if passed.Counts.Skipped > failed.Counts.Skipped {
		w.How = note.Skipped
	}
	if w.Path != "" || w.How == note.Skipped && !c.skipsItsOwn() {
		return []note.Weakening{w}
	}
	return nil
}

// skipsItsOwn reports whether a test that the base lacks is skipped.
func (c *change) skipsItsOwn() bool {
	return slices.ContainsFunc(c.arrivals, func(t test) bool { return t.skips+t.inversions > 0 })
}

// otherTests matches the files of tests in any language.
var otherTests = compile(`(?i)((^|/)(tests?|specs?|__tests__)/.*|tests?|[._]spec)\.\w+$|\.bats$`)

// cause returns a file whose change may have left out tests of the base, or "" if there is none.
func (c *change) cause(failed note.Run) string {
	for _, t := range c.base {
		if reaches(failed, t.path) && isGap(c.fate(t)) {
			return t.path
		}
	}
	for _, f := range c.files {
		if isSetting(f) && mayLeaveOut(f) {
			return f.Path
		}
	}
	for _, f := range c.files {
		if reaches(failed, f.Path) && c.mayHoldFewer(f) {
			return f.Path
		}
	}
	return ""
}

// mayHoldFewer reports whether a file of the base's tests is shorter than it was, as
// when a case has left a table, or has gained a skip outside its tests, or a test's marks have changed.
func (c *change) mayHoldFewer(f File) bool {
	lang := languageOf(f.Path)
	if f.Base == "" || snapshots.matches(f.Path) {
		return false
	}
	if c.changesAHeading(f) {
		return true
	}
	if lang == rust { // the rest of the file is the code under test
		return lang.count(testModule, f.Now) < lang.count(testModule, f.Base)
	}
	if lang == nil && !otherTests.matches(f.Path) {
		return false
	}
	now := f.Now
	for _, t := range c.arrivals {
		if t.path == f.Path {
			now = strings.Join(linesOnlyIn(now, t.code), "\n")
		}
	}
	if skipWord.matches(strings.Join(linesOnlyIn(now, f.Base), "\n")) {
		return true
	}
	return len(split(f.Now)) < len(split(f.Base))
}

// changesAHeading reports whether a test that is still in a file has other marks or another
// class above it. A project's settings can leave a test out by any of those.
func (c *change) changesAHeading(f File) bool {
	before := map[string][]string{}
	for _, t := range c.base {
		if t.path == f.Path {
			before[t.name] = append(before[t.name], t.headings)
		}
	}
	return slices.ContainsFunc(c.now, func(t test) bool {
		return t.path == f.Path && len(before[t.name]) > 0 && !slices.Contains(before[t.name], t.headings)
	})
}

var testModule = compile(`(?m)^\s*(#\[cfg\(test\)\]\s*)?(pub )?mod \w*test\w*;`)

var skipWord = compile(`(?i)skip|ignore|disable|pending|\.only\b|__test__|pytestmark`)
