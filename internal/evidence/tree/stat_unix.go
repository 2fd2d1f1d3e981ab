//go:build linux || darwin

package tree

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// folder is an open folder, which spares the system a walk of each file's whole path.
type folder struct{ fd int }

func openFolder(path string) (folder, error) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.EINTR) { // as on a network file system
		return openFolder(path)
	} else if err != nil {
		return folder{}, &os.PathError{Op: "open", Path: path, Err: err}
	}
	return folder{fd}, nil
}

func (f folder) close() { _ = unix.Close(f.fd) }

func lstat(path string) (stat, error) { return folder{unix.AT_FDCWD}.lstat(path) }

// lstat runs for every file of a checkout. The os package would allocate more
// for each than all the rest of a look does.
func (f folder) lstat(name string) (stat, error) {
	var info unix.Stat_t
	err := unix.Fstatat(f.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW)
	if errors.Is(err, unix.EINTR) {
		return f.lstat(name)
	} else if err != nil {
		return stat{}, &os.PathError{Op: "lstat", Path: name, Err: err}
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
	return stat{mode: mode, size: info.Size, inode: info.Ino, modified: info.Mtim.Nano(), changed: info.Ctim.Nano()}, nil
}
