package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

const (
	// longestRest bounds the delay of work that no sign gives away, as after a hook was killed in mid-write.
	longestRest = 10 * time.Minute
	// settleTime is longer than a step of any file system's clock.
	settleTime = 2 * time.Second
	// lateParent is how long a harness may take to say who started a subagent.
	lateParent = time.Minute
)

// syncOnTimer is syncAll for a timer, of which a home has one for each session.
// Once one has found nothing to do, all of them look only at a few signs of
// change, so an idle home's cost does not grow with its agents.
func (w *Work) syncOnTimer(ctx context.Context) error {
	if err := w.journal.Current(ctx); err != nil {
		return err
	}
	unreadable, err := w.intake.Spool(ctx)
	if err != nil {
		return err
	}
	changed := w.store.Changed()
	orders, err := w.journal.Orders(ctx)
	if err != nil {
		return err
	}
	seen := fmt.Sprint(changed.UnixNano(), " ", home.ConfigVersion(w.dir), " ", orders)
	if last, err := w.journal.Rest(ctx); err != nil || holds(last, seen) {
		return errors.Join(unreadable, err)
	}
	cfg, err := w.config(ctx)
	if err != nil {
		return err
	}
	plans, skipped, err := w.due(ctx, cfg)
	switch {
	case err != nil:
		return err
	case len(plans) > 0:
		return w.syncAll(ctx, false, everyServer)
	case skipped != nil || time.Since(changed).Abs() < settleTime:
		return skipped
	}
	return w.beginRest(ctx, cfg, seen)
}

func holds(rest journal.Rest, seen string) bool {
	left := time.Until(rest.Until)
	return rest.Seen == seen && left > 0 && left <= longestRest && !slices.ContainsFunc(rest.Processes, hasDied)
}

func hasDied(p state.Process) bool {
	alive, known := p.Alive()
	return known && !alive
}

// beginRest stores what could make work without changing what was seen: a harness
// that dies, a retention that runs out, or a parent that comes to be known.
func (w *Work) beginRest(ctx context.Context, cfg *config.Config, seen string) error {
	expiring, err := w.findExpiring(ctx, cfg)
	if err != nil {
		return err
	}
	rest := journal.Rest{Seen: seen, Until: time.Now().Add(min(expiring.next, longestRest))}
	for _, key := range w.store.Live() {
		agent, err := w.store.Get(key)
		if err != nil || key.Agent() != "" && agent.Parent.IsZero() && time.Since(agent.Started) < lateParent {
			return err
		}
		for _, owner := range agent.Life.Owners {
			if !slices.Contains(rest.Processes, owner.Process) {
				rest.Processes = append(rest.Processes, owner.Process)
			}
		}
	}
	return w.journal.SetRest(ctx, rest)
}
