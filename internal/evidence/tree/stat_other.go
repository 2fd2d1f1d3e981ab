//go:build !linux && !darwin

package tree

import (
	"os"
	"path/filepath"
)

type folder struct{ path string }

func openFolder(path string) (folder, error) { return folder{path}, nil }

func (folder) close() {}

func (f folder) lstat(name string) (stat, error) { return lstat(filepath.Join(f.path, name)) }

func lstat(path string) (stat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stat{}, err
	}
	modified := info.ModTime().UnixNano()
	return stat{mode: info.Mode(), size: info.Size(), modified: modified, changed: modified}, nil
}
