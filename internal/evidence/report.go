package evidence

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

// Report is all that the ledger holds of one session in one workspace.
type Report struct {
	Session string `json:"session_id"`
	note.Snapshot
	Runs  []Run  `json:"runs,omitempty"`  // oldest first
	Edits []Edit `json:"edits,omitempty"` // the paths that this session was the last to change, oldest first

	latest time.Time
}

// Run is a check with its local detail.
type Run struct {
	note.Check
	Args   string `json:"args"`
	Output string `json:"output,omitempty"`
}

// Edit is the latest change to a path.
type Edit struct {
	note.Actor
	Path string    `json:"path"`
	At   time.Time `json:"at"`
}

// Reports returns a Report, as the main agent stands to it, for each session
// and workspace that want accepts, the most recently active last. With an
// error, it still returns those that it could read.
func (l *Ledger) Reports(want func(session, root string) bool) ([]*Report, error) {
	files, err := l.files()
	errs := []error{err}
	var reports []*Report
	index := map[[2]string]*Report{}
	report := func(session, root string, at time.Time) *Report {
		r, seen := index[[2]string{session, root}]
		if !seen {
			r = &Report{Session: session}
			index[[2]string{session, root}] = r
			if want(session, root) {
				snapshot, err := l.snapshot(note.Actor{Session: session}, root, trail{})
				if errs = append(errs, err); err == nil {
					r.Snapshot, reports = *snapshot, append(reports, r)
				}
			}
		}
		if at.After(r.latest) {
			r.latest = at
		}
		return r
	}
	for _, path := range files {
		var head session // an edits file names its root in the same way
		ext := filepath.Ext(path)
		if ext != editsExt && ext != sessionExt {
			continue
		}
		lines, err := unseal(path, &head)
		if err == nil && ext == sessionExt {
			lines, err = l.history(&head)
		}
		if errors.Is(err, errDamaged) {
			err = fmt.Errorf("%s is %w: it proves nothing, and the next check there replaces it", path, err)
		}
		errs = append(errs, err)
		for _, line := range lines {
			var e edit
			var r run
			if ext == editsExt && json.Unmarshal(line, &e) == nil {
				at := time.Unix(0, e.At).UTC()
				to := report(e.Session, head.Root, at)
				to.Edits = slices.Insert(to.Edits, 0, Edit{e.Actor, e.Path, at})
			} else if json.Unmarshal(line, &r) == nil && r.Version == version {
				to := report(head.ID, head.Root, r.Ended)
				to.Runs = append(to.Runs, r.Run)
			}
		}
	}
	slices.SortStableFunc(reports, func(a, b *Report) int { return a.latest.Compare(b.latest) })
	return reports, errors.Join(errs...)
}
