package authorship

// Carried holds the lines that an agent removed from files without having
// written them there, each with that file's path. Where it added such a line to
// another file, it has only moved it.
type Carried map[Hash]string

// CarriedBy reads the edits that one agent made on top of one commit, oldest first.
func CarriedBy(edits []*Edit) Carried {
	type place struct {
		path string
		hash Hash
	}
	carried, own := Carried{}, map[place]bool{}
	for _, edit := range edits {
		for _, h := range edit.Change.Gone {
			if !own[place{edit.Path, h}] {
				carried[h] = edit.Path
			}
		}
		for _, hunk := range edit.Change.Hunks {
			for _, line := range hunk {
				if line.Added {
					own[place{edit.Path, line.Hash}] = true
				}
			}
		}
	}
	return carried
}

// Brought reports whether lines[at] came to path from another file. A short
// line may well recur by chance, so it must have come with a neighbour.
func (c Carried) Brought(path string, lines []Line, at int) bool {
	fromElsewhere := func(i int) bool {
		if i < 0 || i >= len(lines) {
			return false
		}
		source, removed := c[lines[i].Hash]
		return removed && source != path
	}
	return fromElsewhere(at) && (!lines[at].short || fromElsewhere(at-1) || fromElsewhere(at+1))
}
