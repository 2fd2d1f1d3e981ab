// Package lineage finds who started a subagent, from the sidecar that Claude
// Code writes beside its transcript. It never guesses.
package lineage

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/regular"
	"github.com/byline-dev/byline/state"
)

const (
	maxSidecar = 1 << 20
	maxTask    = 1000
)

// Learn fills in a subagent's Parent and Task, if they are not yet known. The
// sidecar appears some time after SubagentStart, so call it again later. An
// error says why the parent is unknown, and holds no path.
func Learn(store *state.Store, a *state.Agent) error {
	if a.Key.Agent() == "" || !a.Parent.IsZero() {
		return nil
	}
	if !filepath.IsAbs(a.Transcript) {
		return errors.New("the payload gives no absolute transcript_path")
	}
	data, err := regular.Read(strings.TrimSuffix(a.Transcript, ".jsonl")+".meta.json", maxSidecar)
	if err != nil {
		return errors.New("its sidecar is missing, unreadable or too large")
	}
	parentID, task, err := parse(data)
	if task != "" {
		a.Task = task
	}
	if err != nil {
		return err
	}
	if parentID == "" {
		a.Parent = a.Key.Main()
		return nil
	}
	key, err := state.NewKey(a.Key.Session(), parentID)
	if err != nil || key == a.Key {
		return errors.New("its sidecar's parentAgentId is not another agent's id")
	}
	parent, _ := store.Find(key, a.Process)
	if parent.Revision == 0 {
		return errors.New("its sidecar names a parent that was never seen")
	}
	a.Parent = parent.Key
	return nil
}

// parse returns an empty parent for a subagent of the main agent.
func parse(sidecar []byte) (parent, task string, err error) {
	if !json.Valid(sidecar) {
		return "", "", errors.New("its sidecar is cut short or not JSON")
	}
	fields := gjson.GetManyBytes(sidecar, "parentAgentId", "spawnDepth", "description")
	parent, task = fields[0].Str, plain.HeadTail(fields[2].Str, maxTask)
	if parent == "" && (fields[0].Type != gjson.Null || fields[1].Raw != "1") {
		err = errors.New("its sidecar has neither a parentAgentId nor spawnDepth 1")
	}
	return parent, task, err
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
