package cmdline

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/note"
)

const maxParts = 32 // of one run

// describeParts gives the run of a script or a target its parts, each with its result where the run's own shows it.
func (r *reader) describeParts(run *note.Run, o checkOutput) {
	shares := o.check.Shares
	failed := -1
	reached := 0 // how many of the first shares succeeded, unless the script hides their status
	switch run.Result {
	case note.Passed:
		reached = len(shares)
	case note.Failed:
		failed = failedShare(o)
		if stopsAtFirstFailure(o) && o.check.Elsewhere == "" {
			reached = failed
		}
	default:
		if run.NeverStarted && stopsAtFirstFailure(o) && o.check.Elsewhere == "" {
			reached = shareThatGaveUp(o)
		}
	}
	testsPassed := false
	for i, share := range shares {
		part := share.Part
		if i == failed {
			part.Result = note.Failed
		} else if i < reached && share.Proved && r.checkedSomething(o.of(share)) {
			part.Result = note.Passed
			testsPassed = testsPassed || part.Kind == note.Test
		}
		if i < maxParts {
			run.Parts = append(run.Parts, part)
		}
	}
	if run.Tests == note.WithTests && run.Result == note.Passed && !testsPassed {
		run.Tests = "" // its test runner found none
	}
}

func (r *reader) checkedSomething(o checkOutput) bool {
	return !r.checkedNothing(o) && !lacksRequiredSummary(o)
}

// stopsAtFirstFailure reports whether a script's runners run one by one, with no other program that could print their lines.
func stopsAtFirstFailure(o checkOutput) bool {
	plan := o.check.Plan
	overlapping := plan.Overlapping || o.command.Plan.Overlapping
	return !overlapping && !plan.Unordered && !plan.HasUnknown()
}

// failedShare returns the index of the one share of a failed script that can have printed its failure, or -1.
func failedShare(o checkOutput) int {
	if len(o.check.Shares) == 1 && len(o.check.Plan.Parts) == 1 && len(o.check.Plan.Inner) == 0 {
		return 0
	}
	found := -1
	for i, share := range o.check.Shares {
		own := o.of(share)
		failed := own.runnerPrinted(fails)
		switch {
		case failed && found < 0:
			found = i
		case failed, found < 0 && own.runnerPrinted(symptom):
			return -1
		}
	}
	return found
}

// shareThatGaveUp returns the index of the first share that can have said that it found nothing to check, or -1.
func shareThatGaveUp(o checkOutput) int {
	return slices.IndexFunc(o.check.Shares, func(share checks.Share) bool { return o.of(share).runnerPrinted(nothing) })
}

// of returns a script's output as that of one of its shares.
func (o checkOutput) of(share checks.Share) checkOutput {
	o.patterns = &patterns{hosts: o.check.Plan.Hosts}
	o.check = checks.Planned{Run: note.Run{Kind: share.Part.Kind, Command: share.Part.Command}}
	if share.Runner != nil && share.Runner.Output != nil {
		o.patterns.runners = []*runners.Runner{share.Runner}
		o.check.Plan.Parts = []checks.Part{{Runner: share.Runner}}
	}
	return o
}
