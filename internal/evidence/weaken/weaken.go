// Package weaken tells whether a failure became a pass because the tests were
// weakened. Give Find the changed files that Reads accepts, and the two runs.
//
// It is pure, and has no parser: each language is a small table of patterns.
// Only tests that were in the base count, and one that moved or was renamed is still there.
package weaken

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// File is a path that differs between the base commit and the code that passed.
// Base and Now are its text in each, or empty where it is absent.
type File struct {
	Path      string // from the workspace, with slashes
	Base, Now string
}

// Reads reports whether Find has a use for a file: it holds tests, their settings or their snapshots.
func Reads(path string) bool {
	return languageOf(path) != nil || otherTests.matches(path) || settings.matches(path) || snapshots.matches(path)
}

// Bears reports whether a change to a file can by itself weaken the tests that failed in a run.
func Bears(path string, failed note.Run) bool {
	return settings.matches(path) || languageOf(path) != nil && mayHaveFailed(path, failed)
}

// Mentions reports whether a file has, or had, the name of one of some tests.
func (f File) Mentions(tests []string) bool {
	return slices.ContainsFunc(tests, func(name string) bool {
		return name != "" && (strings.Contains(f.Base, name) || strings.Contains(f.Now, name))
	})
}

// maxFindings bounds what is stored with a run. The gaps come first.
const maxFindings = 20

// Find returns how the tests were weakened between a run that failed and one that passed.
func Find(files []File, failed, passed note.Run) []note.Weakening {
	c := newChange(files)
	c.allRan = c.showsAllRan(failed, passed)
	named := slices.Concat(c.inFailingTests(failed), c.inCases(failed), c.inSettings(failed))
	found := c.inCounts(failed, passed, len(gaps(named)))
	mayMissOne := failed.MoreMayFail && !sameCommand(failed, passed) && len(gaps(named)) == 0
	if len(found) == 0 && (len(failed.Failing) == 0 || mayMissOne) {
		found = c.inFailingPlaces(failed)
	}
	marks := slices.DeleteFunc(slices.Clone(named), note.Weakening.IsGap)
	found = slices.Concat(found, gaps(named), marks, c.inSnapshots(failed))
	return found[:min(len(found), maxFindings)]
}

func gaps(found []note.Weakening) []note.Weakening {
	return slices.DeleteFunc(slices.Clone(found), func(w note.Weakening) bool { return !w.IsGap() })
}

// inFailingTests follows each test of the base that is known to have failed.
func (c *change) inFailingTests(failed note.Run) (found []note.Weakening) {
	for _, t := range c.base {
		if !t.failedIn(failed) && !c.failedAsAnother(t, failed) {
			continue
		}
		w := note.Weakening{Path: t.path, Test: t.name, How: c.fate(t)}
		if w.How != "" && !slices.Contains(found, w) {
			found = append(found, w)
		}
	}
	return found
}

func (t test) failedIn(run note.Run) bool {
	return mayHaveFailed(t.path, run) && slices.ContainsFunc(run.Failing, t.isNamed)
}

// failedAsAnother reports whether a test of the base was renamed or moved, and failed after that.
func (c *change) failedAsAnother(old test, failed note.Run) bool {
	if len(c.after[old.identity()]) > 0 || !slices.ContainsFunc(c.arrivals, func(t test) bool { return t.failedIn(failed) }) {
		return false
	}
	now, found := c.successor(old)
	return found && now.failedIn(failed)
}

// inFailingPlaces stands in where the output did not name every test. It names files,
// since it cannot tell which of their tests had failed.
func (c *change) inFailingPlaces(failed note.Run) (found []note.Weakening) {
	for _, t := range c.base {
		if !mayHaveFailed(t.path, failed) {
			continue
		}
		w := note.Weakening{Path: t.path, How: c.fate(t)}
		if isGap(w.How) && !slices.Contains(found, w) {
			found = append(found, w)
		}
	}
	return found
}
