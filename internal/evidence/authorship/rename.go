package authorship

import "slices"

// A file that is created and then renamed before it is committed leaves no
// trace of its first name in git. It is found again by its smallest hashes,
// which are a sample that two similar files share.
const (
	keptSample   = 8
	soughtSample = 128 // larger, since the file may have grown
	minRenamed   = 3   // lines
)

// Sample returns the hashes under which a created file is indexed.
func (c Change) Sample() []Hash {
	if !c.Whole {
		return nil
	}
	unique, _ := c.added()
	return smallest(unique, keptSample)
}

// Sample returns the hashes to look up for a file that may have been renamed.
func Sample(lines []Line) []Hash { return smallest(newText(lines).hashes, soughtSample) }

func smallest(hashes []Hash, n int) []Hash {
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	return hashes[:min(len(hashes), n)]
}

// Became reports whether lines are most of the file that a change created.
func (c Change) Became(lines []Line) bool {
	now := newText(lines)
	created, _ := c.added()
	kept := 0
	for _, h := range created {
		if now.count(h) > 0 {
			kept++
		}
	}
	return kept >= minRenamed && 2*kept > len(created)
}
