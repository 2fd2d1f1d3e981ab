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

// Became reports whether lines hold most of the file that a change created.
func (c Change) Became(lines []Line) bool {
	created, _ := c.added()
	return mostlyIn(created, newText(lines))
}

// GrewFrom reports whether a file holds most of an earlier one. git sees no
// rename in a file that has also doubled in size, or been indented anew.
func GrewFrom(earlier, lines []Line) bool { return mostlyIn(newText(earlier).hashes, newText(lines)) }

func mostlyIn(hashes []Hash, file text) bool {
	kept := 0
	for _, h := range hashes {
		if file.count(h) > 0 {
			kept++
		}
	}
	return kept >= minRenamed && 2*kept > len(hashes)
}
