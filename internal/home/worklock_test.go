package home_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
)

func TestSweepRemovesOnlyTheOldLocksOfKilledHolders(t *testing.T) {
	dir := home.Dir(t.TempDir())
	release := testbed.Must(home.LockWork(t.Context(), dir, false, "held"))
	defer release()
	old, recent := filepath.Join(dir.Work(), "old"), filepath.Join(dir.Work(), "recent")
	testbed.Check(os.WriteFile(old, nil, 0o600))
	for _, path := range testbed.Must(filepath.Glob(filepath.Join(dir.Work(), "*"))) {
		testbed.Check(os.Chtimes(path, time.Time{}, time.Now().Add(-2*home.AbandonedLockAge)))
	}
	testbed.Check(os.WriteFile(recent, nil, 0o600))

	home.SweepWorkLocks(dir)
	if _, err := os.Stat(old); err == nil {
		t.Error("the old lock is still there")
	}
	if _, err := os.Stat(recent); err != nil {
		t.Error(err)
	}
	if _, err := home.LockWork(t.Context(), dir, false, "held"); !errors.Is(err, home.ErrWorkBusy) {
		t.Errorf("taking the held lock: %v", err)
	}
}

func TestAdmitLetsOneWaitAndTurnsTheRestAway(t *testing.T) {
	dir := home.Dir(t.TempDir())
	admit := func(name string) func() {
		release, waited, err := home.AdmitWork(t.Context(), dir, 2, name)
		if err != nil || waited {
			t.Fatalf("with a slot free: waited %v, %v", waited, err)
		}
		return release
	}
	finish, finishOther := admit("work"), admit("work")
	const late = 5
	results := make(chan error, late)
	for range late {
		go func() {
			release, waited, err := home.AdmitWork(t.Context(), dir, 2, "work")
			if err == nil {
				if !waited {
					t.Error("the one that waited was not told so")
				}
				release()
			}
			results <- err
		}()
	}
	for range late - 1 {
		if err := <-results; !errors.Is(err, home.ErrWorkQueued) {
			t.Fatalf("with two at work and one waiting: %v", err)
		}
	}
	admit("other work")()
	finish()
	if err := <-results; err != nil {
		t.Fatalf("the one that waited: %v", err)
	}
	finishOther()
	if left := testbed.Must(os.ReadDir(dir.Work())); len(left) > 0 {
		t.Errorf("files are left: %v", left)
	}
}
