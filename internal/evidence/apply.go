package evidence

import (
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

const (
	maxRunsInWorkspace = 32
	maxRuns            = 256
	maxEdits           = 400
	maxAgents          = 500

	// clockSlack is how far an edit may lie after a run that is applied later. One that lies
	// further is from before the clock was set back.
	clockSlack = time.Minute
)

// CallOf returns the id of the command line that a run was on.
func CallOf(run note.Run) string {
	call, _, _ := strings.Cut(run.ID, "-")
	return call
}

func (s *State) addRun(run note.Run) {
	ended := func(old note.Run) bool { return old.ID == run.ID && !old.Running }
	if run.ID != "" && slices.ContainsFunc(s.Runs, ended) {
		return
	}
	s.Runs = slices.DeleteFunc(s.Runs, func(old note.Run) bool {
		if !old.Running || CallOf(old) != CallOf(run) {
			return false
		}
		return old.ID == run.ID || !run.Running
	})
	for i, edit := range s.Edits {
		if edit.At.After(run.Ended.Add(clockSlack)) {
			s.Edits[i].At = run.Began
		}
	}
	// With no tree, a run is of the code as it was when it began, so it goes before those that it outlasted.
	at := len(s.Runs)
	for run.Tree == "" && at > 0 && outlasted(run, s.Runs[at-1]) {
		at--
	}
	s.Runs = slices.Insert(s.Runs, at, withoutText(run))
	s.forgetRuns(run.Root)
}

func outlasted(run, other note.Run) bool {
	return other.Began.After(run.Began) && other.Ended.Before(run.Ended)
}

// forgetRuns keeps the runs of a workspace, and all runs, within their bounds.
func (s *State) forgetRuns(root string) {
	here := 0
	for _, run := range s.Runs {
		if run.Root == root {
			here++
		}
	}
	if here > maxRunsInWorkspace {
		i := s.leastTelling(root)
		s.Runs = slices.Delete(s.Runs, i, i+1)
	}
	if len(s.Runs) > maxRuns {
		// The oldest goes, so that no pass outlasts a later failure on its code.
		s.Runs = slices.Delete(s.Runs, 0, 1)
	}
}

// leastTelling returns the index of the run to forget: the oldest that a later
// run has made needless, or else the oldest that did not fail, or else the oldest.
func (s *State) leastTelling(root string) int {
	oldest := -1
	oldestUnfailed := -1
	for i, run := range s.Runs[:len(s.Runs)-1] {
		if run.Root != root {
			continue
		}
		if slices.ContainsFunc(s.Runs[i+1:], func(later note.Run) bool { return makesNeedless(later, run) }) {
			return i
		}
		if oldest < 0 {
			oldest = i
		}
		if oldestUnfailed < 0 && run.Result != note.Failed {
			oldestUnfailed = i
		}
	}
	if oldestUnfailed >= 0 {
		return oldestUnfailed
	}
	return oldest
}

func makesNeedless(later, run note.Run) bool {
	if later.Root != run.Root || later.OtherCode {
		return false
	}
	passedOnItsBranch := later.Result == note.Passed && later.Branch == run.Branch && later.Tree != ""
	if len(run.Weakened) > 0 && !passedOnItsBranch {
		return false // only a later pass on its branch has looked at its findings again
	}
	if run.Result == note.Failed && later.Result != note.Failed {
		return Settles(later, run)
	}
	return sameCheck(later, run)
}

func (s *State) addEdit(edit Edit) {
	if slices.ContainsFunc(s.Edits, func(old Edit) bool { return old.ID == edit.ID }) {
		return
	}
	// An edit comes after every run that was applied before it, whatever the clock says.
	for _, run := range s.Runs {
		if run.Root == edit.Root && !edit.At.After(run.Began) {
			edit.At = run.Began.Add(time.Nanosecond)
		}
	}
	s.Edits = slices.DeleteFunc(s.Edits, edit.repeats)
	s.Edits = append(s.Edits, edit)
	s.KeepEdits(maxEdits)
	if agent := s.agent(edit.Actor); agent.FirstEdit.IsZero() && !edit.Guess {
		agent.FirstEdit = edit.At
	}
}

func (e Edit) repeats(old Edit) bool {
	old.ID = e.ID
	old.At = e.At
	return old == e
}

// KeepEdits forgets all but the latest edits. A run with no tree that one of the others came after stays stale.
func (s *State) KeepEdits(limit int) {
	excess := max(0, len(s.Edits)-limit)
	for _, edit := range s.Edits[:excess] {
		for i, run := range s.Runs {
			if run.Tree == "" && edit.follows(run) {
				s.Runs[i].Freshness = note.Outdated
			}
		}
	}
	s.Edits = slices.Delete(s.Edits, 0, excess)
}

// follows reports whether an edit may have changed a run's code after the run began.
func (e Edit) follows(run note.Run) bool { return e.Root == run.Root && e.At.After(run.Began) }

func (s *State) addTurn(turn Turn) {
	agent := s.agent(turn.Actor)
	if turn.Began.After(agent.TurnBegan) {
		agent.TurnBegan = turn.Began
	}
	if turn.Parent != "" {
		agent.Parent = turn.Parent
	}
}

// Lose notes that an event is missing after those that have been applied.
func (s *State) Lose() {
	for _, run := range s.Runs {
		s.LoseAt(run.Ended)
	}
	for _, edit := range s.Edits {
		s.LoseAt(edit.At.Add(time.Nanosecond))
	}
}

// LoseAt notes that an event of some time may be missing.
func (s *State) LoseAt(at time.Time) {
	if at.After(s.LostAt) {
		s.LostAt = at
	}
}

// Merge adds the runs and edits of another State, which may have some of the same.
func (s *State) Merge(other State) {
	s.Runs = union(s.Runs, other.Runs, func(run note.Run) (string, time.Time) { return run.ID, run.Ended })
	s.Edits = union(s.Edits, other.Edits, func(edit Edit) (string, time.Time) { return edit.ID, edit.At })
	s.LoseAt(other.LostAt)
}

// union joins two lists, and keeps the order within each, since a clock can be set back.
func union[T any](own, other []T, identify func(T) (id string, at time.Time)) []T {
	known := map[string]bool{}
	for _, item := range own {
		id, _ := identify(item)
		known[id] = true
	}
	var all []T
	for _, item := range other {
		id, at := identify(item)
		if known[id] {
			continue
		}
		for len(own) > 0 {
			if _, ownAt := identify(own[0]); ownAt.After(at) {
				break
			}
			all = append(all, own[0])
			own = own[1:]
		}
		all = append(all, item)
	}
	return append(all, own...)
}
