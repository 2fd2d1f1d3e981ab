package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/state"
)

// due returns a plan for each job that has a step to take, at a cost that
// follows the agents at work and not those on file. It settles the others.
func (r *Reconciler) due(ctx context.Context, cfg *config.Config) (plans []plan, skipped, err error) {
	agents, skipped, err := r.look(ctx)
	if err != nil {
		return nil, nil, err
	}
	expiring, _, err := r.expiring(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	keys, err := r.Journal.Unsettled(ctx)
	if err != nil {
		return nil, nil, err
	}
	live := map[state.Key]bool{}
	for _, a := range agents {
		live[a.Key] = true
	}
	others, fault, err := r.loadAll(ctx, slices.DeleteFunc(append(keys, expiring...), func(k state.Key) bool { return live[k] }), true)
	if err != nil {
		return nil, nil, err
	}
	skipped = errors.Join(skipped, fault)
	for _, a := range append(agents, others...) {
		own, err := r.plans(ctx, cfg, a)
		if err != nil {
			return nil, nil, err
		}
		own = slices.DeleteFunc(own, func(p plan) bool { return p.step == idle })
		if plans = append(plans, own...); len(own) == 0 && live[a.Key] {
			skipped = errors.Join(skipped, r.Store.Settle(a))
		}
	}
	return plans, skipped, nil
}

// Owed says what work servers are still owed, a line for each kind, and does none.
func (r *Reconciler) Owed(ctx context.Context) ([]string, error) {
	cfg, err := r.Config(ctx)
	if err != nil {
		return nil, err
	}
	plans, skipped, err := r.due(ctx, cfg)
	counts := map[string]int{}
	for _, p := range plans {
		counts[fmt.Sprintf("%s: still to %s", p.server, p.step)]++
	}
	var lines []string
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, fmt.Sprintf("%s (agents: %d)", what, counts[what]))
	}
	return lines, errors.Join(err, skipped)
}
