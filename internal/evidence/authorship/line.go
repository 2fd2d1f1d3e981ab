// Package authorship says which agent wrote a line, by its content.
//
// The hook describes each use of an editing tool as an Edit, which holds hashes
// of lines and never the lines. Attribute later looks for those hashes in a
// file. Commit ids play no part in the match, so it survives a rewritten
// history. When in doubt, a line is given to nobody.
package authorship

import (
	"strings"
	"unicode"
)

// Hash stands for the text of a line, without its white space.
type Hash int64

// Line is a line that has a letter or a digit. Blank lines and lone brackets
// are too alike to have an author, so this package leaves them out.
type Line struct {
	Number int // from 1
	Hash   Hash
	short  bool // so short that two authors could well write it alike
}

// minDistinctive is the fewest characters, besides white space, of a line that
// is recognised without any of its neighbours.
const minDistinctive = 16

// Lines hashes the lines of a text.
func Lines(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	number := 0
	for content := range strings.Lines(text) {
		number++
		if line, ok := hashLine(content); ok {
			line.Number = number
			lines = append(lines, line)
		}
	}
	return lines
}

// hashLine is FNV-1a over the characters that a formatter leaves alone. Stored
// edits depend on it, so it must never change.
func hashLine(content string) (line Line, hasWord bool) {
	const offset, prime, byteOrderMark = 14695981039346656037, 1099511628211, '\ufeff'
	sum, length := uint64(offset), 0
	for _, r := range content {
		if unicode.IsSpace(r) || r == byteOrderMark {
			continue
		}
		sum = (sum ^ uint64(r)) * prime
		length++
		hasWord = hasWord || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return Line{Hash: Hash(sum), short: length < minDistinctive}, hasWord
}

// text is a sequence of hashed lines, with the places where each hash occurs.
type text struct {
	hashes []Hash
	places map[Hash]occurrence
}

type occurrence struct{ first, count int }

func newText(lines []Line) text {
	t := text{make([]Hash, len(lines)), make(map[Hash]occurrence, len(lines))}
	for i, line := range lines {
		t.hashes[i] = line.Hash
		seen, ok := t.places[line.Hash]
		if !ok {
			seen.first = i
		}
		seen.count++
		t.places[line.Hash] = seen
	}
	return t
}

func (t text) count(h Hash) int { return t.places[h].count }

// run is a stretch of lines that two sequences share.
type run struct{ a, b, length int }

// sharedRuns finds the stretches that a shares with b. Each grows in both
// directions from an anchor: a line that is unique in b, and for which
// uniqueInA holds. No run can pass another's anchor, so the work is linear.
func sharedRuns(a []Hash, uniqueInA func(i int) bool, b text) []run {
	var runs []run
	for i := 0; i < len(a); i++ {
		place := b.places[a[i]]
		if place.count != 1 || !uniqueInA(i) {
			continue
		}
		r := grow(a, b.hashes, i, place.first)
		runs = append(runs, r)
		i = r.a + r.length - 1
	}
	return runs
}

// grow returns the longest run that touches the point before a[i] and b[j].
func grow(a, b []Hash, i, j int) run {
	for i > 0 && j > 0 && a[i-1] == b[j-1] {
		i--
		j--
	}
	r := run{a: i, b: j}
	for i+r.length < len(a) && j+r.length < len(b) && a[i+r.length] == b[j+r.length] {
		r.length++
	}
	return r
}

// Compare reports which lines of after are certainly new. A line is not new if
// it may be one from before that has moved, or if it cannot be told from an
// equal line that was already there.
func Compare(before, after []Line) (added []bool) {
	old, now := newText(before), newText(after)
	runs := sharedRuns(old.hashes, func(i int) bool { return old.count(old.hashes[i]) == 1 }, now)
	atStart := grow(old.hashes, now.hashes, 0, 0)
	atEnd := grow(old.hashes, now.hashes, len(before), len(after))

	oldKept, nowKept := make([]bool, len(before)), make([]bool, len(after))
	for _, r := range append(runs, atStart, atEnd) {
		for k := range r.length {
			oldKept[r.a+k] = true
			nowKept[r.b+k] = true
		}
	}
	displaced := map[Hash]bool{}
	for i, h := range old.hashes {
		if !oldKept[i] {
			displaced[h] = true
		}
	}
	added = make([]bool, len(after))
	for i, h := range now.hashes {
		added[i] = !nowKept[i] && !displaced[h]
	}
	return added
}

// Gone returns the hashes that are in before and nowhere in after.
func Gone(before, after []Line) []Hash { return absent(before, newText(after)) }

func absent(lines []Line, from text) []Hash {
	var gone []Hash
	listed := map[Hash]bool{}
	for _, line := range lines {
		if from.count(line.Hash) == 0 && !listed[line.Hash] {
			listed[line.Hash] = true
			gone = append(gone, line.Hash)
		}
	}
	return gone
}
