package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	maxStoreBytes = 256 << 20
	blockBytes    = 4096 // the least room that a file takes
	maxScratchAge = time.Hour
)

// Sweep removes what killed processes left, and empties the store if it is too
// large. Git would not notice that only some of a tree's folders had gone.
func (s *Store) Sweep() error { return s.shrink(maxStoreBytes) }

func (s *Store) shrink(limit int64) error {
	dir := filepath.Join(s.dir, versionFolder)
	errs := []error{os.RemoveAll(filepath.Join(s.dir, "v1"))}
	scratches, err := os.ReadDir(filepath.Join(dir, scratchFolder))
	errs = append(errs, unlessAbsent(err))
	for _, scratch := range scratches {
		if info, err := scratch.Info(); err == nil && time.Since(info.ModTime()) > maxScratchAge {
			errs = append(errs, os.RemoveAll(filepath.Join(dir, scratchFolder, scratch.Name())))
		}
	}
	if sizeOf(filepath.Join(dir, objectsFolder))+sizeOf(filepath.Join(dir, latestFolder)) > limit {
		errs = append(errs, forget(dir))
	}
	return errors.Join(errs...)
}

// sizeOf returns the room taken by the files in a folder, as far as they can be read.
func sizeOf(dir string) (total int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			total += max(info.Size(), blockBytes)
		}
		return nil
	})
	return total
}
