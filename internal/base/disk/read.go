package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// In a project, a name may stand for a FIFO, a device or something huge. So every
// read checks the kind of file, and has a limit.

var errKind = errors.New("not a regular file")

// Open opens a regular file of at most limit bytes, and never waits for a writer.
func Open(path string, limit int64) (*os.File, int64, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = syscall.EISDIR
	case !info.Mode().IsRegular():
		err = errKind
	case info.Size() > limit:
		err = fmt.Errorf("too large: over %d bytes", limit)
	default:
		return f, info.Size(), nil
	}
	f.Close()
	return nil, 0, &fs.PathError{Op: "read", Path: path, Err: err}
}

// Read returns the content of a regular file of at most limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, size, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, size)
	_, err = io.ReadFull(f, data)
	return data, err
}

// Absent reports whether err says that no file has that name, as opposed to
// one that could not be read.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.EISDIR)
}
