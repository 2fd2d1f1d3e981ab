package accounts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/state"
)

func TestARestingTimerReadsNoAgentAndMissesNoWork(t *testing.T) {
	running, ended := testbed.Must(state.ParseKey("running")), testbed.Must(state.ParseKey("ended"))
	for name, c := range map[string]struct {
		change func(h *app.Home, harness *exec.Cmd)
		want   string // the two accounts' statuses
	}{
		"nothing that shows": {func(h *app.Home, _ *exec.Cmd) {
			// A timer that read the agents would fail on this one.
			testbed.Check(os.WriteFile(filepath.Join(h.Dir.State(), "sessions", "running.json"), []byte(`{"v":99}`), 0o600))
		}, "open closed"},
		"an agent stops": {func(h *app.Home, _ *exec.Cmd) { apply(h, running, state.Stopped) }, "closed closed"},
		"a harness dies": {func(_ *app.Home, harness *exec.Cmd) {
			testbed.Check(harness.Process.Kill())
			_ = harness.Wait()
		}, "closed closed"},
		"the config changes": {func(h *app.Home, _ *exec.Cmd) {
			testbed.Check(os.WriteFile(h.Dir.Config(), []byte("[[server]]\nurl = 'embedded'\nteardown = 'delete'"), 0o600))
		}, "open deleted"},
		"a note comes": {func(h *app.Home, _ *exec.Cmd) {
			testbed.Must(h.Journal.AddNote(t.Context(), &stamp.Stamp{Agent: "ended", Text: "hi"}, note.CodeState{}, false))
		}, "open closed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, dir := t.Context(), home.Dir(t.TempDir())
			harness := exec.CommandContext(ctx, "sleep", "600")
			testbed.Check(harness.Start())
			testbed.Must(home.EnsureKey(dir))
			h := testbed.Must(app.Open(ctx, dir, zerolog.Nop()))
			defer h.Close()
			apply(h, running, state.Asked)
			apply(h, ended, state.Asked)
			testbed.Must(h.Store.Update(running, func(a *state.Agent) {
				a.Life = a.Life.Next(state.Event{Kind: state.Ran, Process: process.Of(harness.Process.Pid), Time: time.Now()})
			}))
			testbed.Check(h.Sync(ctx))
			tick := func() {
				testbed.Check(h.Reconciler.Sync(ctx, reconcile.Pass{By: reconcile.Timer, Only: reconcile.Accounts}))
			}
			testbed.Check(os.Chtimes(filepath.Join(dir.State(), "live"), time.Time{}, time.Now().Add(-time.Minute)))
			tick()
			if testbed.Must(h.Journal.Rest(ctx)).Until.IsZero() {
				t.Fatal("it is not resting")
			}

			c.change(h, harness)
			tick()
			agents := testbed.Must(h.Journal.Agents(ctx, journal.Filter{}, true))
			if got := string(agents[0].Status + " " + agents[1].Status); got != c.want || testbed.Must(h.Journal.Count(ctx, journal.Queued)) > 0 {
				t.Errorf("the accounts are %s, want %s and no queued note", got, c.want)
			}
		})
	}
}
