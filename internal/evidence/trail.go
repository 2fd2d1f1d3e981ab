package evidence

import (
	"errors"
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

// trail leads from an agent to its work: the workspace of its latest check or
// edit and, for a subagent, the checks that it ran before a /clear.
type trail struct {
	Root     string   `json:"root"`
	Sessions []string `json:"sessions"`

	damaged bool
}

const maxTrail = 4

func (l *Ledger) trailFile(who note.Actor) string {
	if who.Agent != "" {
		who.Session = ""
	}
	return l.path(digest(who.Session, who.Agent) + trailExt)
}

func (l *Ledger) loadTrail(who note.Actor) (t trail, err error) {
	if _, err = unseal(l.trailFile(who), &t); errors.Is(err, errDamaged) {
		return trail{damaged: true}, nil
	}
	return t, err
}

// extendTrail takes no lock, as only this agent writes the file.
func (l *Ledger) extendTrail(who note.Actor, root string) error {
	t, err := l.loadTrail(who)
	known := slices.Contains(t.Sessions, who.Session)
	if err != nil || known && t.Root == root {
		return err
	}
	t.Root = root
	if !known {
		t.Sessions = append(last(t.Sessions, maxTrail-1), who.Session)
	}
	if err = seal(l.trailFile(who), t, nil); err != nil {
		invalidate(l.trailFile(who), err)
	}
	return err
}
