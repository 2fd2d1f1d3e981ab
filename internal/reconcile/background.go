package reconcile

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/worklock"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

// Hooks start syncs however slowly the earlier ones finish. Unbounded, those
// would use up the machine, finish slower still and never catch up. So a detached
// sync waits only while it holds a work lock, or is the one queued for it.

// Background is Sync, but leaves to another process what that one is doing.
func (r *Reconciler) Background(ctx context.Context) error {
	turn := func(round int) (func(), error) {
		if round == 1 {
			return worklock.Queue(ctx, r.Dir, "plan")
		}
		// A later round skips the jobs that have failed, so it cannot stand in for a first.
		return worklock.Queue(ctx, r.Dir, "plan again")
	}
	return errors.Join(r.accounts(ctx, false, turn), r.deliver(ctx, false))
}

// Agent is Background for one agent. It fails with worklock.ErrQueued if
// another sync is about to do the same.
func (r *Reconciler) Agent(ctx context.Context, key state.Key) error {
	release, err := r.queue(ctx, key)
	if err != nil {
		return err
	}
	chosen, err := r.runChosen(ctx, key)
	if release(); chosen == "" {
		return err
	}
	// The chosen server goes first, and may leave work on one that the agent has left.
	accounts, listErr := r.Journal.Accounts(ctx, key)
	for _, c := range accounts {
		if c.Server != chosen {
			err = errors.Join(err, r.runUnlessBusy(ctx, job{key, c.Server}, false))
		}
	}
	return errors.Join(err, listErr, r.deliver(ctx, false))
}

// queue waits for an agent's earlier sync. A change of server, or an ancestor
// that now needs an account, does not wait for it. It writes to no database.
func (r *Reconciler) queue(ctx context.Context, key state.Key) (release func(), err error) {
	cfg, err := config.Load(r.Dir.Config())
	if err != nil {
		return nil, err
	}
	a, _ := r.Store.Get(key) // its faults are reported when it is read again
	orphan := slices.ContainsFunc(lineage.Ancestors(r.Store, &a), func(ancestor state.Agent) bool { return ancestor.Life.NeedsAccount })
	return worklock.Queue(ctx, r.Dir, key.String(), cfg.ServerFor(a.Origin.Dir, a.Origin.Checkout).URL, strconv.FormatBool(orphan))
}

// runChosen does an agent's job on the server that the config gives it, after
// getting its ancestors accounts there. It returns that server, if it is known.
func (r *Reconciler) runChosen(ctx context.Context, key state.Key) (server string, err error) {
	cfg, err := r.Config(ctx)
	if err != nil {
		return "", err
	}
	a, err := r.load(ctx, key)
	if err != nil {
		return "", err
	}
	server = cfg.ServerFor(a.Origin.Dir, a.Origin.Checkout).URL
	for _, ancestor := range lineage.Ancestors(r.Store, &a) {
		if ancestor.Life.NeedsAccount && err == nil {
			err = r.run(ctx, job{ancestor.Key, server}, true)
		}
	}
	return server, errors.Join(err, r.runUnlessBusy(ctx, job{key, server}, a.Life.NeedsAccount))
}
