package reconcile

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/worklock"
	"github.com/byline-dev/byline/internal/journal"
)

// GiveUp treats the accounts on a server that is gone as deleted, so that it is
// owed nothing, and returns their number. It refuses a server that may be in use.
func (r *Reconciler) GiveUp(ctx context.Context, url string) (int, error) {
	server, err := config.CanonicalURL(url)
	if err != nil {
		return 0, err
	}
	cfg, err := r.Config(ctx)
	if err != nil {
		return 0, err
	}
	accounts, err := r.Journal.AccountsOn(ctx, server)
	switch {
	case err != nil:
		return 0, err
	case len(accounts) == 0:
		return 0, fmt.Errorf("no account is on %s; `byline agents --all --json` names each one's server", server)
	case cfg.Has(server):
		return 0, fmt.Errorf("%s is still in the config: take it out first", server)
	case r.Probe(ctx, config.Server{URL: server}) == nil:
		return 0, fmt.Errorf("%s still answers: run `byline sync` to close its accounts", server)
	}
	for _, c := range accounts {
		if err := r.giveUp(ctx, c); err != nil {
			return 0, err
		}
	}
	return len(accounts), nil
}

func (r *Reconciler) giveUp(ctx context.Context, c journal.Account) error {
	release, err := worklock.Take(ctx, r.Dir, true, c.Agent.String(), c.Server)
	if err != nil {
		return err
	}
	defer release()
	if c.DID == "" {
		return r.Journal.Abandon(ctx, c)
	}
	// It may have been pruned since it was listed, or adopted under another URL.
	now, err := r.Journal.Account(ctx, c.DID)
	if errors.Is(err, journal.ErrNotFound) || err == nil && now.Server != c.Server {
		return nil
	} else if err != nil {
		return err
	}
	now.Status, now.Doing = journal.Deleted, ""
	return r.Journal.Observe(ctx, now)
}
