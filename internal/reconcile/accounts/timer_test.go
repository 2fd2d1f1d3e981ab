package accounts_test

import (
	"testing"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/state"
)

func TestOneTimerTakesEachPeriod(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), home.Dir(t.TempDir())
	testbed.Must(home.EnsureKey(dir))
	first := testbed.Must(app.Open(ctx, dir, zerolog.Nop()))
	defer first.Close()
	second := testbed.Must(app.Open(ctx, dir, zerolog.Nop()))
	defer second.Close()
	accountsAfterPass := func(h *app.Home, routine bool) int {
		testbed.Check(h.Reconciler.Sync(ctx, reconcile.Pass{By: reconcile.Timer, Only: reconcile.Accounts, Routine: routine}))
		return len(testbed.Must(h.Journal.AllAccounts(ctx)))
	}

	apply(first, testbed.Must(state.ParseKey("a")), state.Asked)
	if n := accountsAfterPass(first, true); n != 1 {
		t.Errorf("the first timer in a period left %d accounts, want 1", n)
	}
	apply(first, testbed.Must(state.ParseKey("b")), state.Asked)
	if n := accountsAfterPass(second, true); n != 1 {
		t.Errorf("the second timer in a period left %d accounts, want still 1", n)
	}
	if n := accountsAfterPass(second, false); n != 2 {
		t.Errorf("a retry left %d accounts, want 2", n)
	}
	if !testbed.Must(second.Journal.TakePeriod(ctx, string(reconcile.Accounts), 0)) {
		t.Error("a period that is over could not be taken")
	}
}
