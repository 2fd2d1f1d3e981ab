package accounts

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/state"
)

// due returns a plan for each job that has a step to take. Its cost follows the
// agents at work and not those on file, because it takes those that need nothing
// off the live list. A file that cannot be read is reported in skipped.
func (w *Work) due(ctx context.Context, cfg *config.Config) (plans []plan, skipped, err error) {
	live, skippedLive, err := w.intake.All(ctx)
	if err != nil {
		return nil, nil, err
	}
	expiring, err := w.findExpiring(ctx, cfg)
	if err != nil {
		return nil, nil, err
	}
	unsettled, err := w.journal.Unsettled(ctx)
	if err != nil {
		return nil, nil, err
	}
	isLive := map[state.Key]bool{}
	for _, agent := range live {
		isLive[agent.Key] = true
	}
	otherKeys := slices.DeleteFunc(append(unsettled, expiring.agents...), func(key state.Key) bool { return isLive[key] })
	others, skippedOthers, err := w.intake.Agents(ctx, otherKeys)
	if err != nil {
		return nil, nil, err
	}
	skipped = errors.Join(skippedLive, skippedOthers)
	for _, agent := range append(live, others...) {
		own, err := w.plans(ctx, cfg, agent)
		if err != nil {
			return nil, nil, err
		}
		own = slices.DeleteFunc(own, func(p plan) bool { return p.step == idle })
		plans = append(plans, own...)
		if len(own) == 0 && isLive[agent.Key] {
			skipped = errors.Join(skipped, w.store.Settle(agent))
		}
	}
	return plans, skipped, nil
}

// Owed says what servers are still owed, a line for each kind of step. It does none of it.
func (w *Work) Owed(ctx context.Context, cfg *config.Config) ([]string, error) {
	plans, skipped, err := w.due(ctx, cfg)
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
