//go:build unix

package bridge

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/internal/reconcile/runs"
)

func TestAModelChoosesOnlyASourceAndAPlainID(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"", "-1", "--repo=other", "../1", "a/b", "1 2", "1;id", "$(id)", "{run}", "1\n", "é", ".", strings.Repeat("9", 65)} {
		if run, err := ParseRun(f.cfg, "ci", id); err == nil {
			t.Errorf("%q became %v", id, run)
		}
	}
	if _, err := ParseRun(f.cfg, "other", "1"); err == nil || !strings.Contains(err.Error(), "the sources are ci") {
		t.Errorf("another source gave %v", err)
	}
	if run, err := ParseRun(f.cfg, "ci", "Build_7.2-a"); err != nil || run != ci("Build_7.2-a") {
		t.Errorf("got %v, %v", run, err)
	}
}

func TestRegisteringTwiceIsOneWait(t *testing.T) {
	f := newFixture(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { f.register("1", "s") })
	}
	all.Wait()
	if waits := testbed.Must(f.Journal.Waiting(t.Context())); len(waits) != 1 {
		t.Errorf("got %+v", waits)
	}
}

func TestAWaitKeepsWhyItGoesOn(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	f.finish("1", "neutral")
	if wait := f.wantStatus("1", note.RunWaiting); wait.Unreachable || !strings.Contains(wait.Reason, `"neutral"`) {
		t.Errorf("got %+v", wait)
	}
	token := "ghp_" + "Zq8Lw3Xv7Rt2Ym5Kp9Hd4Fs6Jn1Bc0Ae3Gu7"
	f.finish("1", token)
	if wait := f.wantStatus("1", note.RunWaiting); strings.Contains(wait.Reason, token[:12]) {
		t.Errorf("a token was kept: %+v", wait)
	}
	f.source.Print("1", "success")
	f.sweep()
	if wait := f.wantStatus("1", note.RunWaiting); !wait.Unreachable || !strings.Contains(wait.Reason, "not JSON") {
		t.Errorf("got %+v", wait)
	}
}

func TestARunThatIsStartedAnewIsAwaitedAnew(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	f.finish("1", "failure")
	f.wantWake(stop("s"), "run 1 failed")
	f.register("1", "s")
	f.wantWake(stop("s"), "")

	f.source.Set("1", "in_progress", "")
	f.register("1", "s")
	f.wantStatus("1", note.RunWaiting)
	f.finish("1", "success")
	f.wantWake(stop("s"), "run 1 succeeded")
}

func TestAWaitExpiresAndSaysSo(t *testing.T) {
	f := newFixture(t, `expire = "50ms"`)
	f.register("1", "s")
	testbed.Eventually(t, "the wait to expire", func() bool {
		testbed.Check(f.Reconciler.Sync(t.Context(), reconcile.Pass{By: reconcile.Timer, Only: runs.Kind}))
		return len(testbed.Must(f.Journal.Waiting(t.Context()))) == 0
	})
	f.wantStatus("1", note.RunExpired)
	f.wantWake(stop("s"), "run 1 has expired")
}

func TestACancelledWaitAsksAndWakesNoMore(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	testbed.Must(f.Journal.CancelWaits(t.Context(), ci("1"), ""))
	f.finish("1", "success")
	f.wantStatus("1", note.RunCancelled)
	f.wantQuestions(1)
	f.wantWake(stop("s"), "")
}

func TestTimersAskOnceForTheHome(t *testing.T) {
	f := newFixture(t, `every = "1h"`)
	for i := range 3 {
		testbed.Must(f.Journal.AddWait(t.Context(), ci("1"), note.Actor{Session: fmt.Sprint("s", i)}, time.Hour))
	}
	var all sync.WaitGroup
	for range 6 {
		other := f.open(f.Dir)
		all.Go(func() {
			testbed.Check(other.Reconciler.Sync(t.Context(), reconcile.Pass{By: reconcile.Timer, Only: runs.Kind}))
		})
	}
	all.Wait()
	f.wantQuestions(1)
	f.finish("1", "success")
	f.wantQuestions(2)
	for i := range 3 {
		f.wantWake(stop(fmt.Sprint("s", i)), "run 1 succeeded")
	}
}

func TestAnAgentThatReadsTheResultItselfIsNotWoken(t *testing.T) {
	f := newFixture(t, `every = "50ms"`)
	f.source.Set("1", "success", "")
	if answer := testbed.Must(RegisterOwn(t.Context(), f.Home, f.cfg, ci("1"), session("s"))); !strings.Contains(answer, "run 1 succeeded") {
		t.Errorf("a run that had ended gave %q", answer)
	}
	f.wantWake(stop("s"), "")

	followed := make(chan journal.Wait)
	go func() { followed <- testbed.Must(Follow(t.Context(), f.Home, f.cfg, ci("2"), session("s"), func() {})) }()
	testbed.Eventually(t, "run 2 to be asked about", func() bool { return len(f.source.Asked()) > 1 })
	f.finish("2", "failure")
	f.wantWake(stop("s"), "")
	if wait := <-followed; wait.Status != note.RunFailed {
		t.Errorf("got %+v", wait)
	}
	f.wantWake(stop("s"), "")
}
