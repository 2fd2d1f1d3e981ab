package hook

import (
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/detach"
	"github.com/byline-dev/byline/internal/home/outage"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

const (
	startWait    = 2 * time.Second
	scrobbleWait = 5 * time.Second
	// recoveryWait is a note's wait for a server that has just failed: enough
	// for one that is back, or whose config has been mended.
	recoveryWait = 400 * time.Millisecond
	// exitMargin keeps the whole hook, and not just its wait, inside those bounds.
	exitMargin = 100 * time.Millisecond
)

// activate records that the actor is running, and has a sync open its account.
// It waits for the sync only if the actor has no DID, and provisions only if wait
// is not zero.
func (h *handler) activate(a *actor, wait time.Duration) error {
	server := h.server(&a.Agent).URL
	// Judged under the lock, since a deletion may take the DID at any time before it.
	lacksDID := func(record *state.Agent) bool { return wait > 0 && record.DID(server) == "" }
	err := h.save(a, func(record *state.Agent) {
		if h.happen(a, record, state.Ran); lacksDID(record) {
			h.happen(a, record, state.Asked)
		}
	})
	if settled := a.Revision == a.onFile.Revision && a.Account.Parent != ""; err == nil && !settled {
		err = h.keepSession(a)
	}
	if err != nil {
		return err
	}
	orphan := wait > 0 && !a.Parent.IsZero() && lineage.ParentDID(h.store, &a.Agent, server) == ""
	if orphan || lacksDID(&a.Agent) {
		h.askAncestors(a, server)
	}
	reopen := a.DID(server) != "" && !a.onFile.Life.Running()
	if !lacksDID(&a.Agent) && !reopen && !orphan {
		return nil
	}
	exited, err := detach.Sync(h.dir, "--agent="+a.Key.String())
	if err != nil || !lacksDID(&a.Agent) {
		return err
	}
	return h.await(a, exited, wait)
}

// askAncestors wants an account for each ancestor that has none on server. If
// that fails, the stamp says that it has no parent.
func (h *handler) askAncestors(a *actor, server string) {
	for _, ancestor := range lineage.Ancestors(h.store, &a.Agent) {
		// One that is over keeps the DID that it had, even if that is deleted.
		if ancestor.DID(server) == "" && (ancestor.Life.Running() || ancestor.Account.Server != server) {
			_, _ = h.store.Update(ancestor.Key, func(record *state.Agent) { h.happen(a, record, state.Asked) })
		}
	}
}

// await watches the actor's file for a DID while the sync runs.
func (h *handler) await(a *actor, exited <-chan int, wait time.Duration) error {
	server := h.server(&a.Agent).URL
	starting, until := wait == startWait, h.began.Add(wait-exitMargin)
	hurry := func() { until = time.Now().Add(min(time.Until(until), recoveryWait)) }
	if failure, ok := outage.Recent(h.dir, server); ok && starting {
		return fmt.Errorf("no account yet: %s", failure.Reason)
	} else if ok && !failure.Slow {
		hurry()
	}
	handedOver := false
	for pause := 2 * time.Millisecond; ; pause = min(pause+time.Millisecond, 25*time.Millisecond) {
		var fault error
		late := false
		select {
		case <-time.After(pause):
		case status := <-exited:
			if handedOver = status == detach.NotNeeded; !handedOver {
				fault = errors.New("`byline sync` failed; run it to see why")
			}
		case <-time.After(time.Until(until)):
			fault, late = fmt.Errorf("%s did not answer within %v", server, wait), true
		}
		if now, err := h.store.Get(a.Key); err == nil && now.DID(h.server(&now).URL) != "" {
			// Another sync may get this account before its parent's.
			if a.Agent = now; fault != nil || now.Parent.IsZero() || lineage.ParentDID(h.store, &now, now.Account.Server) != "" {
				return nil
			}
		}
		if fault == nil && !handedOver {
			continue
		}
		failure, failed := outage.Recent(h.dir, server)
		failed = failed && !failure.Slow
		if fault == nil {
			// The sync that took the work over is not a child, so only this hints
			// that it has failed. The failure may be an earlier sync's.
			if failed && failure.At.After(h.began) {
				hurry()
			}
			continue
		}
		if failed {
			fault = errors.New(failure.Reason)
		} else if late && server != config.Embedded { // a slow embedded server is only a busy machine
			outage.Mark(h.dir, server, outage.Outage{Reason: fault.Error(), Slow: starting})
		}
		return fmt.Errorf("no account yet: %w", fault)
	}
}
