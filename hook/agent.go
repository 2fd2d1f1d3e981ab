package hook

import (
	"cmp"
	"errors"
	"path/filepath"
	"reflect"
	"sync"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

// agent is the agent that an event is about. Its Key is the one under which it
// was first seen, and so differs from the event's for a subagent that outlived /clear.
type agent struct {
	state.Agent             // as it will be once saved
	onFile      state.Agent // as it was read
	damaged     bool        // its file could not be decoded, and will be rebuilt
	process     process.ID  // the harness that runs it now
	parentErr   error       // why a subagent's parent is unknown
	origin      func() state.Origin
}

// isKnown reports whether the agent had a file before this event.
func (a *agent) isKnown() bool { return a.onFile.Revision != 0 || a.damaged }

// isInternal reports whether this is a subagent that never started. A harness
// runs those for its own ends, such as compaction.
func (a *agent) isInternal() bool { return a.Key.Agent() != "" && a.Revision == 0 && !a.damaged }

// agent returns the acting agent, with what the event says of it. It writes nothing.
func (h *handler) agent() (_ *agent, err error) {
	if h.foundAgent == nil {
		h.foundAgent, err = h.findAgent(h.event.Key)
	}
	return h.foundAgent, err
}

func (h *handler) findAgent(key state.Key) (*agent, error) {
	found, err := h.store.Get(key)
	owner := h.harnessProcess(&found)
	if found.Revision == 0 && err == nil {
		found, err = h.store.Find(key, owner)
	}
	a := &agent{Agent: found, onFile: found, process: owner, damaged: errors.Is(err, state.ErrDamaged)}
	if a.damaged {
		h.log.Warn().Err(err).Msg("rebuilding an agent")
	} else if err != nil {
		return nil, err
	}
	a.origin = sync.OnceValue(h.sessionOrigin)
	h.describe(a, &a.Agent)
	a.parentErr = lineage.Learn(h.store, &a.Agent)
	return a, nil
}

// harnessProcess identifies the process that sent the event. To save asking the
// system, it trusts an agent's only owner if that has the same pid. A start always
// asks, so that owner cannot be an older process whose pid was reused.
func (h *handler) harnessProcess(a *state.Agent) process.ID {
	owners := a.Life.Owners
	onlyOwner := len(owners) == 1 && owners[0].Process == a.Process
	if h.event.Kind != harness.Start && onlyOwner && a.Process.PID == h.event.PID {
		return a.Process
	}
	return process.Of(h.event.PID)
}

// describe adds the event's facts to a record of the agent.
func (h *handler) describe(a *agent, record *state.Agent) {
	if record.Started.IsZero() {
		record.Started = h.began.UTC()
		record.Origin = a.origin()
	}
	record.Session = h.event.Key.Main()
	record.Process = a.process
	record.Harness = string(h.adapter.Name())
	record.Carried = record.Carried || record.Session != record.Key.Main()
	record.Type = cmp.Or(h.event.AgentType, record.Type)
	record.Transcript = cmp.Or(h.event.Transcript, record.Transcript)
	record.Parent = cmp.Or(record.Parent, a.Parent)
	record.Task = cmp.Or(record.Task, a.Task)
}

// sessionOrigin returns where the session began.
func (h *handler) sessionOrigin() state.Origin {
	if main, _ := h.store.Get(h.event.Key.Main()); main.Revision != 0 {
		return main.Origin
	}
	if !filepath.IsAbs(h.event.ProjectDir) {
		return state.Origin{}
	}
	return state.Origin(git.PlaceOf(h.event.ProjectDir))
}

// apply moves a record one step along its lifecycle.
func (h *handler) apply(a *agent, record *state.Agent, kind state.Kind) {
	record.Life = record.Life.Next(state.Event{Kind: kind, Process: a.process, Time: h.began.UTC()})
}

// saveEvent is save for one step of the lifecycle.
func (h *handler) saveEvent(a *agent, kind state.Kind) error {
	return h.save(a, func(record *state.Agent) { h.apply(a, record, kind) })
}

// save makes a change to the agent's file. Most calls change nothing, and those
// take no lock and write nothing.
func (h *handler) save(a *agent, change func(*state.Agent)) error {
	update := func(record *state.Agent) {
		h.describe(a, record)
		change(record)
	}
	update(&a.Agent)
	if reflect.DeepEqual(a.Agent, a.onFile) {
		return nil
	}
	saved, err := h.store.Update(a.Key, update)
	if err == nil {
		a.Agent = saved
	}
	return err
}

// keepSessionAlive notes that a subagent's session is alive, and records its main
// agent if the hook missed the session's start.
func (h *handler) keepSessionAlive(a *agent) error {
	if a.Key.Agent() == "" {
		return nil
	}
	mainKey := h.event.Key.Main()
	event := state.Event{Kind: state.Heard, Process: a.process, Time: h.began.UTC()}
	if main, _ := h.store.Get(mainKey); main.Revision != 0 && reflect.DeepEqual(main.Life, main.Life.Next(event)) {
		return nil
	}
	_, err := h.store.Update(mainKey, func(main *state.Agent) {
		if main.Revision == 0 {
			main.Session = main.Key
			main.Process = a.process
			main.Harness = a.Harness
			main.Origin = a.Origin
			main.Started = event.Time
			event.Kind = state.Ran
		}
		main.Life = main.Life.Next(event)
	})
	return err
}
