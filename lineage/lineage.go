// Package lineage finds who started a subagent, from the files that its harness
// keeps. It never guesses.
package lineage

import (
	"cmp"
	"errors"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/state"
)

const maxTask = 1000

// Learn fills in a subagent's Parent and Task, if they are not yet known. The
// harness may write them some time after the start, so call it again later. An
// error says why the parent is unknown, and holds no path.
func Learn(store *state.Store, a *state.Agent) error {
	if a.Key.Agent() == "" || !a.Parent.IsZero() {
		return nil
	}
	spawn, err := adapters.Of(harness.Name(a.Harness)).Spawn(a.Transcript)
	if a.Task == "" { // one that is known may have been redacted
		a.Task = plain.HeadTail(spawn.Task, maxTask)
	}
	if err != nil {
		return err
	}
	if spawn.ParentID == "" {
		a.Parent = a.Key.Main()
		return nil
	}
	key, err := state.NewKey(a.Key.Session(), spawn.ParentID)
	if err != nil || key == a.Key {
		return errors.New("the parent that its harness names is not another agent's id")
	}
	parent, _ := store.Find(key, a.Process)
	if parent.Revision == 0 {
		return errors.New("its harness names a parent that was never seen")
	}
	a.Parent = parent.Key
	return nil
}

// ParentDID returns the DID of a's parent on server, or "" if it has none.
func ParentDID(store *state.Store, a *state.Agent, server string) string {
	if a.DID(server) != "" && a.Account.Parent != "" {
		return a.Account.Parent
	}
	if a.Parent.IsZero() {
		return ""
	}
	parent, _ := store.Get(a.Parent)
	if parent.Account.Server == server && !parent.Life.Running() {
		return parent.Account.DID // even a deleted one: that is who started a
	}
	return parent.DID(server)
}

// Ancestors lists a's ancestors that are on file, the oldest first. Where a
// parent is unknown it skips to the main agent, which is one in any case.
func Ancestors(store *state.Store, a *state.Agent) []state.Agent {
	var line []state.Agent
	seen := map[state.Key]bool{a.Key: true}
	for child := *a; ; child = line[0] {
		key := cmp.Or(child.Parent, child.Key.Main())
		parent, _ := store.Get(key)
		if seen[key] || parent.Revision == 0 {
			return line
		}
		seen[key] = true
		_ = Learn(store, &parent) // one that has made no call has not learned its own parent
		line = append([]state.Agent{parent}, line...)
	}
}
