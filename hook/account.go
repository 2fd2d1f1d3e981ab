package hook

import (
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

// How long an event may wait for an agent's account.
const (
	noAccount = 0 // do not ask for one yet
	startWait = 2 * time.Second
	callWait  = 5 * time.Second
	// exitMargin keeps the whole hook, and not just its wait, inside those bounds.
	exitMargin = 100 * time.Millisecond
)

// activate records that the agent is running, and starts a sync if its account,
// or an ancestor's, must be made or reopened. It waits only if the agent has no DID.
func (h *handler) activate(a *agent, wait time.Duration) error {
	server := h.server(&a.Agent).URL
	needsDID := func(record *state.Agent) bool { return wait != noAccount && record.DID(server) == "" }
	err := h.save(a, func(record *state.Agent) {
		h.apply(a, record, state.Ran)
		// This is decided under the lock, since a deletion may take the DID at any time before it.
		if needsDID(record) {
			h.apply(a, record, state.Asked)
		}
	})
	unchanged := a.Revision == a.onFile.Revision && a.Account.Parent != ""
	if err == nil && !unchanged {
		err = h.keepSessionAlive(a)
	}
	if err != nil {
		return err
	}
	parentNeedsDID := wait != noAccount && !a.Parent.IsZero() && lineage.ParentDID(h.store, &a.Agent, server) == ""
	if parentNeedsDID || needsDID(&a.Agent) {
		h.askForAncestors(a, server)
	}
	mustReopen := a.DID(server) != "" && !a.onFile.Life.Running()
	if !needsDID(&a.Agent) && !mustReopen && !parentNeedsDID {
		return nil
	}
	syncExit, err := home.StartSync(h.dir, "--agent="+a.Key.String())
	if err != nil || !needsDID(&a.Agent) {
		return err
	}
	return h.awaitDID(a, syncExit, wait)
}

// askForAncestors asks for an account for each ancestor that has none on server.
// If that fails, the stamp says that it has no parent.
func (h *handler) askForAncestors(a *agent, server string) {
	for _, ancestor := range lineage.Ancestors(h.store, &a.Agent) {
		if ancestor.LacksAccount(server) {
			_, _ = h.store.Update(ancestor.Key, func(record *state.Agent) { h.apply(a, record, state.Asked) })
		}
	}
}

// awaitDID watches the agent's file for a DID while a sync runs. It does not wait
// for a failing server, since a note can be posted without a DID.
func (h *handler) awaitDID(a *agent, syncExit <-chan int, wait time.Duration) error {
	server := h.server(&a.Agent).URL
	atStart := wait == startWait
	deadline := h.began.Add(wait - exitMargin)
	syncEnded := false
	for pause := 2 * time.Millisecond; !h.reloadIfHasDID(a); pause = min(pause+time.Millisecond, 25*time.Millisecond) {
		why := h.serverFailure(server, atStart)
		switch {
		case why != nil:
		case syncEnded:
			why = errors.New("`byline sync` failed; run it to see why")
		case time.Now().After(deadline):
			why = fmt.Errorf("%s did not answer within %v", server, wait)
			if server != config.Embedded { // a slow embedded server is only a busy machine
				home.MarkOutage(h.dir, server, home.Outage{Reason: why.Error(), Slow: atStart})
			}
		}
		if why != nil {
			return fmt.Errorf("no account yet: %w", why)
		}
		select {
		case <-time.After(pause):
		case status := <-syncExit:
			syncEnded = status != home.SyncNotNeeded
		}
	}
	return nil
}

// serverFailure returns what is on file against waiting for an account on a server.
func (h *handler) serverFailure(server string, atStart bool) error {
	if failure, failed := home.RecentOutage(h.dir, server); failed && (atStart || !failure.Slow) {
		return errors.New(failure.Reason)
	}
	return home.StandingRefusal(h.dir, server, home.RequestNewAccounts)
}

// reloadIfHasDID reports whether the agent's file now has a DID, and if so updates a from it.
func (h *handler) reloadIfHasDID(a *agent) bool {
	now, err := h.store.Get(a.Key)
	if err != nil || now.DID(h.server(&now).URL) == "" {
		return false
	}
	a.Agent = now
	return true
}
