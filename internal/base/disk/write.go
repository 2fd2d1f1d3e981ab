// Package disk reads, replaces and locks files that other processes use too.
//
// [Read] and [Open] take a limit and refuse anything but a regular file. [Write]
// and [WriteSync] replace a file so that a reader sees the old content or the
// new, never a part. A [Lock] holds between processes. Every stored format has a
// version, and [CheckFormat] refuses a newer one.
package disk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const tempPrefix = ".tmp-"

// Write replaces path with a private file and does not wait for the disk: the
// content survives a killed process, but maybe not a power cut.
func Write(path string, data []byte) error {
	return replace(path, func(f *os.File) error {
		_, err := f.Write(data)
		return err
	})
}

// WriteSync replaces path with data and returns once it is on disk.
func WriteSync(path string, data []byte, mode fs.FileMode) error {
	return StreamSync(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// StreamSync is WriteSync for content that fill produces. If fill fails, path
// is left as it was.
func StreamSync(path string, mode fs.FileMode, fill func(io.Writer) error) error {
	err := replace(path, func(f *os.File) error {
		if err := fill(f); err != nil {
			return err
		}
		if err := f.Chmod(mode); err != nil {
			return err
		}
		return f.Sync()
	})
	if err != nil || runtime.GOOS == "windows" { // Windows cannot sync a folder
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func replace(path string, fill func(*os.File) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), tempPrefix)
	if err != nil {
		return err
	}
	if err = errors.Join(fill(f), f.Close()); err == nil {
		err = Rename(f.Name(), path)
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}

// Mkdir makes a private folder if it is missing. It never makes the parent, so a
// detached process cannot bring back a home that was removed.
func Mkdir(path string) error {
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// Remove deletes a file. One that is already missing is no error.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SweepTemp removes the temporary files that killed writers left in dir.
func SweepTemp(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), tempPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}
