//go:build unix

package bridge

import (
	"testing"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/internal/reconcile/runs"
	"github.com/byline-dev/byline/state"
)

// fixture is a home with one source. No timer runs in it.
type fixture struct {
	*app.Home
	t      testing.TB
	source testbed.Source
	cfg    *config.Config
}

func newFixture(t testing.TB, sourceLines ...string) *fixture {
	dir := home.Dir(t.TempDir())
	f := &fixture{t: t, source: testbed.NewSource(t.TempDir())}
	testbed.Check(disk.Write(dir.Config(), []byte(f.source.Table(sourceLines...))))
	f.Home = f.open(dir)
	f.cfg = testbed.Must(f.Config(t.Context()))
	return f
}

// open opens the home, as another process would.
func (f *fixture) open(dir home.Dir) *app.Home {
	h := testbed.Must(app.Open(f.t.Context(), dir, zerolog.Nop()))
	f.t.Cleanup(func() { h.Close() })
	return h
}

func ci(id note.RunID) journal.Run { return journal.Run{Source: "ci", ID: id} }

func session(id string) state.Key { return testbed.Must(state.NewKey(id, "")) }

func (f *fixture) register(id note.RunID, sessionID string) journal.Wait {
	return testbed.Must(Register(f.t.Context(), f.Home, f.cfg, ci(id), session(sessionID)))
}

func (f *fixture) sweep() {
	testbed.Check(f.Reconciler.Sync(f.t.Context(), reconcile.Pass{By: reconcile.Person, Only: runs.Kind}))
}

// finish has the source report a state, and byline ask.
func (f *fixture) finish(id, state string) {
	f.source.Set(id, state, "")
	f.sweep()
}

func (f *fixture) wantStatus(id note.RunID, want note.RunStatus) journal.Wait {
	f.t.Helper()
	wait := testbed.Must(f.Journal.FindWait(f.t.Context(), ci(id), ""))
	if wait.Status != want {
		f.t.Fatalf("got %+v, want the status %s", wait, want)
	}
	return wait
}

func (f *fixture) wantQuestions(want int) {
	f.t.Helper()
	if asked := f.source.Asked(); len(asked) != want {
		f.t.Fatalf("the source was asked about %q, want %d questions", asked, want)
	}
}
