package state_test

import (
	"path/filepath"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/state"
)

func TestMain(m *testing.M) { testbed.Seeded(m, 500) }

func TestConcurrentUpdatesAreAllKept(t *testing.T) {
	s, key := state.Open(filepath.Join(t.TempDir(), "state")), state.KeyOf("s", "a")
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			testbed.Must(s.Update(key, func(a *state.Agent) { a.Session, a.Task = key.Main(), a.Task+"x" }))
		})
	}
	wg.Wait()
	if got := testbed.Must(s.Get(key)).Task; len(got) != 20 {
		t.Fatalf("got %q", got)
	}
}

func TestSettleKeepsAnAgentThatHasChanged(t *testing.T) {
	s, key := state.Open(filepath.Join(t.TempDir(), "state")), state.KeyOf("s", "a")
	change := func(a *state.Agent) { a.Session, a.Carried, a.Task = key.Main(), true, a.Task+"x" }
	seen, latest := testbed.Must(s.Update(key, change)), testbed.Must(s.Update(key, change))
	if testbed.Check(s.Settle(seen)); len(s.Live()) != 1 {
		t.Fatal("a change was lost")
	}
	if testbed.Check(s.Settle(latest)); len(s.Live()) != 0 {
		t.Fatal("it is still live")
	}
}

func TestEveryFieldSurvivesItsFile(t *testing.T) {
	s, want := state.Open(filepath.Join(t.TempDir(), "state")), testbed.Filled[state.Agent]()
	want.Key, want.Session, want.Parent = state.KeyOf("s", "a"), state.KeyOf("later", ""), state.KeyOf("s", "p")
	want = testbed.Must(s.Update(want.Key, func(a *state.Agent) { *a = want }))
	if got := testbed.Must(s.Get(want.Key)); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestForgettingBesideUpdatesLeavesOneHolderOfTheLock(t *testing.T) {
	s, key := state.Open(filepath.Join(t.TempDir(), "state")), state.KeyOf("s", "a")
	var holders atomic.Int32
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 25 {
				testbed.Must(s.Forget(key))
				testbed.Must(s.Update(key, func(a *state.Agent) {
					if holders.Add(1) > 1 {
						t.Error("two hold the lock")
					}
					time.Sleep(100 * time.Microsecond)
					a.Session = key.Main()
					holders.Add(-1)
				}))
			}
		})
	}
	wg.Wait()
}
