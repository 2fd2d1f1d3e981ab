package accounts

import (
	"context"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// expired reports whether an account is to be deleted now.
func (w *Work) expired(agent state.Agent, account journal.Account, policy config.Server) bool {
	if account.Status != journal.Closed || !policy.Overdue(account.ClosedAt) || !policy.CanDelete() {
		return false
	}
	if account.Pinned || account.Held || agent.Life.Running() {
		return false
	}
	// A stopped subagent can be resumed for as long as its session runs.
	main, err := w.store.Get(agent.Session)
	return err == nil && !main.Life.Running()
}

// expiry is how closed accounts stand against their retention.
type expiry struct {
	agents      []state.Key // those with an account whose time may be up
	undeletable []string    // the servers that hold such an account, and cannot delete it
}

// findExpiring brings closed accounts under the policies now in force, and finds
// those whose time is up.
func (w *Work) findExpiring(ctx context.Context, cfg *config.Config) (found expiry, err error) {
	oldestUnder, err := w.journal.ClosedPolicies(ctx)
	if err != nil {
		return found, err
	}
	for was, oldest := range oldestUnder {
		table := was.InForce(cfg)
		policy := was.Under(table)
		if policy != was {
			if err := w.journal.Revise(ctx, was, policy); err != nil {
				return found, err
			}
		}
		if !cfg.Has(policy.Server) && !table.CanDelete() {
			table = cfg.ServerFor(policy.Dir, policy.Checkout) // it may be the same server, under a new URL
		}
		if oldest.IsZero() || table.Teardown == config.Keep {
			continue
		}
		if !table.Overdue(oldest) {
			continue
		}
		if !table.CanDelete() {
			found.undeletable = append(found.undeletable, policy.Server)
			continue
		}
		keys, err := w.journal.ClosedBefore(ctx, policy, time.Now().Add(-table.Lifetime()), table.URL)
		if err != nil {
			return found, err
		}
		found.agents = append(found.agents, keys...)
	}
	return found, nil
}

// warnUndeletable says once for each server that deleting needs a password.
// Only a sync that a person runs calls it, so that a person sees the one warning.
func (w *Work) warnUndeletable(ctx context.Context, cfg *config.Config) error {
	found, err := w.findExpiring(ctx, cfg)
	slices.Sort(found.undeletable)
	for _, server := range slices.Compact(found.undeletable) {
		if first, _ := w.journal.FirstNotice(ctx, "cannot delete on "+server); first {
			w.log.Warn().Msg(server + ": deleting accounts needs admin_password in the config; they are deactivated instead")
		}
	}
	return err
}
