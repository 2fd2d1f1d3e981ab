// Package worklock lets one process at a time do a piece of work. Hooks never
// take these locks, so they may be held across network calls.
package worklock

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/byline-dev/byline/internal/base/filelock"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const (
	// patience bounds a wait for another process.
	patience = 2 * time.Minute
	// abandoned is the age at which Sweep tries a lock. Trying a recent one could
	// make another process take Sweep for the one that is doing that work.
	abandoned = time.Hour
)

var (
	// ErrBusy means that another process is doing the work.
	ErrBusy = filelock.ErrBusy
	// ErrQueued means that another process has yet to begin the same work.
	ErrQueued = errors.New("another byline process is about to do this work")
)

// Take locks the work that parts name. Unless wait is set, it fails at once with
// ErrBusy. Releasing removes the file, which keeps the folder small.
func Take(ctx context.Context, dir home.Dir, wait bool, parts ...string) (release func(), err error) {
	return takeAny(ctx, dir, wait, path(dir, parts...))
}

func path(dir home.Dir, parts ...string) string {
	return filepath.Join(dir.Work(), stamp.NewID(parts...))
}

func takeAny(ctx context.Context, dir home.Dir, wait bool, paths ...string) (release func(), err error) {
	if err := home.Mkdir(dir.Work()); err != nil {
		return nil, err
	}
	var limit time.Duration
	if wait {
		limit = patience
	}
	lock, err := filelock.WaitAny(ctx, limit, paths...)
	if err != nil {
		return nil, err
	}
	return lock.Remove, nil
}

// TakeSlot is Take for work that a number of processes may do at once.
func TakeSlot(ctx context.Context, dir home.Dir, wait bool, slots int, name string) (release func(), err error) {
	var paths []string
	for n := range slots {
		paths = append(paths, path(dir, "slot", strconv.Itoa(n), name))
	}
	return takeAny(ctx, dir, wait, paths...)
}

// Admit takes one of a number of slots for the work that name names. When all
// are taken, one process waits and any others fail at once with ErrQueued. So a
// caller that has waited must do the work of all those that were turned away.
func Admit(ctx context.Context, dir home.Dir, slots int, name string) (release func(), waited bool, err error) {
	release, err = TakeSlot(ctx, dir, false, slots, name)
	if !errors.Is(err, ErrBusy) {
		return release, false, err
	}
	leaveQueue, err := Take(ctx, dir, false, "queue", name)
	if errors.Is(err, ErrBusy) {
		return nil, false, ErrQueued
	} else if err != nil {
		return nil, false, err
	}
	defer leaveQueue()
	release, err = TakeSlot(ctx, dir, true, slots, name)
	return release, true, err
}

// Sweep removes the lock files that killed holders left.
func Sweep(dir home.Dir) {
	entries, _ := os.ReadDir(dir.Work())
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < abandoned {
			continue
		}
		if lock, err := filelock.Try(filepath.Join(dir.Work(), entry.Name())); err == nil {
			lock.Remove()
		}
	}
}
