package disk

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"math"
	"slices"
)

// These functions read from either end of a file, at a cost that does not depend on its size.

const (
	firstChunk = 4 << 10 // the row that is wanted is usually the last, and fresh memory is slow
	chunk      = 16 << 10
)

// FirstLines yields the whole rows in the first limit bytes of a file. A file that
// cannot be read has none. A row is valid only until the next is yielded.
func FirstLines(path string, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		f, _, err := Open(path, math.MaxInt64)
		if err != nil {
			return
		}
		defer f.Close()
		rows := bufio.NewReader(io.LimitReader(f, int64(limit)))
		for {
			row, err := rows.ReadBytes('\n')
			if err != nil || !yield(row[:len(row)-1]) {
				return
			}
		}
	}
}

// LastLines yields the rows in the last limit bytes of a file, the last one first.
// That one may still be being written. Otherwise it is like Forward.
func LastLines(path string, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		f, size, err := Open(path, math.MaxInt64)
		if err != nil {
			return
		}
		defer f.Close()
		var unsplit []byte // the file from start up to the rows that have been yielded
		step := firstChunk
		floor := max(0, size-int64(limit))
		for start := size; start > floor; {
			// Doubling keeps the copying of one long row linear in its length.
			n := int(min(int64(max(step, len(unsplit))), start-floor))
			start -= int64(n)
			step = chunk
			unsplit = slices.Grow(unsplit, n)[:len(unsplit)+n]
			copy(unsplit[n:], unsplit)
			if _, err := f.ReadAt(unsplit[:n], start); err != nil {
				return
			}
			// IndexByte is vectorised and LastIndexByte is not, so the breaks are found from the front.
			rows := bytes.Split(unsplit, []byte{'\n'})
			if start > 0 {
				unsplit = unsplit[:len(rows[0])]
				rows = rows[1:]
			}
			for _, row := range slices.Backward(rows) {
				if len(row) > 0 && !yield(row) {
					return
				}
			}
		}
	}
}
