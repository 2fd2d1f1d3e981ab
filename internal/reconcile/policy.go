package reconcile

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// PolicyOf returns the policy in force for an account. Deleting cannot be
// undone, so an account that merely falls to a broader table, as when the config
// or a link in dirs goes missing, is deleted no sooner for that.
func PolicyOf(cfg *config.Config, last journal.Policy) config.Server {
	server, covered := cfg.ServerAt(last.Server, last.Dir, last.Checkout)
	if covered && server.Overrules(last.Root) {
		return server
	}
	before := server
	before.Root, before.Teardown, before.Retention = last.Root, last.Teardown, last.Retention
	if !covered || lifetime(before) > lifetime(server) {
		return before
	}
	return server
}

// lifetime is how long a policy leaves a closed account on its server.
func lifetime(policy config.Server) time.Duration {
	switch policy.Teardown {
	case config.Delete:
		return 0
	case config.Keep:
		return math.MaxInt64
	}
	return policy.Retention
}

// overdue reports whether a policy deletes an account that closed at a time.
func overdue(policy config.Server, closed time.Time) bool {
	return policy.Teardown != config.Keep && time.Since(closed) >= lifetime(policy)
}

func (r *Reconciler) expired(a state.Agent, c journal.Account, policy config.Server) bool {
	if !overdue(policy, c.ClosedAt) || !policy.CanDelete() || c.Status != journal.Closed || c.Pinned || c.Held || a.Life.Running() {
		return false
	}
	// A stopped subagent can be resumed for as long as its session runs.
	main, err := r.Store.Get(a.Session)
	return err == nil && !main.Life.Running()
}

// expiring brings closed accounts under the policies now in force. It lists the
// agents with one whose time may be up, and the servers that cannot delete such.
func (r *Reconciler) expiring(ctx context.Context, cfg *config.Config) (agents []state.Key, undeletable []string, err error) {
	policies, err := r.Journal.ClosedPolicies(ctx)
	if err != nil {
		return nil, nil, err
	}
	for was, oldest := range policies {
		policy := PolicyOf(cfg, was)
		p := was.Under(policy)
		if p != was {
			if err := r.Journal.Revise(ctx, was, p); err != nil {
				return nil, nil, err
			}
		}
		if !cfg.Has(p.Server) && !policy.CanDelete() {
			policy = cfg.ServerFor(p.Dir, p.Checkout) // it may be the same server, spelt anew
		}
		if oldest.IsZero() || !overdue(policy, oldest) {
			continue
		}
		if !policy.CanDelete() {
			undeletable = append(undeletable, p.Server)
			continue
		}
		keys, err := r.Journal.ClosedBefore(ctx, p, time.Now().Add(-lifetime(policy)), policy.URL)
		if err != nil {
			return nil, nil, err
		}
		agents = append(agents, keys...)
	}
	return agents, undeletable, nil
}

// warnUndeletable says once for each server that deleting needs a password.
// Only a sync that a person runs calls it, so that the once is seen.
func (r *Reconciler) warnUndeletable(ctx context.Context, cfg *config.Config) error {
	_, servers, err := r.expiring(ctx, cfg)
	for _, server := range slices.Compact(slices.Sorted(slices.Values(servers))) {
		if first, _ := r.Journal.FirstNotice(ctx, "cannot delete on "+server); first {
			r.log.Warn().Msg(server + ": deleting accounts needs admin_password in the config; they are deactivated instead")
		}
	}
	return err
}
