package intake

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"time"

	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

// Agent reads an agent's state and copies it to the journal. Its Revision is
// zero if nothing is known of it.
func (im *Importer) Agent(ctx context.Context, key state.Key) (state.Agent, error) {
	agents, skipped, err := im.load(ctx, []state.Key{key}, false)
	if err = cmp.Or(err, skipped); err != nil {
		return state.Agent{}, err
	}
	return agents[0], nil
}

// Agents is Agent for many, and also stops those whose harness has died. An agent
// whose file cannot be read is left out, and reported in skipped.
func (im *Importer) Agents(ctx context.Context, keys []state.Key) (agents []state.Agent, skipped, err error) {
	return im.load(ctx, keys, true)
}

func (im *Importer) load(ctx context.Context, keys []state.Key, stopDead bool) (agents []state.Agent, skipped, err error) {
	var changed []state.Agent
	seen := map[state.Key]bool{}
	for _, key := range keys {
		if seen[key] {
			continue
		}
		seen[key] = true
		remembered, wasRunning, err := im.Journal.Remembered(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		agent, err := im.refresh(key, func(a *state.Agent) {
			restore(a, remembered, wasRunning)
			_ = lineage.Learn(im.Store, a) // the hook reports a missing parent
			if a.Task != remembered.Task { // which has been masked
				a.Task = im.Journal.Scanner().Mask(a.Task)
			}
			if stopDead {
				a.Life = a.Life.Reap(time.Now())
			}
		})
		if err != nil {
			skipped = errors.Join(skipped, err)
			continue
		}
		agents = append(agents, agent)
		if agent.Revision > remembered.Revision {
			changed = append(changed, agent)
		}
	}
	return agents, skipped, im.Journal.Remember(ctx, changed...)
}

// refresh reads an agent's file and applies repair to it. It takes the file's
// lock only if that changes something.
func (im *Importer) refresh(key state.Key, repair func(*state.Agent)) (state.Agent, error) {
	onFile, err := im.Store.Get(key)
	if errors.Is(err, state.ErrDamaged) {
		im.Log.Warn().Err(err).Msg("rebuilding an agent from the journal")
	} else if err != nil {
		return onFile, err
	}
	repaired := onFile
	repair(&repaired)
	if reflect.DeepEqual(repaired, onFile) {
		return onFile, nil
	}
	if im.ReadOnly {
		repaired.Revision = max(onFile.Revision+1, time.Now().UnixMicro()) // as Update would
		return repaired, nil
	}
	return im.Store.Update(key, repair)
}

// restore gives an agent back what its file has lost and the journal remembers.
func restore(a *state.Agent, remembered state.Agent, wasRunning bool) {
	if remembered.Revision == 0 {
		return
	}
	if a.Revision == 0 {
		a.Session = remembered.Session
		if wasRunning { // under a process that is now unknown
			a.Life = a.Life.Next(state.Event{Kind: state.Ran, Time: time.Now()})
		}
	}
	a.Harness = cmp.Or(a.Harness, remembered.Harness)
	// A hook that found the file missing has started it afresh.
	if a.Started.UnixMicro() != remembered.Started.UnixMicro() {
		a.Started = remembered.Started
		a.Origin = remembered.Origin
		a.Parent = cmp.Or(remembered.Parent, a.Parent)
		a.Type = cmp.Or(a.Type, remembered.Type)
		a.Task = cmp.Or(a.Task, remembered.Task)
		a.Transcript = cmp.Or(a.Transcript, remembered.Transcript)
	}
}
