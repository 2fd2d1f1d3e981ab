package accounts

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
)

// GiveUp treats the accounts on a server that is gone as deleted, so that it is
// owed nothing, and returns their number. It refuses a server that may be in use.
func (w *Work) GiveUp(ctx context.Context, cfg *config.Config, url string) (int, error) {
	server, err := config.CanonicalURL(url)
	if err != nil {
		return 0, err
	}
	accounts, err := w.journal.AccountsOn(ctx, server)
	switch {
	case err != nil:
		return 0, err
	case len(accounts) == 0:
		return 0, fmt.Errorf("no account is on %s; `byline agents --all --json` names each one's server", server)
	case cfg.Has(server):
		return 0, fmt.Errorf("%s is still in the config: take it out first", server)
	}
	if err := w.servers.Probe(ctx, server); err == nil {
		return 0, fmt.Errorf("%s still answers: run `byline sync` to close its accounts", server)
	}
	for _, account := range accounts {
		if err := w.GiveUpAccount(ctx, account); err != nil {
			return 0, err
		}
	}
	return len(accounts), nil
}

// GiveUpAccount treats an account that its server has lost as deleted.
func (w *Work) GiveUpAccount(ctx context.Context, listed journal.Account) error {
	release, err := home.LockWork(ctx, w.dir, true, listed.Agent.String(), listed.Server)
	if err != nil {
		return err
	}
	defer release()
	if listed.DID == "" {
		return w.journal.DropPendingAccount(ctx, listed)
	}
	// It may have been pruned since it was listed, or found under another URL.
	account, err := w.journal.Account(ctx, listed.DID)
	if errors.Is(err, journal.ErrNotFound) || err == nil && account.Server != listed.Server {
		return nil
	} else if err != nil {
		return err
	}
	account.Status = journal.Deleted
	account.Doing = ""
	return w.journal.UpdateAccount(ctx, account)
}
