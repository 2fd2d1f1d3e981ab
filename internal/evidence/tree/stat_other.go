//go:build !linux && !darwin

package tree

import "os"

func lstat(path string) (stat, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return stat{}, err
	}
	modified := info.ModTime().UnixNano()
	return stat{exists: true, mode: info.Mode(), size: info.Size(), modified: modified, changed: modified}, nil
}

// isPrivate reports whether only this user can use a folder. On Windows, each has a temporary folder of their own.
func isPrivate(dir string) bool { return isFolder(dir) }
