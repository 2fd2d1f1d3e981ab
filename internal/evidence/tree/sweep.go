package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/base/disk"
)

const (
	maxStoreBytes = 256 << 20
	blockBytes    = 4096 // the least room that a file takes
)

// Sweep removes the oldest files while the store is too large. Those are mostly
// folders that have been committed since, which Diff then reads from git.
func (s *Store) Sweep() error { return s.shrink(maxStoreBytes) }

func (s *Store) shrink(limit int64) error {
	disk.SweepTemp(s.dir)
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, e := range entries {
		if info, err := e.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, info := range files {
		total += max(info.Size(), blockBytes)
		if total <= limit {
			continue
		}
		if err := os.Remove(filepath.Join(s.dir, info.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
