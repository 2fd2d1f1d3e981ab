package evidence

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxDepth      = 8 // of subagents below an agent
	maxWorkspaces = 8 // that one claim is judged in
)

// Agent is what the judge knows of an agent, beside its runs and edits.
type Agent struct {
	note.Actor
	Parent    string    `json:"parent,omitempty"` // empty for the main agent and its children
	TurnBegan time.Time `json:"turn_began,omitzero"`
	FirstEdit time.Time `json:"first_edit,omitzero"`
}

// agent returns an agent's record, which it adds if there is none.
func (s *State) agent(who note.Actor) *Agent {
	i := slices.IndexFunc(s.Agents, func(a Agent) bool { return a.Is(who) })
	if i >= 0 {
		return &s.Agents[i]
	}
	if len(s.Agents) >= maxAgents {
		s.Agents = slices.Delete(s.Agents, 1, 2) // the first is the main agent
	}
	s.Agents = append(s.Agents, Agent{Actor: who})
	return &s.Agents[len(s.Agents)-1]
}

// knownAgent returns an agent's record, or the zero one.
func (s *State) knownAgent(who note.Actor) Agent {
	i := slices.IndexFunc(s.Agents, func(a Agent) bool { return a.Is(who) })
	if i < 0 {
		return Agent{}
	}
	return s.Agents[i]
}

// answersFor reports whether other is the agent itself, or a subagent of its.
func (s *State) answersFor(who, other note.Actor) bool {
	if who.Agent == "" {
		return other.Session == who.Session
	}
	for depth := 0; depth < maxDepth && other.Agent != ""; depth++ {
		if other.Is(who) {
			return true
		}
		other.Agent = s.knownAgent(other).Parent
	}
	return false
}

// changesBy returns the edits of code that an agent or its subagents surely made, oldest first.
func (s *State) changesBy(who note.Actor) []Edit {
	var changes []Edit
	for _, edit := range s.Edits {
		if edit.Guess || IsProse(edit.Path) {
			continue
		}
		if s.answersFor(who, edit.Actor) {
			changes = append(changes, edit)
		}
	}
	return changes
}

// changesInTurn is changesBy for the agent's present turn.
func (s *State) changesInTurn(who note.Actor) []Edit {
	began := s.knownAgent(who).TurnBegan
	return slices.DeleteFunc(s.changesBy(who), func(edit Edit) bool { return edit.At.Before(began) })
}

// LastWorkspace returns the workspace of an agent's latest run or edit, or else
// here, which is the workspace of its folder.
func (s *State) LastWorkspace(who note.Actor, here string) string {
	root := here
	var at time.Time
	for _, edit := range s.Edits {
		// An unknown command shows where the agent works only if the line moved to run it.
		if edit.Is(who) && (!edit.Guess || edit.Root != here) {
			root = edit.Root
			at = edit.At
		}
	}
	for _, run := range s.Runs {
		if run.Is(who) && run.Root != "" && !run.Ended.Before(at) {
			root = run.Root
		}
	}
	return root
}

// Workspaces returns the workspaces that an agent's claim may be about: those in which it or its
// subagents changed code in this turn, the latest first, and last the one that it works in.
func (s *State) Workspaces(who note.Actor, here string) []string {
	changes := s.changesInTurn(who)
	changedSource := slices.ContainsFunc(changes, func(edit Edit) bool { return IsSource(edit.Path) })
	var roots []string
	for _, edit := range slices.Backward(changes) {
		if changedSource && !IsSource(edit.Path) {
			continue // a setting or a note elsewhere is not what the claim is about
		}
		if !slices.Contains(roots, edit.Root) && len(roots) < maxWorkspaces {
			roots = append(roots, edit.Root)
		}
	}
	return append(roots, s.LastWorkspace(who, here))
}

// CodeOf returns the code that an agent's claim is about: each workspace that it or
// its subagents changed in this turn, or else the one that it works in. here is the
// workspace of the agent's folder, and look reports false for a workspace that is gone.
func (s *State) CodeOf(who note.Actor, here string, look func(root string) (Code, bool)) []Code {
	roots := s.Workspaces(who, here)
	changed := roots[:len(roots)-1]
	workplace := func() Code {
		for _, root := range []string{roots[len(roots)-1], here, s.lastRunIn(who)} {
			if code, ok := look(root); ok && root != "" {
				return code
			}
		}
		return Code{}
	}

	var all []Code
	for _, root := range changed {
		code, ok := look(root)
		if !ok || s.isSubmodule(root) {
			continue
		}
		if other := workplace(); s.wasTakenInto(who, code, other) {
			code = other
		}
		if !slices.ContainsFunc(all, func(known Code) bool { return known.Root == code.Root }) {
			all = append(all, code)
		}
	}
	if len(all) == 0 {
		return []Code{workplace()}
	}
	return all
}

// isSubmodule reports whether a workspace has no run of its own, and its edits count for one around it too.
func (s *State) isSubmodule(root string) bool {
	if slices.ContainsFunc(s.Runs, func(run note.Run) bool { return run.Root == root }) {
		return false
	}
	return slices.ContainsFunc(s.Edits, func(edit Edit) bool {
		_, inside := workspace.Rel(root, filepath.Join(edit.Root, edit.Path))
		return inside && !edit.Guess && len(edit.Root) < len(root)
	})
}

// lastRunIn returns the workspace of the latest run by an agent or its subagents.
func (s *State) lastRunIn(who note.Actor) string {
	for _, run := range slices.Backward(s.Runs) {
		if s.answersFor(who, run.Actor) && run.Root != "" {
			return run.Root
		}
	}
	return ""
}

// wasTakenInto reports whether another checkout has all of an agent's changes to some code, as it has after a merge.
func (s *State) wasTakenInto(who note.Actor, code, other Code) bool {
	if other.Root == code.Root || other.Tree == "" || other.Tree == code.Tree {
		return false
	}
	differences, known := code.since(other.Tree)
	if !known {
		return false
	}
	for _, edit := range s.changesInTurn(who) {
		differs := slices.ContainsFunc(differences, func(d Difference) bool { return within(d.Path, edit.Path) })
		if edit.Root == code.Root && differs {
			return false
		}
	}
	return true
}
