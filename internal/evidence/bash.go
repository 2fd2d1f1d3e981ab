package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

func (call Command) bash() (acts []act) {
	script, err := shell.Parse(call.Line)
	if err != nil || call.Dialect != Bash { // whatever it did, it may have changed files
		return changed(call.Dir)
	}
	at := &places{call: call, script: script}
	var late []act
	nChecks, nEdits := 0, 0
	for _, step := range script.Steps {
		found := checks.Inspect(step, func() string { return cmp.Or(at.find(step.Dir), call.Dir) })
		var ran, edits []act
		for _, c := range found.Checks {
			if a, ok := call.ran(c, step, at); ok {
				ran = append(ran, a)
			}
		}
		for _, path := range found.Edits[:min(len(found.Edits), maxPaths)] {
			edits = append(edits, changed(at.written(step.Dir, path))...)
		}
		switch {
		case step.Detached:
			acts, late = append(acts, ran...), append(late, edits...)
		case found.EditsFirst:
			acts = append(append(acts, edits...), ran...)
		default:
			acts = append(append(acts, ran...), edits...)
		}
		// What is left unread may hold a failure or an edit.
		if nChecks, nEdits = nChecks+len(found.Checks), nEdits+len(found.Edits); nChecks > maxPerCall || nEdits > maxPaths {
			late = slices.Concat(late, changed(call.Dir), changed(at.written(step.Dir, ".")))
			break
		}
	}
	return append(acts, late...)
}

// ran gives a check its result, and reports whether it is to be recorded.
func (call Command) ran(c checks.Check, step *shell.Step, at *places) (act, bool) {
	if call.Background {
		return act{}, false
	}
	check := note.Check{
		Actor: call.Actor, Kind: c.Kind, Scope: note.Targeted, Command: c.Command, Result: note.Inconclusive,
		Exit: call.Exit, Began: call.End.Add(-call.Duration).UTC(), Ended: call.End.UTC(),
	}
	if c.Full() {
		check.Scope = note.Full
	}
	outcome := shell.Unproved
	if check.Exit != nil {
		placed := at.find(step.Dir) != "" && at.sure(step.Dir)
		outcome = at.script.Prove(step, shell.Ending{OK: *check.Exit == 0, AtEnd: at.moved, Exists: at.exists})
		if !placed && outcome != shell.Skipped {
			outcome, check.Reason = shell.Unproved, "byline cannot tell in which folder it ran"
		}
	}
	switch {
	case outcome == shell.Skipped:
		return act{}, false
	case check.Exit == nil:
		check.Reason = "it was interrupted or left running"
	case outcome == shell.Succeeded && c.Doubt != "":
		check.Reason = c.Doubt
	case outcome == shell.Succeeded && checks.Vacuous(c, call.Output):
		check.Reason = "it found nothing to check"
	case outcome == shell.Succeeded:
		check.Result = note.Passed
	case *check.Exit >= 124 && *check.Exit < 160: // timeout, not found, not executable, or a signal
		check.Reason = "it did not start, or was killed"
	case *check.Exit == 0:
		check.Reason = cmp.Or(check.Reason, "the command line hides its exit status")
	case outcome != shell.Failed || c.Shared:
		check.Reason = cmp.Or(check.Reason, "the failure may be another command's")
	case checks.NeverStarted(call.Output):
		check.Reason = "its runner is not installed, or could not be fetched"
	default:
		check.Result = note.Failed
	}
	args := strings.ReplaceAll(strings.Join(step.Args, " "), shell.Unknown, "$…")
	return act{root: c.Root, check: check, reach: c.Reach, args: plain.HeadTail(args, maxText)}, true
}
