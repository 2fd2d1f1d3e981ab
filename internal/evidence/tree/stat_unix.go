//go:build linux || darwin

package tree

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func lstat(path string) (stat, error) {
	var info unix.Stat_t
	err := unix.Lstat(path, &info)
	if errors.Is(err, unix.EINTR) { // as on a network file system
		return lstat(path)
	}
	if err != nil {
		return stat{}, &os.PathError{Op: "lstat", Path: path, Err: err}
	}
	mode := fs.FileMode(info.Mode).Perm()
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stat{exists: true, mode: mode, size: info.Size, inode: info.Ino, modified: info.Mtim.Nano(), changed: info.Ctim.Nano()}, nil
}

// isPrivate reports whether only this user can use a folder.
func isPrivate(dir string) bool {
	var info unix.Stat_t
	if err := unix.Lstat(dir, &info); err != nil {
		return false
	}
	return info.Mode&(unix.S_IFMT|0o077) == unix.S_IFDIR && int(info.Uid) == os.Getuid()
}
