package hook

import (
	"errors"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/state"
)

// startAgent records a session or a subagent, and gets it an account.
func startAgent(h *handler) error {
	if err := h.createHome(); err != nil {
		return err
	}
	a, err := h.agent()
	switch {
	case err != nil:
		return err
	case h.badConfig() != nil:
		// No server can be chosen, but where the agent began must not be lost.
		h.addError(h.keepSessionAlive(a))
		return h.saveEvent(a, state.Ran)
	case h.server(&a.Agent).Lazy:
		return h.activate(a, noAccount)
	}
	return h.activate(a, startWait)
}

// startIfNew stands in for the start of a subagent whose harness reports none.
func startIfNew(h *handler) error {
	if h.event.Unidentified != nil {
		h.log.Warn().Err(h.event.Unidentified).Msg("crediting no agent with an event")
	}
	if !h.event.MayBeNew {
		return nil
	}
	a, err := h.agent()
	if err != nil || a.isKnown() {
		return err
	}
	return startAgent(h)
}

// stopAgent records that a subagent is over, or that a session is still alive.
func stopAgent(h *handler) error {
	a, err := h.agent()
	if err != nil || a.isInternal() {
		return err
	}
	h.addError(h.createHome())
	if h.event.IsSubagent() && !h.wasSentBack() {
		return h.saveEvent(a, state.Stopped)
	}
	return h.saveEvent(a, state.Heard)
}

// closeAccount starts the sync that tears down a stopped subagent's account.
// It comes after every job that leaves something for that sync to import.
func closeAccount(h *handler) error {
	a, err := h.agent()
	if err != nil || !h.event.IsSubagent() || h.wasSentBack() {
		return err
	}
	if a.Account.DID != "" || a.onFile.Life.NeedsAccount || a.damaged {
		_, err = home.StartSync(h.dir, "--agent="+a.Key.String())
	}
	return err
}

// endSession lets go of a session and its subagents. It needs no config, so that
// a bad one cannot leave them running.
func endSession(h *handler) error {
	main, err := h.findAgent(h.event.Key.Main())
	if err != nil {
		return err
	}
	subagents := h.store.Subagents(main.Key, main.process)
	if !main.isKnown() && len(subagents) == 0 {
		return nil
	}
	if main.isKnown() {
		err = h.saveEvent(main, state.Ended)
	}
	for _, key := range subagents {
		_, subErr := h.store.Update(key, func(sub *state.Agent) { h.endSubagent(sub, main) })
		err = errors.Join(err, subErr)
	}
	_, syncErr := home.StartSync(h.dir)
	return errors.Join(err, syncErr)
}

// endSubagent applies the end of a session to one of its subagents.
func (h *handler) endSubagent(sub *state.Agent, main *agent) {
	event := state.Event{Kind: state.Ended, Process: main.process}
	switch {
	case sub.Revision == 0: // its file was damaged
		sub.Session = main.Key
		sub.Origin = main.Origin
		sub.Started = h.began.UTC()
	case h.event.Cleared && main.process.PID != 0 && sub.Process.Is(main.process):
		// A background subagent runs on in the process's next session.
		sub.Carried = sub.Carried || sub.Life.Running()
		return
	case sub.Session == main.Key && !main.Life.Running() && !sub.Carried:
		event.Kind = state.Stopped
	}
	sub.Life = sub.Life.Next(event)
}
