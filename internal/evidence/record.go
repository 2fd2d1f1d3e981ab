package evidence

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/cmdline"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// Record notes the checks and edits of a command line that has ended or gone to
// the background, and returns the checks. A line that comes twice is recorded once,
// and a harmless one with no check touches no file.
func (l *Ledger) Record(c Command) ([]Finished, error) {
	r := l.newRecording(c)
	if len(r.effects) == 0 {
		return nil, nil
	}
	if r.hasChecks && !c.stillRunning() && l.isTask(c) {
		return l.endOwnTask(c)
	}
	var startErr error
	if r.hasChecks {
		r.start, startErr = l.loadStart(c)
	}
	finished, err := r.record()
	if r.hasChecks && startErr == nil {
		err = errors.Join(err, remove(l.startFile(c)))
	}
	if c.TaskID != "" && !r.repeated {
		t := task{c.Actor, c.ID, c.Line, c.Dialect, c.Dir, c.End.Add(-c.Duration), r.resumed, r.id}
		err = errors.Join(err, seal(l.taskFile(c.TaskID), t, nil))
	}
	return finished, errors.Join(startErr, err, r.extendTrail())
}

// RecordEdit notes that an editing tool changed a file.
func (l *Ledger) RecordEdit(e FileEdit) error {
	r := &recording{Ledger: l, Command: Command{Actor: e.Actor, End: e.End}}
	r.latest = r.addEdit(e.Path, false)
	_, err := r.record()
	return errors.Join(err, r.extendTrail())
}

// recording is one call on its way into the ledger.
type recording struct {
	*Ledger
	Command
	id        string
	replaces  string // the id of the call's earlier record, made while it was still running
	start     start
	effects   []*effect
	hasChecks bool
	latest    string // the workspace in which it shows the agent to be working, if any

	repeated bool  // it had been recorded before
	resumed  start // the start, for the rest of a line that is still running
}

// effect is what a call did in one workspace.
type effect struct {
	root   string
	edits  []edit
	checks []note.Run
}

func (l *Ledger) newRecording(c Command) *recording {
	r := &recording{Ledger: l, Command: c}
	r.id = digest(c.Session, c.Agent, c.ID, c.Line, strconv.FormatBool(c.Exit != nil && *c.Exit == 0))
	if c.ID == "" {
		r.id = digest(r.id, c.End.String())
	}
	reading := cmdline.Read(c.line(), c.ending())
	guessed := false
	for _, change := range reading.Changes {
		path := change.Path
		info, err := os.Lstat(path)
		guess := err == nil && info.IsDir()
		root := r.addEdit(path, guess)
		// An unknown command shows where the agent works only if the line moved to run it.
		if root != "" && (!guess || !guessed && root != workspace.Root(workspace.Real(c.Dir))) {
			r.latest = root
		}
		guessed = guessed || guess
	}
	for _, check := range reading.Runs {
		e := r.effectIn(check.Root)
		e.checks = append(e.checks, check)
		if len(e.edits) == 0 && (check.Before != note.Undisturbed || check.After != note.Undisturbed) {
			r.addEdit(check.Root, true)
		}
		r.hasChecks, r.latest = true, check.Root
	}
	return r
}

func (r *recording) effectIn(root string) *effect {
	i := slices.IndexFunc(r.effects, func(e *effect) bool { return e.root == root })
	if i >= 0 {
		return r.effects[i]
	}
	r.effects = append(r.effects, &effect{root: root})
	return r.effects[len(r.effects)-1]
}

// addEdit adds a change to each workspace that it touches, and returns the path's own.
func (r *recording) addEdit(path string, guess bool) (root string) {
	const maxPath = 4096
	for _, file := range slices.Backward(workspace.Changed(path[:min(len(path), maxPath)])) {
		e := r.effectIn(file.Root)
		e.edits = append(e.edits, edit{At: r.End.UnixNano(), Path: file.Path, Actor: r.Actor, Guess: guess})
		root = file.Root
	}
	return root
}

func (r *recording) extendTrail() error {
	if r.latest == "" {
		return nil
	}
	return r.Ledger.extendTrail(r.Actor, r.latest)
}

