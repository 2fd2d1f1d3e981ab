package evidence

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// act is one thing that a call did to a workspace: an edit of path, or else a check.
type act struct {
	root, path string
	echo       bool // the edit was made in another workspace, such as a submodule
	check      note.Check
	reach      checks.Reach
	args       string
}

// Record notes the checks and edits of a finished command line. A line that comes
// twice is recorded once, and one with neither touches no file.
func (l *Ledger) Record(call Command) error { return l.recordActs(call, call.bash()) }

// RecordEdit notes that an editing tool changed a file.
func (l *Ledger) RecordEdit(edit FileEdit) error {
	return l.recordActs(Command{Actor: edit.Actor, End: edit.End}, changed(edit.Path))
}

func (l *Ledger) recordActs(call Command, acts []act) error {
	var errs []error
	latest := ""
	for _, a := range acts {
		if !a.echo {
			latest = a.root
		}
	}
	for len(acts) > 0 {
		root := acts[0].root
		here := slices.DeleteFunc(slices.Clone(acts), func(a act) bool { return a.root != root })
		acts = slices.DeleteFunc(acts, func(a act) bool { return a.root == root })
		if err := l.locked(func() error { return l.record(call, root, here) }); err != nil {
			if slices.ContainsFunc(here, act.isEdit) {
				spoil(l.file(root, "", editsExt), err)
			}
			if slices.ContainsFunc(here, func(a act) bool { return !a.isEdit() && a.check.Result != note.Passed }) {
				spoil(l.file(root, call.Session, sessionExt), err)
			}
			errs = append(errs, fmt.Errorf("cannot record evidence: %w", err))
		}
	}
	if latest != "" {
		errs = append(errs, l.extendTrail(call.Actor, latest))
	}
	return errors.Join(errs...)
}

func (a act) isEdit() bool { return a.path != "" }

const maxPath = 4096

func changed(path string) (acts []act) {
	for i, f := range workspace.Changed(path[:min(len(path), maxPath)]) {
		acts = append(acts, act{root: f.Root, path: f.Path, echo: i > 0})
	}
	return acts
}

func (l *Ledger) record(call Command, root string, acts []act) error {
	edits, err := l.loadEdits(root)
	if err != nil {
		return err
	}
	var s *session
	var sessionErr error
	id := digest(call.Session, call.Agent, call.ID, call.Line, strconv.FormatBool(call.Exit != nil && *call.Exit == 0))
	if call.ID == "" {
		id = digest(id, call.End.String())
	}
	if slices.ContainsFunc(acts, func(a act) bool { return !a.isEdit() }) {
		// If that file is refused, the edits still count for other sessions.
		if s, sessionErr = l.loadSession(root, call.Session); slices.Contains(s.Calls, id) {
			return nil
		}
	}
	dirty := edits.begin()
	seq := edits.before(call.End.Add(-call.Duration), call.End)
	overlapped := seq != edits.Seq
	var runs []run
	for i, a := range acts {
		if a.isEdit() {
			if err := edits.add(call.Actor, a.path, call.End); err != nil {
				return err
			}
			if dirty = true; !overlapped {
				seq = edits.Seq
			}
			continue
		}
		e := entry{a.check, bounded(a.reach), id + "." + strconv.Itoa(i), seq}
		s.Standing = admit(s.Standing, e)
		runs = append(runs, run{version, e.ID, Run{e.Check, a.args, plain.HeadTail(call.Output, maxOutput)}})
	}
	// Edits go first: a kill between the two files then leaves a stale check, not a fresh one.
	if dirty {
		err = seal(l.file(root, "", editsExt), edits, edits.lines)
	}
	if err = errors.Join(err, sessionErr); err == nil && runs != nil {
		s.Calls = append(last(s.Calls, maxEvents-1), id)
		err = errors.Join(l.remember(s, runs), seal(l.file(root, s.ID, sessionExt), s, nil))
	}
	return errors.Join(err, appendTo(l.path("tally"), make([]byte, len(acts))))
}

// bounded keeps a reach small, since every stamp reads it. One that is cut
// down is covered only by itself or by a check of its whole module.
func bounded(r checks.Reach) checks.Reach {
	const limit = 200
	if text := fmt.Sprint(r.Paths); len(text) > limit {
		r.Paths, r.Filter = []string{shell.Join(r.Module, "...")}, r.Filter+text
	}
	for _, text := range []*string{&r.Filter, &r.Variant} {
		if *text != "" {
			*text = digest(*text)
		}
	}
	r.Extras, r.Implied = concealed(r.Extras), concealed(r.Implied)
	return r
}

// concealed returns a short list of extras without their values, which may be secrets.
func concealed(extras []string) []string {
	extras = slices.Compact(slices.Sorted(slices.Values(extras)))
	if text := strings.Join(extras, " "); len(extras) > maxExtras || len(text) > maxText {
		return []string{digest(text)}
	}
	for i, extra := range extras {
		if name, value, ok := strings.Cut(extra, "="); ok {
			extras[i] = name + "=" + digest(value)
		}
	}
	return extras
}
