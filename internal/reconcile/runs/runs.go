// Package runs asks sources about the runs that sessions wait for, and rings
// those sessions' inboxes when a wait ends.
package runs

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/state"
)

// Kind names this kind of work.
const Kind reconcile.Kind = "runs"

// Work follows one home's runs.
type Work struct {
	Dir     home.Dir
	Journal *journal.Journal
	Store   *state.Store

	hinted sync.Map // the runs for which a hint is waiting its turn
}

// Kind implements reconcile.Work.
func (*Work) Kind() reconcile.Kind { return Kind }

// Do implements reconcile.Work. It asks about the runs that are due or, for a
// person, about all. A source that fails is no error here: each wait keeps the reason.
func (w *Work) Do(ctx context.Context, pass reconcile.Pass) (again time.Time, err error) {
	if !pass.Agent.IsZero() {
		return time.Time{}, nil
	}
	waits, err := w.Journal.Waiting(ctx)
	if err != nil || len(waits) == 0 && len(pass.Config.Sources) == 0 {
		return time.Time{}, err
	}
	ringErr := w.ringAgain(ctx)

	// Each source has its own group, so that a slow one holds up no other.
	bySource := map[string][]journal.Wait{}
	for _, wait := range waits {
		bySource[wait.Source] = append(bySource[wait.Source], wait)
	}
	var sources errgroup.Group
	for _, waits := range bySource {
		sources.Go(func() error { return w.askAll(ctx, pass, waits) })
	}
	askErr := sources.Wait()
	if len(waits) > 0 {
		waits, err = w.Journal.Waiting(ctx)
	}
	return nextPass(pass.Config, waits), errors.Join(ringErr, askErr, err)
}

// askAll asks about one source's waits. Of several for one run, only the first
// starts a command: the others find that the run has just been asked about.
func (w *Work) askAll(ctx context.Context, pass reconcile.Pass, waits []journal.Wait) error {
	began := time.Now()
	var group errgroup.Group
	group.SetLimit(maxInFlight)
	for _, wait := range waits {
		group.Go(func() error {
			if pass.Waits() {
				return w.AskNow(ctx, pass.Config, wait.Run, began)
			}
			return w.AskIfDue(ctx, pass.Config, wait)
		})
	}
	return group.Wait()
}

// period returns how often a source is asked. One that has left the config is
// still visited, so that its waits say so and expire.
func period(cfg *config.Config, name string) time.Duration {
	if s, err := cfg.Source(name); err == nil {
		return s.Every
	}
	return time.Minute
}

// dueAt returns when a wait's source is next to be asked. It is asked once more
// as the wait expires, since the machine may have slept through the run's end.
func dueAt(cfg *config.Config, wait journal.Wait, now time.Time) time.Time {
	if wait.AskedAt.After(now) { // the clock has gone back
		return now
	}
	return earlier(wait.AskedAt.Add(period(cfg, wait.Source)), wait.ExpiresAt)
}

// nextPass returns when a timer should next look. Another process may add a wait
// at any time, so that is never later than a source's period.
func nextPass(cfg *config.Config, waits []journal.Wait) time.Time {
	now := time.Now()
	next := now.Add(time.Hour)
	for _, s := range cfg.Sources {
		next = earlier(next, now.Add(s.Every))
	}
	for _, wait := range waits {
		at := dueAt(cfg, wait, now)
		if !at.After(now) { // another process is asking
			at = now.Add(time.Second)
		}
		next = earlier(next, at)
	}
	return next
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// ringAgain rings each running session that has a message which no hook has
// claimed: the process that ended the wait may have been killed before it rang.
func (w *Work) ringAgain(ctx context.Context) error {
	untold, err := w.Journal.Untold(ctx)
	if err != nil {
		return err
	}
	var listeners []string
	for _, wait := range untold {
		if wait.IsUnsent() && !slices.Contains(listeners, wait.Listener) && w.isRunning(wait.Listener) {
			listeners = append(listeners, wait.Listener)
		}
	}
	return w.ring(listeners)
}

func (w *Work) isRunning(session string) bool {
	key, err := state.NewKey(session, "")
	if err != nil {
		return false
	}
	main, err := w.Store.Get(key)
	return err == nil && main.Life.Running()
}

func (w *Work) ring(listeners []string) error {
	var errs []error
	for _, session := range listeners {
		key, err := state.NewKey(session, "")
		if err == nil {
			err = home.RingInbox(w.Dir, key)
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
