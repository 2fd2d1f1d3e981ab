package evidence

import (
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence/cmdline"
)

// start is how things stood when a command line began.
type start struct {
	At         time.Time        `json:"at"`
	Workspaces []workspaceStart `json:"workspaces,omitempty"`
}

type workspaceStart struct {
	Root string `json:"root"`
	Tree string `json:"tree,omitempty"`
	Seq  int64  `json:"seq"`
}

func (s start) in(root string) (workspaceStart, bool) {
	for _, w := range s.Workspaces {
		if w.Root == root {
			return w, true
		}
	}
	return workspaceStart{}, false
}

// startFile is named by the call's id, since another hook may rewrite the line.
func (l *Ledger) startFile(c Command) string {
	if c.ID == "" {
		return l.path(digest(c.Session, c.Agent, "", c.Line) + startExt)
	}
	return l.path(digest(c.Session, c.Agent, c.ID) + startExt)
}

// Begin looks at the code before a line runs. A line with no check touches no file.
func (l *Ledger) Begin(c Command) error {
	roots := cmdline.Roots(c.line())
	if len(roots) == 0 {
		return nil
	}
	if err := disk.Mkdir(l.dir); err != nil {
		return fmt.Errorf("cannot record evidence: %w", err)
	}
	k, cancel := l.newLooker()
	defer cancel()
	s := start{At: time.Now()}
	for _, root := range roots {
		// The edits are read first, so that one made during the look counts as later.
		edits, err := l.loadEdits(root, 0)
		if err != nil {
			return err
		}
		w := workspaceStart{Root: root, Seq: edits.Seq}
		if t, _ := k.take(root); t != nil {
			w.Tree = t.ID
		}
		s.Workspaces = append(s.Workspaces, w)
	}
	return seal(l.startFile(c), s, nil)
}

// loadStart returns what Begin saw. If it was not called, as under an install with
// no hook before a command, all that is known is when the line began.
func (l *Ledger) loadStart(c Command) (start, error) {
	s := start{At: c.End.Add(-c.Duration)}
	_, err := unseal(l.startFile(c), &s)
	if errors.Is(err, errDamaged) {
		return s, nil
	}
	return s, err
}
