package evidence

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// Snapshot judges the workspace of the agent's latest check or edit, or else
// that of cwd. It returns nil if cwd is outside a code workspace. It takes no
// lock and reads only files of bounded size.
func (l *Ledger) Snapshot(who note.Actor, cwd string) (*note.Snapshot, error) {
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
	if status := there.Verification.Status; status != note.Passed && status != note.Unverified || here.Verification.Status == note.Passed {
		return there, nil
	}
	// A pass in a copy or a scratch project does not hide the agent's unproved work here.
	edits, err := l.loadEdits(root)
	if err != nil {
		return nil, err
	} else if edits.by(who) || slices.ContainsFunc(here.Checks, func(c note.Check) bool { return c.Result != note.Passed && c.Is(who) }) {
		return here, nil
	}
	return there, nil
}

func (l *Ledger) snapshot(who note.Actor, root string, t trail) (*note.Snapshot, error) {
	snapshot := &note.Snapshot{Root: root, Verification: note.Verification{Status: note.Unverified}}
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
	snapshot.Verification = note.Verification{Status: status, Kind: first.Kind, Scope: first.Scope, Command: first.Command, Own: new(first.Is(who))}
	if first.ID == lostID {
		snapshot.Verification = note.Verification{Status: status, Own: new(false)}
	} else if t.damaged && status == note.Passed { // the agent may have moved on
		snapshot.Verification.Status = note.Stale
	}
	for _, e := range ranked[:min(len(ranked), maxShown)] {
		snapshot.Checks = append(snapshot.Checks, e.Check)
	}
	snapshot.Edited = edits.since(first.Seq)
	return snapshot, nil
}

// standingFor adds to a session's checks what a subagent knew before a
// /clear: its own passes, and whatever had not passed.
func (l *Ledger) standingFor(who note.Actor, root string, t trail) ([]entry, error) {
	s, err := l.loadSession(root, who.Session)
	if err != nil || who.Agent == "" {
		return s.Standing, err
	}
	var all []entry
	for _, id := range t.Sessions {
		if id != who.Session {
			old, oldErr := l.loadSession(root, id)
			err = errors.Join(err, oldErr)
			all = append(all, slices.DeleteFunc(old.Standing, func(e entry) bool { return e.Result == note.Passed && !e.Is(who) })...)
		}
	}
	for _, e := range s.Standing {
		all = admit(all, e)
	}
	return all, err
}
