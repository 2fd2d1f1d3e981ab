//go:build unix

package bridge

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/state"
)

func stop(id string) harness.Event {
	return harness.Event{Kind: harness.Stop, Key: session(id), PID: os.Getpid()}
}

func resume(id string) harness.Event {
	return harness.Event{Kind: harness.Start, Resumed: true, Key: session(id), PID: os.Getpid()}
}

// wantWake requires one message that holds text or, if that is empty, no wake.
func (f *fixture) wantWake(e harness.Event, text string) string {
	f.t.Helper()
	var messages strings.Builder
	woken := testbed.Must(Wake(f.t.Context(), f.Home, &e, &messages))
	if got := messages.String(); woken != (text != "") || !strings.Contains(got, text) || strings.Count(got, "\n") > 1 {
		f.t.Fatalf("woken: %v, with %q; want %q", woken, got, text)
	}
	return messages.String()
}

// otherHarness starts a process to stand for a harness.
func otherHarness(t *testing.T) (pid int, kill func()) {
	cmd := exec.Command("sleep", "600")
	testbed.Check(cmd.Start())
	kill = sync.OnceFunc(func() {
		testbed.Check(cmd.Process.Kill())
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	return cmd.Process.Pid, kill
}

func TestRacingHooksWakeOnce(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	f.wantWake(stop("s"), "")
	f.finish("1", "success")
	f.wantWake(stop("another"), "")
	wakes := make(chan bool, 8)
	var all sync.WaitGroup
	for range cap(wakes) {
		other := f.open(f.Dir)
		all.Go(func() {
			if testbed.Must(Wake(t.Context(), other, new(stop("s")), io.Discard)) {
				wakes <- true
			}
		})
	}
	all.Wait()
	if len(wakes) != 1 {
		t.Errorf("%d hooks woke the session", len(wakes))
	}
}

func TestResumeRepeatsOnlyWhatADeadHarnessNeverShowed(t *testing.T) {
	f := newFixture(t)
	pid, kill := otherHarness(t)
	event := stop("s")
	event.PID = pid
	f.register("1", "s")
	f.finish("1", "success")
	shown := f.wantWake(event, "run 1 succeeded")
	f.register("12", "s")
	f.finish("12", "success")
	f.wantWake(event, "run 12 succeeded")
	event.Kind, event.Prompt = harness.Prompt, "<system-reminder>\nbyline: "+shown
	f.wantWake(event, "")

	f.wantWake(resume("s"), "") // the first harness may yet show it
	kill()
	f.wantWake(resume("s"), "run 12 succeeded")
	f.wantWake(resume("s"), "")
}

func TestAHookThatCannotHandOverLeavesTheMessage(t *testing.T) {
	f := newFixture(t)
	f.register("1", "s")
	f.finish("1", "success")
	reader, closed := io.Pipe()
	reader.Close()
	if woken, err := Wake(t.Context(), f.Home, new(stop("s")), closed); woken || err == nil {
		t.Errorf("got %v, %v", woken, err)
	}
	f.wantWake(stop("s"), "run 1 succeeded")
}

func (f *fixture) start(id string, pid int) {
	testbed.Must(f.Store.Update(session(id), func(a *state.Agent) {
		a.Session, a.Process = a.Key, process.Of(pid)
		a.Life = a.Life.Next(state.Event{Kind: state.Ran, Process: a.Process})
	}))
}

func TestClearTakesOverOnlyItsOwnProcesssWaits(t *testing.T) {
	f := newFixture(t)
	pid, _ := otherHarness(t)
	f.start("old", os.Getpid())
	f.start("elsewhere", pid)
	f.register("1", "old")
	f.register("2", "elsewhere")
	f.wantWake(harness.Event{Kind: harness.Start, Cleared: true, Key: session("new"), PID: os.Getpid()}, "")
	f.finish("1", "success")
	f.finish("2", "success")
	f.wantWake(stop("new"), "run 1 succeeded")
	f.wantWake(resume("old"), "")
	f.wantWake(stop("elsewhere"), "run 2 succeeded")
}

func TestARingThatWasMissedIsRungAgain(t *testing.T) {
	f := newFixture(t)
	f.start("s", os.Getpid())
	folder := testbed.Must(home.CreateInbox(f.Dir, session("s")))
	wantRing := func(want bool) {
		t.Helper()
		if rung := os.Remove(filepath.Join(folder, "bell")) == nil; rung != want {
			t.Fatalf("rung: %v", rung)
		}
	}
	f.register("1", "s")
	wantRing(false)
	f.finish("1", "success")
	wantRing(true)
	f.sweep()
	wantRing(true)
	f.wantWake(stop("s"), "run 1 succeeded")
	f.sweep()
	wantRing(false)
}
