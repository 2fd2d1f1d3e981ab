package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
)

// sweepEvery spaces out the sweeps of all timers together, whose cost grows with the home.
const sweepEvery = 10 * time.Minute

// Upkeep removes what has outlived its use, so that nothing in a home grows
// without bound except history.
type Upkeep struct {
	Dir     home.Dir
	Journal *journal.Journal
	Servers *Servers
}

// Kind implements Work.
func (*Upkeep) Kind() Kind { return "upkeep" }

// Do implements Work.
func (w *Upkeep) Do(ctx context.Context, pass Pass) (time.Time, error) {
	if !pass.Agent.IsZero() {
		return time.Time{}, nil
	}
	if pass.OnTimer() {
		if due, err := w.Journal.TakePeriod(ctx, string(w.Kind()), sweepEvery); !due {
			return time.Time{}, err
		}
	}
	release, err := home.LockWork(ctx, w.Dir, pass.Waits(), "upkeep")
	if errors.Is(err, home.ErrWorkBusy) && !pass.Waits() {
		return time.Time{}, nil
	} else if err != nil {
		return time.Time{}, err
	}
	defer release()
	return time.Time{}, w.sweep(ctx)
}

func (w *Upkeep) sweep(ctx context.Context) error {
	home.SweepSpool(w.Dir)
	home.SweepMemos(w.Dir, time.Now())
	home.SweepWorkLocks(w.Dir)
	home.SweepInboxes(w.Dir)
	home.SweepOutages(w.Dir)
	ledgerErr := ledger.Open(w.Dir).Sweep(time.Now())
	endpointsErr := w.Journal.SweepEndpoints(ctx)
	waitsErr := w.Journal.SweepWaits(ctx)
	return errors.Join(ledgerErr, endpointsErr, waitsErr, w.sweepEmbedded(ctx))
}

// sweepEmbedded does not create the embedded server in a home that has none.
func (w *Upkeep) sweepEmbedded(ctx context.Context) error {
	if !w.Servers.HasEmbedded() {
		return nil
	}
	embedded, err := w.Servers.Embedded(ctx)
	if err != nil {
		return err
	}
	return embedded.Sweep(ctx)
}
