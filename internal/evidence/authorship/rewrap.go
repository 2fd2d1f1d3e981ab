package authorship

import (
	"slices"
	"strings"
	"unicode"
)

// disownRewrapped clears added for the lines that only break old text in other
// places. It compares each stretch of new lines with the lines that it replaced.
func disownRewrapped(r Replacement, before, after []Line, added []bool) {
	if len(before) == 0 {
		return
	}
	replaced := map[Hash][]piece{}
	for _, s := range stretches(r.Old, before, Compare(after, before)) {
		replaced[s.follows] = s.pieces
	}
	if len(replaced) == 0 {
		return
	}
	for _, s := range stretches(r.New, after, added) {
		old := replaced[s.follows]
		matchWrapped(old, s.pieces, added)
		matchWrapped(reversed(old), reversed(s.pieces), added)
	}
}

// stretch is some changed lines in a row.
type stretch struct {
	follows Hash // the unchanged line before them, or 0
	pieces  []piece
}

// piece is a line without what wrapping adds or removes.
type piece struct {
	at   int // among the Lines of its text
	text string
}

func stretches(content string, lines []Line, changed []bool) []stretch {
	texts := strings.Split(content, "\n")
	var all []stretch
	var follows Hash
	for i, line := range lines {
		if !changed[i] {
			follows = line.Hash
			continue
		}
		if i == 0 || !changed[i-1] {
			all = append(all, stretch{follows: follows})
		}
		last := &all[len(all)-1]
		last.pieces = append(last.pieces, piece{at: i, text: unwrapped(texts[line.Number-1])})
	}
	return all
}

// unwrapped drops a line's comment marker, its white space, and the punctuation that a formatter adds to break it.
func unwrapped(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`,;\()[]{}`, r) {
			return -1
		}
		return r
	}, strings.TrimLeft(line, " \t/#*>"))
}

// matchWrapped reads both lists from their start, for as long as they spell the same text.
func matchWrapped(old, now []piece, added []bool) {
	for len(old) > 0 && len(now) > 0 {
		oldLines, nowLines := sameText(old, now)
		if oldLines == 0 {
			return
		}
		if oldLines > 1 || nowLines > 1 { // one line for one is a change of punctuation
			for _, p := range now[:nowLines] {
				added[p.at] = false
			}
		}
		old = old[oldLines:]
		now = now[nowLines:]
	}
}

// sameText returns the fewest lines from the start of each list that spell the same text, or zeros.
func sameText(a, b []piece) (aLines, bLines int) {
	var aRest, bRest string
	for {
		if aRest == "" && aLines < len(a) {
			aRest = a[aLines].text
			aLines++
		}
		if bRest == "" && bLines < len(b) {
			bRest = b[bLines].text
			bLines++
		}
		n := min(len(aRest), len(bRest))
		if n == 0 || aRest[:n] != bRest[:n] {
			return 0, 0
		}
		if len(aRest) == len(bRest) {
			return aLines, bLines
		}
		aRest = aRest[n:]
		bRest = bRest[n:]
	}
}

// reversed returns the pieces, and the bytes of each, from last to first.
func reversed(pieces []piece) []piece {
	var result []piece
	for _, p := range slices.Backward(pieces) {
		text := []byte(p.text)
		slices.Reverse(text)
		result = append(result, piece{at: p.at, text: string(text)})
	}
	return result
}
