package ledger

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

// Report is what is known of one session in one workspace.
type Report struct {
	Session string `json:"session_id"`
	note.Snapshot
	// Runs is the session's, oldest first. The ledger gives those that it holds, which lack
	// their arguments and output. The journal has them all.
	Runs []note.Run `json:"runs,omitempty"`
	// Edits holds the paths that this session was the last to change, and those that
	// have changed since its deciding run by no known hand. The oldest is first.
	Edits []Edit `json:"edits,omitempty"`

	latest time.Time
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
	if err := l.prepareToRead(); err != nil {
		return nil, err
	}
	logs, err := l.logs()
	byRoot := map[string][]*Report{}
	for _, log := range logs {
		if log.shared {
			continue
		}
		state, loadErr := log.load()
		err = errors.Join(err, loadErr)
		for _, report := range reportsOf(state) {
			if want(report.Session, report.Root) {
				byRoot[report.Root] = append(byRoot[report.Root], report)
			}
		}
	}
	var reports []*Report
	for _, group := range byRoot {
		judged, judgeErr := l.judgeReports(group)
		err = errors.Join(err, judgeErr)
		reports = append(reports, judged...)
	}
	slices.SortFunc(reports, func(a, b *Report) int { return a.latest.Compare(b.latest) })
	return reports, err
}

// reportsOf begins a report for each workspace in a session's state.
func reportsOf(state evidence.State) map[string]*Report {
	reports := map[string]*Report{}
	activeIn := func(session, root string, at time.Time) *Report {
		if reports[root] == nil {
			reports[root] = &Report{Session: session, Snapshot: note.Snapshot{Root: root}}
		}
		if at.After(reports[root].latest) {
			reports[root].latest = at
		}
		return reports[root]
	}
	for _, run := range state.Runs {
		if run.Root == "" {
			continue
		}
		report := activeIn(run.Session, run.Root, run.Ended)
		report.Runs = append(report.Runs, run)
	}
	for _, edit := range state.Edits {
		activeIn(edit.Session, edit.Root, edit.At)
	}
	return reports
}

// judgeReports completes the reports of one workspace, with one look at it, and returns those that have anything to say.
func (l *Ledger) judgeReports(reports []*Report) ([]*Report, error) {
	r := l.NewReader()
	defer r.Close()
	var judged []*Report
	for _, report := range reports {
		standing, err := r.standingIn(note.Actor{Session: report.Session}, report.Root)
		if err != nil {
			return judged, err
		}
		report.Snapshot = *standing.snapshotOf(report.Root)
		report.Edits = standing.editsOf(report)
		if len(report.Runs)+len(report.Edits) > 0 {
			judged = append(judged, report)
		}
	}
	return judged, nil
}

// editsOf returns a report's Edits. In git it leaves out what the files do not bear out.
func (s *Standing) editsOf(report *Report) []Edit {
	inGit := s.reader.checkout(report.Root).tree().ID != ""
	var edits []Edit
	known := map[string]bool{}
	for _, edit := range slices.Backward(s.state.Edits) {
		if edit.Root != report.Root || known[edit.Path] {
			continue
		}
		if inGit && (edit.Guess || modified(filepath.Join(edit.Root, edit.Path)).After(edit.At)) {
			continue
		}
		known[edit.Path] = true
		if edit.Session == report.Session {
			edits = append(edits, Edit{Actor: edit.Actor, Path: edit.Path, At: edit.At})
		}
	}
	for _, path := range report.Edited {
		if inGit && !known[path] {
			edits = append(edits, Edit{Path: path, At: modified(filepath.Join(report.Root, path)).UTC()})
		}
	}
	slices.Reverse(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.At.Compare(b.At) })
	return edits
}
