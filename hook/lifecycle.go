package hook

import (
	"errors"

	"github.com/byline-dev/byline/internal/home/detach"
	"github.com/byline-dev/byline/state"
)

func (h *handler) start() error {
	// Under a bad config no server is chosen, but the agent is still recorded,
	// so that where it began is not lost.
	openErr := h.open()
	if h.installKey.IsZero() {
		return openErr
	}
	a, err := h.find()
	switch {
	case err != nil:
		return err
	case openErr != nil:
		return errors.Join(openErr, h.keepSession(a), h.saveEvent(a, state.Ran))
	case h.server(&a.Agent).Lazy:
		return h.activate(a, 0)
	}
	return h.activate(a, startWait)
}

// stop keeps a final answer and, for a subagent, closes its account.
func (h *handler) stop() error {
	if err := h.usable(); err != nil {
		return err
	}
	a, err := h.find()
	subagent := h.key.Agent() != ""
	if err != nil || subagent && a.Revision == 0 && !a.damaged {
		return err // one that never started is the harness's own
	}
	openErr := h.open()
	if !subagent {
		if openErr != nil {
			return openErr
		}
		return errors.Join(h.saveEvent(a, state.Heard), h.keepAnswer(a))
	}
	err = errors.Join(openErr, h.saveEvent(a, state.Stopped))
	if openErr == nil {
		err = errors.Join(err, h.keepAnswer(a))
	}
	if a.Account.DID != "" || a.onFile.Life.NeedsAccount || a.damaged {
		_, startErr := detach.Sync(h.dir, "--agent="+a.Key.String())
		err = errors.Join(err, startErr)
	}
	return err
}

// end lets go of a session and its subagents. It needs no config, so that a
// bad one cannot leave them running.
func (h *handler) end() error {
	if err := h.usable(); err != nil {
		return err
	}
	h.key = h.key.Main()
	main, err := h.find()
	if err != nil {
		return err
	}
	subagents := h.store.Subagents(h.key, main.harness)
	if main.Revision != 0 || main.damaged {
		err = h.saveEvent(main, state.Ended)
	} else if len(subagents) == 0 {
		return nil
	}
	for _, key := range subagents {
		_, subErr := h.store.Update(key, func(sub *state.Agent) { h.release(sub, main) })
		err = errors.Join(err, subErr)
	}
	_, startErr := detach.Sync(h.dir)
	return errors.Join(err, startErr)
}

func (h *handler) release(sub *state.Agent, main *actor) {
	event := state.Event{Kind: state.Ended, Process: main.harness}
	switch {
	case sub.Revision == 0:
		sub.Session, sub.Origin, sub.Started = h.key, main.Origin, h.began.UTC() // it was damaged
	case h.reason == "clear" && main.harness.PID != 0 && sub.Process.Is(main.harness):
		sub.Carried = sub.Carried || sub.Life.Running()
		return
	case sub.Session == h.key && !main.Life.Running() && !sub.Carried:
		event.Kind = state.Stopped
	}
	sub.Life = sub.Life.Next(event)
}
