package evidence

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// Snapshot is the evidence about one workspace, as one agent stands to it.
type Snapshot struct {
	Root         string             `json:"root"`
	Verification stamp.Verification `json:"verification"`
	Checks       []Check            `json:"checks,omitempty"` // the deciding one first
	Edited       []string           `json:"edited,omitempty"` // since that one began, newest first, relative to Root
}

// Snapshot judges the workspace of the agent's latest check or edit, or else
// that of cwd. It returns nil if cwd is outside a code workspace. It takes no
// lock and reads only files of bounded size.
func (l *Ledger) Snapshot(who Actor, cwd string) (*Snapshot, error) {
	dir, err := filepath.EvalSymlinks(cwd)
	if err != nil {
		return nil, nil
	}
	root := workspace.Root(dir)
	if root == "" {
		return nil, nil
	}
	t, err := l.loadTrail(who)
	if err != nil {
		return nil, err
	}
	here, err := l.snapshot(who, root, t)
	if err != nil || t.Root == "" || t.Root == root || workspace.Root(t.Root) != t.Root {
		return here, err
	}
	there, err := l.snapshot(who, t.Root, t)
	if err != nil {
		return nil, err
	}
	if status := there.Verification.Status; status != Passed && status != Unverified || here.Verification.Status == Passed {
		return there, nil
	}
	// A pass in a copy or a scratch project does not hide the agent's unproved work here.
	edits, err := l.loadEdits(root)
	if err != nil {
		return nil, err
	} else if edits.by(who) || slices.ContainsFunc(here.Checks, func(c Check) bool { return c.Result != Passed && c.is(who) }) {
		return here, nil
	}
	return there, nil
}

func (l *Ledger) snapshot(who Actor, root string, t trail) (*Snapshot, error) {
	snapshot := &Snapshot{Root: root, Verification: stamp.Verification{Status: Unverified}}
	standing, err := l.standingFor(who, root, t)
	if err != nil {
		return nil, err
	} else if len(standing) == 0 {
		return snapshot, nil
	}
	// Edits are read last, so that none is missed that came before a check just read.
	edits, err := l.loadEdits(root)
	if err != nil {
		return nil, err
	}
	status, ranked := judge(standing, who, edits.Seq)
	first := ranked[0]
	snapshot.Verification = stamp.Verification{Status: status, Kind: first.Kind, Scope: first.Scope, Command: first.Command, Own: new(first.is(who))}
	if first.ID == lostID {
		snapshot.Verification = stamp.Verification{Status: status, Own: new(false)}
	} else if t.damaged && status == Passed { // the agent may have moved on
		snapshot.Verification.Status = Stale
	}
	for _, e := range ranked[:min(len(ranked), maxShown)] {
		snapshot.Checks = append(snapshot.Checks, e.Check)
	}
	snapshot.Edited = edits.since(first.Seq)
	return snapshot, nil
}

// standingFor adds to a session's checks what a subagent knew before a
// /clear: its own passes, and whatever had not passed.
func (l *Ledger) standingFor(who Actor, root string, t trail) ([]entry, error) {
	s, err := l.loadSession(root, who.Session)
	if err != nil || who.Agent == "" {
		return s.Standing, err
	}
	var all []entry
	for _, id := range t.Sessions {
		if id != who.Session {
			old, oldErr := l.loadSession(root, id)
			err = errors.Join(err, oldErr)
			all = append(all, slices.DeleteFunc(old.Standing, func(e entry) bool { return e.Result == Passed && !e.is(who) })...)
		}
	}
	for _, e := range s.Standing {
		all = admit(all, e)
	}
	return all, err
}
