package hook

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/base/project"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
	"github.com/byline-dev/byline/transcript"
)

// actor is the agent that an event is about.
type actor struct {
	state.Agent             // as it will be once saved
	onFile      state.Agent // as it was read
	damaged     bool
	harness     process.ID
	noParent    error // why a subagent's parent is unknown
	origin      func() state.Origin
}

// find reads the acting agent and adds what the event says of it, in memory.
func (h *handler) find() (*actor, error) {
	found, err := h.store.Get(h.key)
	harness := found.Process
	// A start always looks at the process, so an owner with its pid is no older one.
	if strings.HasSuffix(h.event, "Start") || len(found.Life.Owners) != 1 || found.Life.Owners[0].Process != harness || harness.PID != process.HarnessPID() {
		harness = process.Harness()
	}
	if found.Revision == 0 && err == nil {
		found, err = h.store.Find(h.key, harness)
	}
	a := &actor{Agent: found, onFile: found, harness: harness, damaged: errors.Is(err, state.ErrDamaged)}
	if a.damaged {
		h.log.Warn().Err(err).Msg("rebuilding an agent")
	} else if err != nil {
		return nil, err
	}
	a.origin = sync.OnceValue(h.sessionOrigin)
	h.describe(a, &a.Agent)
	a.noParent = lineage.Learn(h.store, &a.Agent)
	return a, nil
}

// describe adds the event's facts to a record of the actor.
func (h *handler) describe(a *actor, record *state.Agent) {
	if record.Started.IsZero() {
		record.Started, record.Origin = h.began.UTC(), a.origin()
	}
	record.Session, record.Process = h.key.Main(), a.harness
	record.Carried = record.Carried || record.Session != record.Key.Main()
	record.Type = cmp.Or(h.agentType, record.Type)
	record.Transcript = cmp.Or(h.transcript, record.Transcript)
	record.Parent, record.Task = cmp.Or(record.Parent, a.Parent), cmp.Or(record.Task, a.Task)
}

// sessionOrigin returns where the session began.
func (h *handler) sessionOrigin() state.Origin {
	if main, _ := h.store.Get(h.key.Main()); main.Revision != 0 {
		return main.Origin
	}
	dir := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), h.cwd)
	if !filepath.IsAbs(dir) {
		return state.Origin{}
	}
	return state.Origin(project.Of(dir))
}

func (h *handler) happen(a *actor, record *state.Agent, kind state.Kind) {
	record.Life = record.Life.Next(state.Event{Kind: kind, Process: a.harness, Time: h.began.UTC()})
}

// saveEvent is save for one lifecycle event.
func (h *handler) saveEvent(a *actor, kind state.Kind) error {
	return h.save(a, func(record *state.Agent) { h.happen(a, record, kind) })
}

// save applies a change to the actor. Most calls change nothing, and those take
// no lock and write nothing.
func (h *handler) save(a *actor, change func(*state.Agent)) error {
	apply := func(record *state.Agent) {
		h.describe(a, record)
		change(record)
	}
	if apply(&a.Agent); reflect.DeepEqual(a.Agent, a.onFile) {
		return nil
	}
	saved, err := h.store.Update(a.Key, apply)
	if err == nil {
		a.Agent = saved
	}
	return err
}

// keepSession notes that a subagent's session is alive, and records its main
// agent if the hook missed the session's start.
func (h *handler) keepSession(a *actor) error {
	if a.Key.Agent() == "" {
		return nil
	}
	event := state.Event{Kind: state.Heard, Process: a.harness, Time: h.began.UTC()}
	if main, _ := h.store.Get(h.key.Main()); main.Revision != 0 && reflect.DeepEqual(main.Life, main.Life.Next(event)) {
		return nil
	}
	_, err := h.store.Update(h.key.Main(), func(main *state.Agent) {
		if main.Revision == 0 {
			main.Session, main.Process, main.Origin, main.Started = main.Key, a.harness, a.Origin, event.Time
			event.Kind = state.Ran
		}
		main.Life = main.Life.Next(event)
	})
	return err
}

// server returns an agent's server. The choice follows links, so it is made once.
func (h *handler) server(a *state.Agent) config.Server {
	if h.chosen.URL == "" || h.chosenFor != a.Origin {
		h.chosen, h.chosenFor = h.config.ServerFor(a.Origin.Dir, a.Origin.Checkout), a.Origin
	}
	return h.chosen
}

// ownModel returns the acting agent's model, or "" if it is unknown.
func (h *handler) ownModel() string {
	model := h.model
	if model == "" || model == "<synthetic>" {
		model = transcript.Model(h.transcript, h.key.Agent())
	}
	if len(model) > maxFact {
		return ""
	}
	return strings.TrimSuffix(model, "[1m]")
}