func (r *recording) record() (all []Finished, err error) {
	k, cancel := r.newLooker()
	defer cancel()
	r.resumed.At = r.start.At
	for _, e := range r.effects {
		finished, recordErr := r.recordEffect(k, e)
		all = append(all, finished...)
		if recordErr == nil {
			continue
		}
		if len(e.edits) > 0 {
			invalidate(r.file(e.root, "", editsExt), recordErr)
		}
		if slices.ContainsFunc(e.checks, func(c note.Run) bool { return c.Result != note.Passed }) {
			invalidate(r.file(e.root, r.Session, sessionExt), recordErr)
		}
		err = errors.Join(err, fmt.Errorf("cannot record evidence: %w", recordErr))
	}
	return all, err
}

func (r *recording) recordEffect(k *looker, e *effect) (finished []Finished, err error) {
	// A call with a check may come twice, and then only its first record may count as an edit.
	var marks int64
	if len(e.checks) == 0 && r.mark(e.root) == nil {
		marks = 1
	}
	var w *window
	if len(e.checks) > 0 {
		w = k.openWindow(e, r.start) // before the lock is taken, as it is slow
	}
	err = r.locked(func() error {
		edits, err := r.loadEdits(e.root, marks)
		if err != nil {
			return err
		}
		if w != nil {
			finished, err = r.recordChecks(w, edits)
			return err
		}
		return r.recordEdits(e, edits)
	})
	return finished, err
}

func (r *recording) recordEdits(e *effect, edits *edits) error {
	edits.startIfNew()
	for _, change := range e.edits {
		edits.add(change)
	}
	if err := r.saveEdits(edits); err != nil {
		return err
	}
	return appendTo(r.path("tally"), make([]byte, len(e.edits)+len(e.checks)))
}

func (r *recording) recordChecks(w *window, edits *edits) (finished []Finished, err error) {
	s, sessionErr := r.loadSession(w.root, r.Session)
	if slices.Contains(s.Calls, r.id) {
		r.repeated = true
		return nil, nil
	}
	w.compareWithEdits(edits, r.End)
	// Edits go first, so a kill between the two files leaves a stale check and not a
	// fresh one. They count for other sessions even if this one's file is refused.
	if err := errors.Join(r.recordEdits(w.effect, edits), sessionErr); err != nil {
		return nil, err
	}
	r.resumed.Workspaces = append(r.resumed.Workspaces, workspaceStart{w.root, w.before, w.seqFor(true, edits)})

	if r.replaces != "" {
		s.Checks = slices.DeleteFunc(s.Checks, func(e entry) bool { return strings.HasPrefix(e.ID, r.replaces) })
	}
	var runs []run
	for i, check := range w.checks {
		e := r.newEntry(check, i)
		e.Seq = w.seqFor(check.After == note.Undisturbed, edits)
		w.bind(&e, check)
		s.Checks = keep(s.Checks, e)
		runs = append(runs, run{version, e.ID, r.replaces, Run{e.Run, check.Args, plain.HeadTail(r.Output, maxOutput)}})
		finished = append(finished, e.Finished)
	}
	s.Calls = append(last(s.Calls, maxEvents-1), r.id)
	// No status depends on the history, so the session is saved even without it.
	historyErr := r.remember(s, runs)
	return finished, errors.Join(historyErr, seal(r.file(w.root, s.ID, sessionExt), s, nil))
}

func (r *recording) newEntry(c note.Run, index int) entry {
	check := note.Run{
		Actor: r.Actor, Kind: c.Kind, Scope: note.Targeted, Command: c.Command, Tests: c.Tests,
		Result: c.Result, Basis: c.Basis, Reason: c.Reason, Exit: r.ending().Exit,
		Began: r.End.Add(-r.Duration).UTC(), Ended: r.End.UTC(),
	}
	if c.Full() {
		check.Scope = note.Full
	}
	if r.stillRunning() {
		check.Reason = "it is running in the background"
	}
	id := r.id + "-" + digest(c.Root)[:4] + "-" + strconv.Itoa(index)
	check.Reach, check.ID, check.Root = bounded(c.Reach), id, c.Root
	return entry{Finished: Finished{check}, ReadsProse: c.ReadsProse}
}
