// Package worklock lets one process at a time do a piece of work. Hooks never
// take these locks, so they may be held across network calls.
package worklock

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/stamp"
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
	return takeAny(ctx, dir, wait, stamp.NewID(parts...))
}

// Queue waits for one of a number of places at the work that parts name. Only
// one process waits, and others fail at once with ErrQueued, so the caller must
// read what there is to do after Queue returns.
func Queue(ctx context.Context, dir home.Dir, places int, parts ...string) (release func(), err error) {
	name := stamp.NewID(parts...)
	leave, err := takeAny(ctx, dir, false, name+"-next")
	if errors.Is(err, ErrBusy) {
		return nil, ErrQueued
	} else if err != nil {
		return nil, err
	}
	defer leave()
	names := make([]string, places)
	for i := range names {
		names[i] = fmt.Sprint(name, "-", i)
	}
	return takeAny(ctx, dir, true, names...)
}

func takeAny(ctx context.Context, dir home.Dir, wait bool, names ...string) (release func(), err error) {
	if err := home.Mkdir(dir.Work()); err != nil {
		return nil, err
	}
	for began := time.Now(); ; {
		for _, name := range names {
			if release, err := try(filepath.Join(dir.Work(), name)); !errors.Is(err, ErrBusy) {
				return release, err
			}
		}
		if !wait {
			return nil, ErrBusy
		} else if time.Since(began) > patience {
			return nil, fmt.Errorf("%w, and has been for %v", ErrBusy, patience)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(2*time.Millisecond+time.Since(began)/10, 100*time.Millisecond)):
		}
	}
}

func try(path string) (release func(), err error) {
	for {
		lock := flock.New(path)
		switch held, err := lock.TryLock(); {
		case err != nil:
			return nil, err
		case !held:
			return nil, ErrBusy
		case named(lock):
			// Removing the file keeps the folder as small as the work in hand.
			return func() { os.Remove(path); lock.Close() }, nil
		}
		lock.Close()
	}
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
			os.Remove(lock.Path())
		}
		lock.Close()
	}
}

// named reports whether the locked file is still the one at its path, and not
// one that its last holder has removed.
func named(lock *flock.Flock) bool {
	held, err := lock.Stat()
	now, nowErr := os.Stat(lock.Path())
	return err == nil && nowErr == nil && os.SameFile(held, now)
}
