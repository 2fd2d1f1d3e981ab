package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// match returns the length of root if it contains dir, as written or with
// links followed, and otherwise -1.
func match(root, dir string) int {
	if dir == "" {
		return -1
	}
	if target := resolve(root); contains(root, dir) || contains(target, resolve(dir)) {
		return len(target)
	}
	return -1
}

// resolve follows links as far as path still exists, so that removing a
// session's directory does not change its server.
func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

func contains(root, dir string) bool { return containsOn(os.Stat, root, dir) }

// containsOn reports whether dir is root or lies below it. Whether letter case matters
// is up to the volume, and usually does not on macOS, so the file system is asked.
func containsOn(stat func(string) (fs.FileInfo, error), root, dir string) bool {
	if isBelow(root, dir) {
		return true
	}
	for ; isBelow(strings.ToLower(root), strings.ToLower(dir)) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if strings.EqualFold(root, dir) {
			first, err := stat(root)
			second, otherErr := stat(dir)
			return err == nil && otherErr == nil && os.SameFile(first, second)
		}
	}
	return false
}

func isBelow(root, dir string) bool {
	rel, err := filepath.Rel(root, dir)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}
