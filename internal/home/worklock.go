package home

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

// A work lock lets one process at a time do a piece of work. Hooks never take
// these locks, so they may be held across network calls.

const (
	// workPatience bounds a wait for another process.
	workPatience = 2 * time.Minute
	// abandonedLockAge is the age at which Sweep tries a lock. Trying a recent one could
	// make another process take Sweep for the one that is doing that work.
	abandonedLockAge = time.Hour
)

var (
	// ErrWorkBusy means that another process is doing the work.
	ErrWorkBusy = disk.ErrBusy
	// ErrWorkQueued means that another process has yet to begin the same work.
	ErrWorkQueued = errors.New("another byline process is about to do this work")
)

// LockWork locks the work that parts name. Unless wait is set, it fails at once with
// ErrBusy. Releasing removes the file, which keeps the folder small.
func LockWork(ctx context.Context, dir Dir, wait bool, parts ...string) (release func(), err error) {
	return lockAnyWork(ctx, dir, wait, workPath(dir, parts...))
}

func workPath(dir Dir, parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return filepath.Join(dir.Work(), hex.EncodeToString(sum[:10]))
}

func lockAnyWork(ctx context.Context, dir Dir, wait bool, paths ...string) (release func(), err error) {
	if err := disk.Mkdir(dir.Work()); err != nil {
		return nil, err
	}
	var limit time.Duration
	if wait {
		limit = workPatience
	}
	lock, err := disk.WaitAnyLock(ctx, limit, paths...)
	if err != nil {
		return nil, err
	}
	return lock.Remove, nil
}

// LockWorkSlot is Take for work that a number of processes may do at once.
func LockWorkSlot(ctx context.Context, dir Dir, wait bool, slots int, name string) (release func(), err error) {
	var paths []string
	for n := range slots {
		paths = append(paths, workPath(dir, "slot", strconv.Itoa(n), name))
	}
	return lockAnyWork(ctx, dir, wait, paths...)
}

// AdmitWork takes one of a number of slots for the work that name names. When all
// are taken, one process waits and any others fail at once with ErrQueued. So a
// caller that has waited must do the work of all those that were turned away.
func AdmitWork(ctx context.Context, dir Dir, slots int, name string) (release func(), waited bool, err error) {
	release, err = LockWorkSlot(ctx, dir, false, slots, name)
	if !errors.Is(err, ErrWorkBusy) {
		return release, false, err
	}
	leaveQueue, err := LockWork(ctx, dir, false, "queue", name)
	if errors.Is(err, ErrWorkBusy) {
		return nil, false, ErrWorkQueued
	} else if err != nil {
		return nil, false, err
	}
	defer leaveQueue()
	release, err = LockWorkSlot(ctx, dir, true, slots, name)
	return release, true, err
}

// SweepWorkLocks removes the lock files that killed holders left.
func SweepWorkLocks(dir Dir) {
	entries, _ := os.ReadDir(dir.Work())
	for _, entry := range entries {
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < abandonedLockAge {
			continue
		}
		if lock, err := disk.TryLock(filepath.Join(dir.Work(), entry.Name())); err == nil {
			lock.Remove()
		}
	}
}
