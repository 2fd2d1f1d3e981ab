package weaken

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// Remaining returns those findings of an earlier pass that are still true of
// the code that has now passed. The files are compared with the same base as then.
func Remaining(files []File, found []note.Weakening, earlier, passed note.Run) []note.Weakening {
	c := newChange(files)
	c.allRan = c.showsAllRan(earlier, passed) && earlier.Counts.Skipped > 0 && ran(passed) > ran(earlier)
	var remaining []note.Weakening
	for _, w := range found {
		if w.Path == "" && (!sameCommand(earlier, passed) || passed.Counts.Skipped >= earlier.Counts.Skipped) {
			remaining = append(remaining, w)
		} else if how := c.howNow(w); how != "" {
			w.How = how
			remaining = append(remaining, w)
		}
	}
	return remaining
}

// howNow returns what is true now of the test or the file in a finding, or "" if it is mended.
func (c *change) howNow(w note.Weakening) note.How {
	i := slices.IndexFunc(c.files, func(f File) bool { return f.Path == w.Path })
	if i < 0 {
		return ""
	}
	file := c.files[i]
	var holds bool
	switch {
	case snapshots.matches(file.Path):
		holds = true
	case isSetting(file) && w.Test != "":
		holds = mentions(newExclusions(file), w.Test)
	case isSetting(file):
		holds = mayLeaveOut(file) || newExclusions(file) != ""
	case languageOf(w.Path) == golang && strings.Contains(w.Test, "/"):
		holds = c.lacksCase(file, w.Test)
	case w.Test != "":
		return c.worstFate(func(t test) bool { return t.path == w.Path && t.name == w.Test })
	default:
		holds = isGap(c.worstFate(func(t test) bool { return t.path == w.Path })) || w.From > 0 && c.mayHoldFewer(file)
	}
	if holds {
		return w.How
	}
	return ""
}

// worstFate returns the worst that became of some tests of the base.
func (c *change) worstFate(among func(test) bool) (worst note.How) {
	for _, t := range c.base {
		if among(t) && !isGap(worst) {
			if how := c.fate(t); how != "" {
				worst = how
			}
		}
	}
	return worst
}

func isGap(how note.How) bool { return how == note.Removed || how == note.Skipped }
