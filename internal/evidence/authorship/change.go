package authorship

import (
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

// MaxFile is the size in bytes of the largest file whose lines have authors.
const MaxFile = 4 << 20

// neighbours is how many unchanged lines are kept on each side of added ones.
// They locate an added line that is not unique in its file.
const neighbours = 2

// Edit is one use of an editing tool on one file.
type Edit struct {
	note.Actor
	At      time.Time `json:"at"`
	Model   string    `json:"model,omitempty"`
	Project string    `json:"project"`        // the repository's main checkout
	Path    string    `json:"path"`           // from the top of the worktree, with slashes
	Head    string    `json:"head,omitempty"` // the commit that was checked out
	Change  Change    `json:"change"`
}

// Change is what an edit did to the lines of a file.
type Change struct {
	// Hunks are the added lines, in order and with their neighbours.
	Hunks [][]HunkLine
	// Gone are the lines that the file had before and no longer has anywhere.
	Gone []Hash
	// Whole means that the tool wrote all of the file, and named no earlier content.
	Whole bool
}

// HunkLine is a line of a file as it stood just after an edit.
type HunkLine struct {
	Hash   Hash
	Added  bool
	Unique bool // no other line of the file was equal to it
}

// IsZero reports whether a change touched no line that can have an author.
func (c Change) IsZero() bool { return len(c.Hunks) == 0 && len(c.Gone) == 0 }

// Replacement is a part of a file, or all of it, before and after an edit.
type Replacement struct{ Old, New string }

// Describe hashes an edit. file is the whole file after it.
func Describe(r Replacement, file string) Change {
	fileLines := Lines(file)
	after := fileLines
	if r.New != file {
		r = widen(r, file)
		after = Lines(r.New)
	}
	before, whole := Lines(r.Old), newText(fileLines)
	added := Compare(before, after)
	disownRewrapped(r, before, after, added)
	return Change{
		Hunks: hunks(after, added, whole),
		Gone:  absent(before, whole),
		Whole: r.Old == "" && r.New == file,
	}
}

// widen extends a replacement to whole lines and their neighbours, if the file
// shows where it was made.
func widen(r Replacement, file string) Replacement {
	const linesAround = 2 * neighbours // some will be blank
	start := strings.Index(file, r.New)
	if r.New == "" || start < 0 || start != strings.LastIndex(file, r.New) {
		return r
	}
	end := start + len(r.New)
	from, to := start, end
	for range linesAround {
		from = strings.LastIndexByte(file[:max(from-1, 0)], '\n') + 1
		line, _, _ := strings.Cut(file[to:], "\n")
		to = min(to+len(line)+1, len(file))
	}
	return Replacement{Old: file[from:start] + r.Old + file[end:to], New: file[from:to]}
}

func hunks(lines []Line, added []bool, file text) [][]HunkLine {
	var all [][]HunkLine
	inHunk := false
	for i, line := range lines {
		if !slices.Contains(added[max(i-neighbours, 0):min(i+neighbours+1, len(added))], true) {
			inHunk = false
			continue
		}
		if !inHunk {
			all = append(all, nil)
			inHunk = true
		}
		last := len(all) - 1
		all[last] = append(all[last], HunkLine{line.Hash, added[i], file.count(line.Hash) == 1})
	}
	return all
}

// Disown marks the lines that are in earlier as not added. It corrects a Whole
// change, whose tool did not say what the file held before.
func (c Change) Disown(earlier []Line) {
	had := newText(earlier)
	for _, hunk := range c.Hunks {
		for i := range hunk {
			hunk[i].Added = hunk[i].Added && had.count(hunk[i].Hash) == 0
		}
	}
}

// Telling returns the hashes by which a change can be looked up. Lines that are
// repeated in their file would lead to too many edits, and serve only as a last resort.
func (c Change) Telling() []Hash {
	unique, repeated := c.added()
	if len(unique) == 0 {
		return append(repeated, c.Gone...)
	}
	return append(unique, c.Gone...)
}

func (c Change) added() (unique, repeated []Hash) {
	for _, hunk := range c.Hunks {
		for _, line := range hunk {
			switch {
			case line.Added && line.Unique:
				unique = append(unique, line.Hash)
			case line.Added:
				repeated = append(repeated, line.Hash)
			}
		}
	}
	return unique, repeated
}
