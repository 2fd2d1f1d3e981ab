// Package worklock lets one process at a time do a piece of work. Hooks never
// take these locks, so they may be held across network calls.
package worklock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const (
	// patience bounds a wait for another process.
	patience = 2 * time.Minute
	// abandoned keeps Sweep away from work in hand, where it would be taken for
	// a process that is doing that work.
	abandoned = time.Hour
)

var (
	// ErrBusy means that another process holds the lock.
	ErrBusy = errors.New("another byline process is doing this work")
	// ErrQueued means that another process has yet to begin the same work.
	ErrQueued = errors.New("another byline process is about to do this work")
)

// Take locks the work that parts name. Without wait, it fails at once with ErrBusy.
func Take(ctx context.Context, dir home.Dir, wait bool, parts ...string) (release func(), err error) {
	if err := home.Mkdir(dir.Work()); err != nil {
		return nil, err
	}
	path := filepath.Join(dir.Work(), stamp.NewID(parts...))
	for began := time.Now(); ; {
		lock := flock.New(path)
		switch held, err := lock.TryLock(); {
		case err != nil:
			return nil, err
		case held && named(lock):
			return func() { discard(lock) }, nil
		case held:
			lock.Close()
			continue
		case !wait:
			return nil, ErrBusy
		case time.Since(began) > patience:
			return nil, fmt.Errorf("%w, and has been for %v", ErrBusy, patience)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(2*time.Millisecond+time.Since(began)/10, 100*time.Millisecond)):
		}
	}
}

// Queue is Take with room for one process to wait. Others fail at once with
// ErrQueued, so the caller must read what there is to do after Queue returns.
func Queue(ctx context.Context, dir home.Dir, parts ...string) (release func(), err error) {
	leave, err := Take(ctx, dir, false, append([]string{"queue for"}, parts...)...)
	if errors.Is(err, ErrBusy) {
		return nil, ErrQueued
	} else if err != nil {
		return nil, err
	}
	defer leave()
	return Take(ctx, dir, true, parts...)
}

// Sweep removes the lock files that killed holders left.
func Sweep(dir home.Dir) {
	entries, _ := os.ReadDir(dir.Work())
	for _, e := range entries {
		if info, err := e.Info(); err != nil || time.Since(info.ModTime()) < abandoned {
			continue
		}
		lock := flock.New(filepath.Join(dir.Work(), e.Name()))
		if held, _ := lock.TryLock(); held && named(lock) {
			discard(lock)
		} else {
			lock.Close()
		}
	}
}

// discard unlocks and removes a file, which keeps the folder as small as the work in hand.
func discard(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	if lock.Close(); err != nil && runtime.GOOS == "windows" { // which removes no file that is open
		os.Remove(lock.Path())
	}
}

// named reports whether the locked file is still the one at its path, and not
// one that its last holder has removed.
func named(lock *flock.Flock) bool {
	held, err := lock.Stat()
	now, nowErr := os.Stat(lock.Path())
	return err == nil && nowErr == nil && os.SameFile(held, now)
}
