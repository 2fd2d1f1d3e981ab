package hook

import (
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/config"
	"github.com/byline-dev/byline/internal/detach"
	"github.com/byline-dev/byline/internal/outage"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

const (
	startWait    = 2 * time.Second
	scrobbleWait = 5 * time.Second
	// exitMargin keeps the whole hook, and not just its wait, inside those bounds.
	exitMargin = 100 * time.Millisecond
)

// run records that the actor is running, and has a sync open its account. It
// waits for the sync only if the actor has no DID, and provisions only if wait
// is not zero.
func (h *handler) run(a *actor, wait time.Duration) error {
	server := h.server(&a.Agent).URL
	ask := a.DID(server) == "" && wait > 0
	kinds := []state.Kind{state.Ran}
	if ask {
		kinds = append(kinds, state.Asked)
	}
	if err := errors.Join(h.keepSession(a), h.save(a, kinds...)); err != nil {
		return err
	}
	if !ask && a.DID(server) == "" && wait > 0 {
		return h.run(a, wait) // a deletion began between the read and the write
	}
	askedAncestor := false
	if wait > 0 && !a.Parent.IsZero() && lineage.ParentDID(h.store, &a.Agent, server) == "" {
		askedAncestor = h.askAncestors(a, server)
	}
	reopen := a.DID(server) != "" && !a.onFile.Life.Running()
	if !ask && !reopen && !askedAncestor {
		return nil
	}
	exited, err := detach.Sync(h.dir, "--agent="+a.Key.String())
	if err != nil || !ask {
		return err
	}
	return h.await(a, exited, wait)
}

// askAncestors wants an account for each ancestor that has none on server, and
// reports whether that is news.
func (h *handler) askAncestors(a *actor, server string) (asked bool) {
	for _, ancestor := range lineage.Ancestors(h.store, &a.Agent) {
		if ancestor.DID(server) != "" || ancestor.Life.NeedsAccount {
			continue
		}
		if _, err := h.store.Update(ancestor.Key, func(record *state.Agent) {
			record.Life = record.Life.Next(state.Event{Kind: state.Asked})
		}); err == nil {
			asked = true
		}
	}
	return asked
}

// await watches the actor's file for a DID while the sync runs.
func (h *handler) await(a *actor, exited <-chan error, wait time.Duration) error {
	server := h.server(&a.Agent).URL
	if failure, ok := outage.Recent(h.dir, server); ok && (!failure.Slow || wait == startWait) {
		return fmt.Errorf("no account yet: %s", failure.Reason)
	}
	deadline := time.After(wait - exitMargin - time.Since(h.began))
	for pause := 2 * time.Millisecond; ; pause = min(pause+time.Millisecond, 25*time.Millisecond) {
		var fault error
		late := false
		select {
		case <-time.After(pause):
		case <-exited:
			fault = errors.New("`byline sync` failed; run it to see why")
		case <-deadline:
			fault, late = fmt.Errorf("%s did not answer within %v", server, wait), true
		}
		if now, err := h.store.Get(a.Key); err == nil && now.DID(h.server(&now).URL) != "" {
			a.Agent = now
			return nil
		}
		if fault == nil {
			continue
		}
		if failure, ok := outage.Recent(h.dir, server); ok && !failure.Slow {
			fault = errors.New(failure.Reason)
		} else if late && server != config.Embedded { // a slow embedded server is only a busy machine
			outage.Mark(h.dir, server, outage.Outage{Reason: fault.Error(), Slow: wait == startWait})
		}
		return fmt.Errorf("no account yet: %w", fault)
	}
}
