package cmdline

import (
	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// verdict is a check's result, with its basis or the reason that it has none.
type verdict struct {
	result        note.Status
	basis, reason string
}

func unknown(reason string) verdict { return verdict{result: note.Inconclusive, reason: reason} }

// judge gives a check its result, and reports whether it may have run.
func (r *run) judge(c *command, check checks.Check) (verdict, bool) {
	if r.Exit == nil {
		return unknown("it was interrupted or left running"), true
	}
	exit := *r.Exit
	outcome := r.script.Prove(c.Step, shell.Ending{OK: exit == 0, AtEnd: r.places.moved, Exists: r.places.exists})
	switch {
	case outcome == shell.Skipped:
		return verdict{}, false
	case !r.places.known(c.Dir):
		return unknown("byline cannot tell in which folder it ran"), true
	case outcome == shell.Succeeded && check.Doubt != "":
		return unknown(check.Doubt), true
	case outcome == shell.Succeeded && checks.Vacuous(check, r.Output):
		return unknown("it found nothing to check"), true
	case outcome == shell.Succeeded:
		return verdict{result: note.Passed, basis: ByExit}, true
	case exit >= 124 && exit < 160: // timeout, not found, not executable, or a signal
		return unknown("it did not start, or was killed"), true
	case exit == 0:
		return unknown("the command line hides its exit status"), true
	case outcome != shell.Failed || check.Shared:
		return unknown("the failure may be another command's"), true
	case checks.NeverStarted(r.Output):
		return unknown("its runner is not installed, or could not be fetched"), true
	}
	return verdict{result: note.Failed, basis: ByExit}, true
}
