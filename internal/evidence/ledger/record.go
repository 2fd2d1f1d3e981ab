package ledger

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// Record notes the runs and edits of a command line that has ended or gone to the
// background, and returns the runs. A line that comes twice is recorded once, and
// a harmless one with no check touches no file.
func (l *Ledger) Record(c evidence.Command) ([]note.Run, error) {
	if l.isTask(c) {
		if c.StillRunning() {
			return nil, nil
		}
		return l.endOwnTask(c)
	}
	start, err := readCall(l.callFile(c))
	if err != nil {
		l.noteMissed()
		return nil, err
	}
	runs, err := l.record(c, start)
	if c.TaskID != "" && len(runs) > 0 {
		start.Actor = c.Actor
		start.ID = c.ID
		start.Line = c.Line
		start.Dialect = c.Dialect
		start.Dir = c.Dir
		if start.Began.IsZero() {
			start.Began = c.End.Add(-c.Duration)
		}
		err = errors.Join(err, writeCall(l.taskFile(c.TaskID), start))
	}
	if start.Trees != nil {
		err = errors.Join(err, disk.Remove(l.callFile(c)))
	}
	return runs, err
}

func (l *Ledger) record(c evidence.Command, start call) ([]note.Run, error) {
	c, _ = l.inContext(c) // Begin has reported any fault
	if start.Began.Before(c.End) && !start.Began.IsZero() {
		c.Duration = c.End.Sub(start.Began)
	}
	events := evidence.Read(c, l.projectOf)

	r := l.NewReader()
	defer r.Close()
	windows := map[string]*window{}
	var runs []note.Run
	for _, event := range events {
		run := event.Run
		if run == nil {
			continue
		}
		if windows[run.Root] == nil {
			w, err := r.openWindow(run.Root, start, events)
			if err != nil {
				return nil, err
			}
			if start.Trees == nil && w.hasSeen(*run) {
				return nil, nil // the first time took the call's file away
			}
			windows[run.Root] = w
		}
		windows[run.Root].bind(run)
		windows[run.Root].examineReplays(run)
		r.examineTests(windows[run.Root], run, runs)
		runs = append(runs, *run)
	}

	err := l.Add(events...)
	for _, run := range runs {
		err = errors.Join(err, l.spool(run, run.ID, git.Locate(run.Root)))
	}
	return runs, err
}

// hasSeen reports whether a run's line has been recorded before, with the same end.
func (w *window) hasSeen(run note.Run) bool {
	return slices.ContainsFunc(w.state.Runs, func(old note.Run) bool {
		return evidence.CallOf(old) == evidence.CallOf(run) && sameExit(old.Exit, run.Exit)
	})
}

func sameExit(a, b *int) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// spool leaves a run for the journal, which keeps the history and masks its arguments and output.
func (l *Ledger) spool(run note.Run, name string, place git.Info) error {
	data, err := json.Marshal(run)
	if err != nil {
		return err
	}
	item := home.SpoolItem{Kind: home.SpoolCheck, ID: stamp.NewID("check", name), Code: note.CodeState{Git: place}, Data: data}
	if err := home.Spool(l.home, item); err != nil {
		return fmt.Errorf("cannot record a check for its commit: %w", err)
	}
	return nil
}
