package evidence

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/note"
)

// Report is all that the ledger holds of one session in one workspace.
type Report struct {
	Session string `json:"session_id"`
	note.Snapshot
	Runs []Run `json:"runs,omitempty"` // oldest first
	// Edits holds the paths that this session was the last to change, and those that
	// have changed since its deciding check by no known hand. The oldest is first.
	Edits []Edit `json:"edits,omitempty"`

	latest time.Time
}

// Run is a check with its local detail.
type Run struct {
	note.Run
	Args   string `json:"args"`
	Output string `json:"output,omitempty"`
}

// Edit is the latest change to a path. Its Actor is zero if no agent is known to have made it.
type Edit struct {
	note.Actor
	Path string    `json:"path"`
	At   time.Time `json:"at,omitzero"`
}

// Reports returns a Report, as the main agent stands to it, for each session and
// workspace that want accepts, the most recently active last. With an error, it
// still returns those that it could read.
func (l *Ledger) Reports(want func(session, root string) bool) ([]*Report, error) {
	r := &reporter{Ledger: l, want: want, index: map[[2]string]*Report{}}
	files, err := l.files()
	for _, path := range files {
		err = errors.Join(err, r.read(path))
	}
	// Each workspace is looked at once, however many sessions have worked in it.
	byRoot := map[string][]*Report{}
	for _, report := range r.reports {
		byRoot[report.Root] = append(byRoot[report.Root], report)
	}
	for root, reports := range byRoot {
		err = errors.Join(err, r.judge(root, reports))
	}
	reports := slices.DeleteFunc(r.reports, func(report *Report) bool {
		return len(report.Runs)+len(report.Checks)+len(report.Edits) == 0 || report.Verification.Status == ""
	})
	slices.SortStableFunc(reports, func(a, b *Report) int { return a.latest.Compare(b.latest) })
	return reports, err
}

type reporter struct {
	*Ledger
	want    func(session, root string) bool
	index   map[[2]string]*Report
	reports []*Report // those that are wanted
}

// report returns the report of a session that was active in a workspace at a time.
func (r *reporter) report(session, root string, at time.Time) *Report {
	key := [2]string{session, root}
	report := r.index[key]
	if report == nil {
		report = &Report{Session: session, Snapshot: note.Snapshot{Root: root}}
		r.index[key] = report
		if r.want(session, root) {
			r.reports = append(r.reports, report)
		}
	}
	if at.After(report.latest) {
		report.latest = at
	}
	return report
}

func (r *reporter) read(path string) (err error) {
	switch filepath.Ext(path) {
	case editsExt:
		err = r.readEdits(path)
	case sessionExt:
		err = r.readRuns(path)
	}
	if errors.Is(err, errDamaged) {
		return fmt.Errorf("%s is %w: it proves nothing, and the next check there replaces it", path, err)
	}
	return err
}

func (r *reporter) readEdits(path string) (err error) {
	var all edits
	all.lines, err = unseal(path, &all)
	for _, e := range all.since(0) {
		if e.Session != "" {
			r.report(e.Session, all.Root, time.Unix(0, e.At))
		}
	}
	return err
}

func (r *reporter) readRuns(path string) error {
	var s session
	if _, err := unseal(path, &s); err != nil {
		return err
	}
	lines, err := r.history(&s)
	var runs []run
	for _, line := range lines {
		m := members(gjson.ParseBytes(line).Map())
		if m["v"].Int() > version {
			continue
		}
		if replaces := m["replaces"].Str; replaces != "" {
			runs = slices.DeleteFunc(runs, func(old run) bool { return strings.HasPrefix(old.ID, replaces) })
		}
		runs = append(runs, run{ID: m["id"].Str, Run: Run{m.check(), m["args"].Str, m["output"].Str}})
	}
	for _, run := range runs {
		report := r.report(s.ID, s.Root, run.Ended)
		report.Runs = append(report.Runs, run.Run)
	}
	return err
}

func (r *reporter) judge(root string, reports []*Report) error {
	k, cancel := r.newLooker()
	defer cancel()
	now, err := r.lookAt(k, root)
	if err != nil {
		return err
	}
	for _, report := range reports {
		s, snapshotErr := r.snapshot(note.Actor{Session: report.Session}, root, trail{}, func(string) (*code, error) { return now, nil })
		if snapshotErr != nil {
			err = errors.Join(err, snapshotErr)
			continue
		}
		report.Snapshot = *s
		report.Edits = now.editsOf(report)
	}
	return err
}

// editsOf returns a report's Edits. In git it leaves out what changed no file of the tree.
func (c *code) editsOf(r *Report) (all []Edit) {
	recorded := c.edits.since(0)
	for _, e := range recorded {
		if e.Session == r.Session && (c.tree == nil || c.confirms(e, r)) {
			all = append(all, Edit{e.Actor, e.Path, time.Unix(0, e.At).UTC()})
		}
	}
	for _, path := range r.Edited {
		claimed := slices.ContainsFunc(recorded, func(e edit) bool { return e.Path == path && (c.tree == nil || c.confirms(e, r)) })
		if c.tree != nil && !claimed {
			at, _ := writtenAt(c.root, path)
			all = append(all, Edit{Path: path, At: at.UTC()})
		}
	}
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b Edit) int { return a.At.Compare(b.At) })
	return all
}

// confirms reports whether the tree bears out that an agent's edit was the last change to a file.
func (c *code) confirms(e edit, r *Report) bool {
	if e.Guess {
		return false
	}
	sinceCheck := len(r.Checks) > 0 && e.At > r.Checks[0].Ended.UnixNano()
	if sinceCheck != slices.Contains(r.Edited, e.Path) && (len(r.Checks) == 0 || r.Checks[0].Tree != "") {
		return false
	}
	written, exists := writtenAt(c.root, e.Path)
	if !exists {
		return slices.Contains(r.Edited, e.Path) || slices.Contains(r.Uncommitted, e.Path)
	}
	return written.UnixNano() <= e.At
}
