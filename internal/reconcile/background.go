package reconcile

import (
	"context"
	"errors"

	"github.com/byline-dev/byline/internal/config"
	"github.com/byline-dev/byline/internal/worklock"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

// Hooks start syncs however slowly the earlier ones finish. Unbounded, those
// would use up the machine, finish slower still and never catch up. So each
// queues before its first write, and fails with worklock.ErrQueued if it is not needed.
const (
	agentPlaces = 1
	homePlaces  = 4 // so that a sync at a stalled server does not hold up the next
)

// Background is Sync, but leaves to another process what that one is doing.
func (r *Reconciler) Background(ctx context.Context) error {
	release, err := worklock.Queue(ctx, r.Dir, homePlaces, "home")
	if err != nil {
		return err
	}
	err = r.accounts(ctx, false)
	release()
	return errors.Join(err, r.deliver(ctx, false))
}

// Agent is Background for one agent.
func (r *Reconciler) Agent(ctx context.Context, key state.Key) error {
	cfg, err := config.Load(r.Dir.Config())
	if err != nil {
		return err
	}
	onFile, _ := r.Store.Get(key) // its faults are reported when it is read again
	release, err := worklock.Queue(ctx, r.Dir, agentPlaces, key.String(), cfg.ServerFor(onFile.Origin.Dir, onFile.Origin.Checkout).URL)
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
