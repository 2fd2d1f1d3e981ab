package bundle

import "slices"

// checkParents requires every parent to be in the file or declared absent, and
// every line of descent to have a start.
func (v *verifier) checkParents() {
	parentOf := make([]int, len(v.report.Repos))
	for i := range v.report.Repos {
		repo := &v.report.Repos[i]
		parentOf[i] = -1
		if len(repo.Parents) != 1 {
			continue
		}
		parent := repo.Parents[0]
		if at, present := v.index[parent]; present {
			parentOf[i] = at
		} else if v.absent[parent] {
			v.report.Absent = append(v.report.Absent, parent)
		} else {
			problem(&repo.Problems, "its parent %s is not in the file", parent)
		}
	}
	slices.Sort(v.report.Absent)
	v.report.Absent = slices.Compact(v.report.Absent)

	// Each climb stops at a repository that any climb has seen. If that was this
	// climb, it has gone round a cycle.
	seenBy := make([]int, len(v.report.Repos))
	for start := range v.report.Repos {
		climb := start + 1
		i := start
		for ; i >= 0 && seenBy[i] == 0; i = parentOf[i] {
			seenBy[i] = climb
		}
		for ; i >= 0 && seenBy[i] == climb; i = parentOf[i] {
			seenBy[i] = -1
			problem(&v.report.Repos[i].Problems, "it is its own ancestor")
		}
	}
}
