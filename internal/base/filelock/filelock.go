// Package filelock holds a file's lock for a change that a hook may wait on.
package filelock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/gofrs/flock"
)

// With runs change under the lock at path, for which it waits at most wait.
// If the lock's folder is missing, a mkdir that is not nil creates it.
func With(path string, wait time.Duration, mkdir, change func() error) error {
	lock := flock.New(path)
	held, err := lock.TryLock()
	if mkdir != nil && errors.Is(err, fs.ErrNotExist) {
		if err = mkdir(); err == nil {
			held, err = lock.TryLock()
		}
	}
	// Only a lock that is taken has a deadline: a busy machine can use it all up before the first try.
	if err == nil && !held {
		ctx, cancel := context.WithTimeout(context.Background(), wait)
		defer cancel()
		_, err = lock.TryLockContext(ctx, time.Millisecond)
	}
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer lock.Close()
	return change()
}
