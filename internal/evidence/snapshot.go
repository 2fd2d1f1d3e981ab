package evidence

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// Snapshot judges the workspace of the agent's latest check or edit, or else that
// of cwd. It returns nil if cwd is outside a code workspace. It takes no lock, and
// looks at the code only if there is a check to judge.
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
	k, cancel := l.newLooker()
	defer cancel()
	lookAt := func(root string) (*code, error) { return l.lookAt(k, root) }
	if t.Root == "" || t.Root == root || workspace.Root(t.Root) != t.Root {
		return l.snapshot(who, root, t, lookAt)
	}
	there, err := l.snapshot(who, t.Root, t, lookAt)
	if err != nil {
		return nil, err
	}
	if status := there.Verification.Status; status != note.Passed && status != note.Unverified {
		return there, nil
	}
	// A pass in a copy or a scratch project does not hide the agent's unproved work here.
	here, err := l.snapshot(who, root, t, lookAt)
	if err != nil {
		return nil, err
	}
	unproved, err := l.hasUnprovedWork(who, here)
	if unproved {
		return here, err
	}
	return there, err
}

func (l *Ledger) hasUnprovedWork(who note.Actor, s *note.Snapshot) (bool, error) {
	if s.Verification.Status == note.Passed {
		return false, nil
	}
	edits, err := l.loadEdits(s.Root, 0)
	if err != nil {
		return false, err
	}
	edited := slices.ContainsFunc(edits.since(0), func(e edit) bool { return e.Is(who) && (!e.Guess || s.Verification.Status == note.Stale) })
	return edited || slices.ContainsFunc(s.Checks, func(c note.Run) bool { return c.Result != note.Passed && c.Is(who) }), nil
}

func (l *Ledger) lookAt(k *looker, root string) (c *code, err error) {
	c = &code{looker: k, root: root, compared: map[string]note.Freshness{}}
	c.tree, c.unseen = k.take(root)
	c.edits, err = l.loadEdits(root, 0)
	return c, err
}

func (l *Ledger) snapshot(who note.Actor, root string, t trail, lookAt func(root string) (*code, error)) (*note.Snapshot, error) {
	s := &note.Snapshot{Root: root, Verification: note.Verification{Status: note.Unverified}}
	entries, err := l.checksFor(who, root, t)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return s, nil
	}
	// The code is read last, so that no edit is missed that came before a check just read.
	now, err := lookAt(root)
	if err != nil {
		return nil, err
	}
	for i := range entries {
		entries[i].Freshness = now.freshness(entries[i])
		if t.damaged && entries[i].Result == note.Passed { // the agent may have moved on
			entries[i].Freshness = note.Outdated
		}
	}
	var ranked []entry
	s.Verification, ranked = judge(standing(entries), who)
	s.Checks = checksOf(ranked)
	deciding := ranked[0]
	s.Unseen = cmp.Or(deciding.Unseen, now.unseen)
	if deciding.Freshness != note.Fresh {
		s.Edited = now.editedSince(deciding)
	}
	if now.tree == nil {
		return s, nil
	}
	s.Tree = now.tree.ID
	if deciding.Freshness == note.Fresh {
		// The result is signed beside this tree, so it holds nothing that the check did not run on.
		s.Tree = deciding.Tree
	}
	s.Uncommitted = now.uncommitted(cmp.Or(s.Tree, now.tree.ID))
	return s, nil
}

// checksFor adds to a session's checks what a subagent knew before a /clear: its
// own passes, and whatever had not passed.
func (l *Ledger) checksFor(who note.Actor, root string, t trail) ([]entry, error) {
	s, err := l.loadSession(root, who.Session)
	if err != nil || who.Agent == "" {
		return s.Checks, err
	}
	var earlier []entry
	for _, id := range t.Sessions {
		if id == who.Session {
			continue
		}
		old, oldErr := l.loadSession(root, id)
		err = errors.Join(err, oldErr)
		unsettled := standing(old.Checks)
		earlier = append(earlier, slices.DeleteFunc(old.Checks, func(e entry) bool {
			return e.Result == note.Passed && !e.Is(who) || !containsID(unsettled, e.ID)
		})...)
	}
	return append(earlier, s.Checks...), err
}
