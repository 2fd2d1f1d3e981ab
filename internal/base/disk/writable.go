package disk

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// TryWriting writes a file of some bytes in a folder, and removes it. Only an
// attempt can tell, since a sandbox's rules do not show in a folder's mode.
func TryWriting(folder string, size int) error {
	probe, err := os.CreateTemp(folder, ".tmp-probe-")
	if err != nil {
		return err
	}
	defer os.Remove(probe.Name())
	defer probe.Close()
	if size == 0 {
		return nil
	}
	if _, err := probe.Write(make([]byte, size)); err != nil {
		return err
	}
	return probe.Sync()
}

// IsReadOnly reports whether err says that this process may not write there.
func IsReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// IsFull reports whether err says that a disk, or the user's quota on it, is full.
func IsFull(err error) bool {
	if runtime.GOOS == "windows" {
		const handleDiskFull, diskFull = syscall.Errno(39), syscall.Errno(112)
		return errors.Is(err, handleDiskFull) || errors.Is(err, diskFull)
	}
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
