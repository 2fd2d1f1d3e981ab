// Package evidence decides what agents have proved. It has three steps, and
// none of them touches a disk, a clock or the environment:
//
//	Read(command, projects)        -> events    the runs and edits of one command line
//	State.Apply(event)             -> State     a run, an edit or a turn
//	State.Judge(who, code, claims) -> verdict   with its reason
//
// Say that an agent mends the cart, tests it, and claims too much:
//
//	var s State
//	s.Apply(Edited(agent, "/shop/cart/cart.go", now, projects)...)
//	s.Apply(Read(Command{Actor: agent, Line: "go test ./cart", Exit: new(0), …}, projects)...)
//
//	s.Judge(agent, nil, claim.Read("The cart tests pass."))  // backed: `go test` passed on this code
//	s.Judge(agent, nil, claim.Read("All tests pass."))       // unbacked: `go test` ran only cart
//	s.Judge(agent, nil, claim.Read("CI is green."))          // unclear: byline saw no result of hosted CI
//
// The hook keeps a State on disk through package ledger, which also gives each
// run the git tree that it ran on. An importer folds the same events with no
// trees, and a run is then fresh until an agent may have edited something.
//
// When the judge cannot tell, its answer is neither a pass nor an accusation.
package evidence

import (
	"time"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// State is all that can still decide a verdict. The zero State knows of nothing.
type State struct {
	Runs   []note.Run `json:"runs,omitempty"`  // oldest first
	Edits  []Edit     `json:"edits,omitempty"` // oldest first
	Agents []Agent    `json:"agents,omitempty"`
	// LostAt is the last time at which an event may have been lost. No earlier pass is believed.
	LostAt time.Time `json:"lost_at,omitzero"`
}

// Event is one thing that happened. Exactly one of its fields is set.
// Applying an event again changes nothing.
type Event struct {
	Run  *note.Run `json:"run,omitempty"`
	Edit *Edit     `json:"edit,omitempty"`
	Turn *Turn     `json:"turn,omitempty"`
}

// Edit is a change that an agent made, or may have made, to one path.
type Edit struct {
	ID string `json:"id"`
	note.Actor
	At   time.Time `json:"at"`
	Root string    `json:"root"`
	Path string    `json:"path"` // relative to Root, with slashes
	// Guess marks a command that is not known to be harmless. It may have changed
	// any file or none, and Path is only the folder in which it ran.
	Guess   bool `json:"guess,omitempty"`
	Formats bool `json:"formats,omitempty"` // a formatter made it
}

// Turn says that an agent was given new work, or who started it.
type Turn struct {
	note.Actor
	Began  time.Time `json:"began,omitzero"`
	Parent string    `json:"parent,omitempty"` // the agent id of the subagent that started this one
}

// Read returns the runs and the edits of a command line, in the order in which they happened.
func Read(c Command, projects workspace.Projects) []Event {
	return readLine(c, projects.Remembering())
}

// Apply adds events to the state, and forgets what can no longer decide a verdict.
func (s *State) Apply(events ...Event) {
	for _, e := range events {
		switch {
		case e.Run != nil:
			s.addRun(*e.Run)
		case e.Edit != nil:
			s.addEdit(*e.Edit)
		case e.Turn != nil:
			s.addTurn(*e.Turn)
		}
	}
}

// Judge holds what an agent said against the runs on its code, which CodeOf
// chooses. With nil code there are no trees. Each claim is judged by itself, and
// the worst verdict wins. The result is nil if nothing is claimed.
func (s *State) Judge(who note.Actor, code []Code, said claim.Reading) *note.Verdict {
	if len(said.Claims) == 0 {
		return nil
	}
	if code == nil {
		code = s.CodeOf(who, "", Treeless)
	}
	var views []*view
	for _, c := range code {
		views = append(views, s.view(who, c))
	}
	return judgeAll(views, said)
}
