package authorship

import "slices"

// Attribute returns, for each of a file's lines, the edit that wrote it, or nil.
// edits are that file's, oldest first.
//
// An edit claims a line when the file still has the line among the same
// neighbours, or when the line is long and was unique both then and now. A line
// that two agents claim has no author.
func Attribute(lines []Line, edits []*Edit) []*Edit {
	file := newText(lines)
	void := voidClaims(edits, file)
	authors := make([]*Edit, len(lines))
	disputed := make([]bool, len(lines))
	for _, edit := range edits {
		for _, hunk := range edit.Change.Hunks {
			if moved(hunk, file) {
				continue
			}
			for _, at := range locate(hunk, lines, file) {
				if void[claim{edit, lines[at].Hash}] {
					continue
				}
				if authors[at] != nil && !authors[at].Is(edit.Actor) {
					disputed[at] = true
				}
				authors[at] = edit
			}
		}
	}
	for at := range authors {
		if disputed[at] {
			authors[at] = nil
		}
	}
	return authors
}

// moved reports whether a hunk only copied lines whose originals have gone since.
// That is how a block is moved in two steps.
func moved(hunk []HunkLine, file text) bool {
	originalGone := false
	for _, line := range hunk {
		if line.Added && line.Unique {
			return false
		}
		originalGone = originalGone || line.Added && file.count(line.Hash) == 1
	}
	return originalGone
}

// locate returns the places in a file of a hunk's added lines. A line that fits
// in two places is in neither.
func locate(hunk []HunkLine, lines []Line, file text) []int {
	hashes := make([]Hash, len(hunk))
	for i, line := range hunk {
		hashes[i] = line.Hash
	}
	places := make([]occurrence, len(hunk))
	runs := sharedRuns(hashes, func(i int) bool { return hunk[i].Unique }, file)
	isChance := func(r run) bool { return r.length == 1 && lines[r.b].short }
	for i, r := range runs {
		// A short line that has lost its neighbours counts only if it has kept its
		// distance from the lines before them. A hunk of one line had none to lose.
		keptPlace := i > 0 && !isChance(runs[i-1]) && runs[i-1].b-runs[i-1].a == r.b-r.a
		if isChance(r) && !keptPlace && len(hunk) > 1 {
			continue
		}
		for k := range r.length {
			places[r.a+k].first = r.b + k
			places[r.a+k].count++
		}
	}
	var found []int
	for i, place := range places {
		if hunk[i].Added && place.count == 1 {
			found = append(found, place.first)
		}
	}
	return found
}

// claim is an edit's claim to the lines that have a hash.
type claim struct {
	edit *Edit
	hash Hash
}

// voidClaims follows the lines that edits removed, and returns two kinds of
// claim. One is to a line that was removed again before any commit: if the file
// has it now, somebody else wrote it. The other is to a line that was someone
// else's until an edit removed it, and so has only been moved or put back.
func voidClaims(edits []*Edit, file text) map[claim]bool {
	void := map[claim]bool{}
	addedBy := map[Hash][]*Edit{}
	formerAuthor := map[Hash]*Edit{} // nil for a removed line that no agent had added
	for _, edit := range edits {
		for _, h := range edit.Change.Gone {
			if _, known := formerAuthor[h]; !known {
				formerAuthor[h] = nil
			}
			for _, earlier := range addedBy[h] {
				if !void[claim{earlier, h}] {
					formerAuthor[h] = earlier
				}
				if earlier.Head == edit.Head {
					void[claim{earlier, h}] = true
				}
			}
			delete(addedBy, h)
		}
		for _, hunk := range edit.Change.Hunks {
			for _, line := range hunk {
				if !line.Added || file.count(line.Hash) == 0 {
					continue
				}
				addedBy[line.Hash] = append(addedBy[line.Hash], edit)
				if former, removed := formerAuthor[line.Hash]; removed && (former == nil || !former.Is(edit.Actor)) {
					void[claim{edit, line.Hash}] = true
				}
			}
		}
	}
	return void
}

// Removers returns the edits that took lines out of a file. before and after are
// the file as a commit found and left it, and parents are that commit's.
//
// A line that two agents removed counts for neither. A short line, such as an
// import, comes and goes often, so it counts only for an edit made on a parent.
func Removers(before, after []Line, parents []string, edits []*Edit) []*Edit {
	removedBy := map[Hash]*Edit{}
	disputed := map[Hash]bool{}
	for _, edit := range edits {
		for _, h := range edit.Change.Gone {
			if other := removedBy[h]; other != nil && !other.Is(edit.Actor) {
				disputed[h] = true
			}
			removedBy[h] = edit
		}
	}
	var removers []*Edit
	kept := newText(after)
	for _, line := range before {
		edit := removedBy[line.Hash]
		if edit == nil || disputed[line.Hash] || kept.count(line.Hash) > 0 {
			continue
		}
		if !line.short || slices.Contains(parents, edit.Head) {
			removers = append(removers, edit)
		}
	}
	return removers
}
