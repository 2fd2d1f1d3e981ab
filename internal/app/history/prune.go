package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// Pruning is what pruning before a time would remove.
type Pruning struct {
	Notes, Answers int
	Agents         []state.Key // removed whole, with their archives; children first
	// Awaiting counts agents that are kept until their account is deleted.
	Awaiting int

	before time.Time
}

// PlanPruning changes nothing.
func PlanPruning(ctx context.Context, h *app.Home, before time.Time) (*Pruning, error) {
	cfg, err := h.Config(ctx)
	if err != nil {
		return nil, err
	}
	p := &Pruning{before: before}
	if p.Notes, p.Answers, err = h.Journal.Prunable(ctx, before); err != nil {
		return nil, err
	}
	spent, err := h.Journal.Spent(ctx, before)
	if err != nil {
		return nil, err
	}
	going := map[state.Key]bool{}
	for _, key := range spent {
		accounts, err := h.Journal.Accounts(ctx, key)
		if err != nil {
			return nil, err
		}
		children, err := h.Journal.Children(ctx, key)
		if err != nil {
			return nil, err
		}
		switch {
		case slices.ContainsFunc(accounts, func(c journal.Account) bool { return mustRemember(cfg, c) }):
			p.Awaiting++
		case !slices.ContainsFunc(children, func(child state.Key) bool { return !going[child] }):
			going[key], p.Agents = true, append(p.Agents, key)
		}
	}
	return p, nil
}

// mustRemember reports whether forgetting an account would strand it: it is in
// the home's own server, or byline is to delete it.
func mustRemember(cfg *config.Config, c journal.Account) bool {
	policy := c.Policy.InForce(cfg)
	deletes := policy.Teardown == config.Delete || policy.Teardown == config.Deactivate && policy.CanDelete()
	return c.Status == journal.Closed && (deletes || c.Server == config.Embedded)
}

// Apply prunes. What has been resumed or pinned since the plan is left alone.
func (p *Pruning) Apply(ctx context.Context, h *app.Home) error {
	if err := h.Journal.PruneEntries(ctx, p.before); err != nil {
		return err
	}
	for _, key := range p.Agents {
		if err := forget(ctx, h, key); err != nil {
			return err
		}
	}
	atomicfile.Sweep(filepath.Dir(h.Dir.Archive("")))
	atomicfile.Sweep(filepath.Join(h.Dir.State(), "sessions"))
	return h.Journal.Compact(ctx)
}

func forget(ctx context.Context, h *app.Home, key state.Key) error {
	accounts, err := h.Journal.Accounts(ctx, key)
	if err != nil {
		return err
	}
	// If this stops halfway, the journal's copy rebuilds the state file.
	if forgot, err := h.Store.Forget(key); !forgot {
		return err
	}
	if forgot, err := h.Journal.Forget(ctx, key); !forgot {
		return err
	}
	for _, c := range accounts {
		err = errors.Join(err, os.RemoveAll(h.Dir.Archive(c.DID)))
		if c.Realm == config.Embedded && c.Status == journal.Deleted {
			embedded, openErr := h.Servers.Embedded(ctx)
			if openErr != nil {
				return openErr
			}
			err = errors.Join(err, embedded.Forget(ctx, string(c.DID)))
		}
	}
	return err
}
