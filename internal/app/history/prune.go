package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// Pruning is what pruning before a time would remove.
type Pruning struct {
	Notes, Answers int
	Edits, Checks  int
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
	if p.Edits, p.Checks, err = h.Journal.PrunableCode(ctx, before); err != nil {
		return nil, err
	}
	spent, err := h.Journal.PrunableAgents(ctx, before)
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
			going[key] = true
			p.Agents = append(p.Agents, key)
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
	if err := h.Journal.PruneCode(ctx, p.before); err != nil {
		return err
	}
	for keys := range slices.Chunk(p.Agents, forgetBatch) {
		if err := forget(ctx, h, keys); err != nil {
			return err
		}
	}
	disk.SweepTemp(filepath.Dir(h.Dir.Archive("")))
	disk.SweepTemp(filepath.Join(h.Dir.State(), "sessions"))
	return h.Journal.Compact(ctx)
}

// forgetBatch is how many agents lose their state files before the journal forgets them.
const forgetBatch = 200

func forget(ctx context.Context, h *app.Home, keys []state.Key) error {
	accounts := map[state.Key][]journal.Account{}
	var offFile []state.Key
	for _, key := range keys {
		var err error
		if accounts[key], err = h.Journal.Accounts(ctx, key); err != nil {
			return err
		}
		// If this stops halfway, the journal's copy rebuilds the state file.
		forgot, err := h.Store.Forget(key)
		if err != nil {
			return err
		}
		if forgot {
			offFile = append(offFile, key)
		}
	}
	forgotten, err := h.Journal.Forget(ctx, offFile)
	if err != nil {
		return err
	}
	var embeddedDIDs []string
	for _, key := range forgotten {
		for _, account := range accounts[key] {
			err = errors.Join(err, os.RemoveAll(h.Dir.Archive(account.DID)))
			if account.Realm == config.Embedded && account.Status == journal.Deleted {
				embeddedDIDs = append(embeddedDIDs, string(account.DID))
			}
		}
	}
	if err != nil || len(embeddedDIDs) == 0 {
		return err
	}
	embedded, err := h.Servers.Embedded(ctx)
	if err != nil {
		return err
	}
	return embedded.Forget(ctx, embeddedDIDs...)
}
