package tree

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
)

// WrittenAt returns when a file was last written, or false if it is not in the tree.
func (t *Tree) WrittenAt(path string) (time.Time, bool) {
	i, found := t.search(path)
	if !found {
		return time.Time{}, false
	}
	return time.Unix(0, t.files[i].onDisk.changed), true
}

// WrittenSince returns the files that were written after a time, even with the same bytes.
func (t *Tree) WrittenSince(at time.Time) (paths []string) {
	for i := range t.files {
		if f := &t.files[i]; f.onDisk.changed != 0 && f.onDisk.latestChange().After(at) {
			paths = append(paths, f.path)
		}
	}
	return paths
}

func (t *Tree) lastWrite() (latest int64) {
	for i := range t.files {
		latest = max(latest, t.files[i].onDisk.changed)
	}
	return latest
}

// SortNewestFirst orders paths by when they were written. Those that are gone come last.
func (t *Tree) SortNewestFirst(paths []string) {
	written := make(map[string]time.Time, len(paths))
	for _, path := range paths {
		written[path], _ = t.WrittenAt(path)
	}
	slices.SortStableFunc(paths, func(a, b string) int { return written[b].Compare(written[a]) })
}

// Committed returns the tree of the checkout's current commit, or "" if it has none.
func (s *Store) Committed(ctx context.Context, root string) (string, error) {
	head := git.ReadInfo(root).Head
	if head == "" {
		return "", nil
	}
	return s.OfCommit(ctx, root, head)
}

// MayHaveChanged stands in for Changes when the earlier tree was not taken. It returns
// the files written after a time, and the committed files that may have gone since.
func (s *Store) MayHaveChanged(ctx context.Context, t *Tree, since time.Time) ([]string, error) {
	paths := t.WrittenSince(since)
	committed, err := s.Committed(ctx, t.root)
	if err != nil || committed == "" {
		return paths, err
	}
	for change, err := range s.Changes(ctx, t.root, committed, t.ID) {
		if err != nil {
			return paths, err
		}
		if change.To == "" && t.goneBy(change.Path).After(since) {
			paths = append(paths, change.Path)
		}
	}
	return paths, nil
}

// goneBy returns the latest time at which a missing file can have been removed.
func (t *Tree) goneBy(path string) time.Time {
	for path != "." {
		path = parent(path)
		if above, err := lstat(filepath.Join(t.root, filepath.FromSlash(path))); err == nil {
			return above.latestChange()
		}
	}
	return time.Now()
}
