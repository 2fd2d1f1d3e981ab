package tree

import (
	"context"
	"iter"
	"maps"
	"slices"
)

// Change is a path that differs between two trees. From and To each name its
// content and mode in one of them, and are empty where that tree lacks it.
type Change struct{ Path, From, To string }

// Changes yields the paths that differ between two trees of the repository at
// root. Each may be from Take, in any process, or from a commit. The empty
// string stands for a tree with no files. It reads no further than its caller
// goes, and an error is the last thing that it yields.
func (s *Store) Changes(ctx context.Context, root, from, to string) iter.Seq2[Change, error] {
	return func(yield func(Change, error) bool) {
		differ{s, root, yield}.walk(ctx, "", from, to)
	}
}

type differ struct {
	store *Store
	root  string
	yield func(Change, error) bool
}

// walk compares two folders, and reports whether to go on.
func (d differ) walk(ctx context.Context, prefix, from, to string) bool {
	if from == to {
		return true
	}
	// A folder's name ends in a slash, so that it never pairs with a file's.
	sides := map[string][2]entry{}
	for side, id := range [2]string{from, to} {
		if id == "" {
			continue
		}
		object, err := d.store.object(ctx, d.root, id)
		if err != nil {
			d.yield(Change{}, err)
			return false
		}
		for _, e := range parseObject(object, len(id)) {
			if e.mode == modeFolder {
				e.name += "/"
			}
			pair := sides[e.name]
			pair[side] = e
			sides[e.name] = pair
		}
	}
	maps.DeleteFunc(sides, func(_ string, pair [2]entry) bool { return pair[0] == pair[1] })
	for _, name := range slices.Sorted(maps.Keys(sides)) {
		old, current := sides[name][0], sides[name][1]
		var more bool
		if old.mode == modeFolder || current.mode == modeFolder {
			more = d.walk(ctx, prefix+name, old.id, current.id)
		} else {
			more = d.yield(Change{Path: prefix + name, From: old.mode + old.id, To: current.mode + current.id}, nil)
		}
		if !more {
			return false
		}
	}
	return true
}
