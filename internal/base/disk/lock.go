package disk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/byline-dev/byline/internal/base/process"
)

// ErrBusy means that another holder has the lock.
var ErrBusy = errors.New("another byline process holds the lock")

// Lock is a lock that is held.
type Lock struct{ file *flock.Flock }

// TryLock takes the lock at path, or fails at once with ErrBusy. It creates the
// file, but not its folder.
func TryLock(path string) (*Lock, error) {
	for {
		file := flock.New(path)
		held, err := file.TryLock()
		if err != nil {
			return nil, err
		}
		if !held {
			return nil, ErrBusy
		}
		if stillAtPath(file) {
			return &Lock{file}, nil
		}
		file.Close()
	}
}

// stillAtPath reports whether the locked file is the one at its path, and not
// one that its last holder removed after this process had opened it.
func stillAtPath(file *flock.Flock) bool {
	locked, err := file.Stat()
	if err != nil {
		return false
	}
	atPath, err := os.Stat(file.Path())
	return err == nil && os.SameFile(locked, atPath)
}

// WaitLock is Try, repeated until it succeeds, ctx ends or patience runs out.
func WaitLock(ctx context.Context, path string, patience time.Duration) (*Lock, error) {
	return WaitAnyLock(ctx, patience, path)
}

// WaitAnyLock is Wait for whichever of several locks is free first.
func WaitAnyLock(ctx context.Context, patience time.Duration, paths ...string) (*Lock, error) {
	for began := time.Now(); ; {
		// The time is read before trying, since a busy machine can use it all up at any point.
		waited := time.Since(began)
		for _, path := range paths {
			if lock, err := TryLock(path); !errors.Is(err, ErrBusy) {
				return lock, err
			}
		}
		if patience <= 0 {
			return nil, ErrBusy
		}
		if waited > patience {
			return nil, fmt.Errorf("%w, and has for %v", ErrBusy, patience)
		}
		if err := process.Sleep(ctx, min(time.Millisecond+waited/20, patience/200, 100*time.Millisecond)); err != nil {
			return nil, err
		}
	}
}

// Unlock releases the lock. It does nothing the second time.
func (l *Lock) Unlock() { l.file.Close() }

// Remove releases the lock and removes its file. The file goes first: once the
// lock is released, it may be another holder's.
func (l *Lock) Remove() {
	if !l.file.Locked() {
		return
	}
	err := os.Remove(l.file.Path())
	l.Unlock()
	if err != nil && runtime.GOOS == "windows" { // it removes no file that any process has open
		os.Remove(l.file.Path())
	}
}

// maxMkdirs allows for holders that remove the folder along with the lock.
const maxMkdirs = 100

// AcquireLock is Wait for a hook, which has no context. If the lock's folder is
// missing, a mkdir that is not nil creates it.
func AcquireLock(path string, patience time.Duration, mkdir func() error) (*Lock, error) {
	lock, err := WaitLock(context.Background(), path, patience)
	for tries := 0; mkdir != nil && errors.Is(err, fs.ErrNotExist) && tries < maxMkdirs; tries++ {
		if err = mkdir(); err != nil {
			break
		}
		lock, err = WaitLock(context.Background(), path, patience)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", path, err)
	}
	return lock, nil
}

// WithLock runs change under the lock that Acquire takes.
func WithLock(path string, patience time.Duration, mkdir, change func() error) error {
	lock, err := AcquireLock(path, patience, mkdir)
	if err != nil {
		return err
	}
	defer lock.Unlock()
	return change()
}
