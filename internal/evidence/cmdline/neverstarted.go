package cmdline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const foundNothing = "it found nothing to check"

// The statuses with which a shell gives up on a command.
const (
	notExecutable = 126
	notFound      = 127
)

func neverStarted(reason string) conclusion {
	return conclusion{result: note.Inconclusive, reason: reason, neverStarted: true}
}

// whyNeverStarted returns why a run that did not pass says nothing against the code, if that is so.
func (r *reader) whyNeverStarted(o checkOutput) string {
	if slices.ContainsFunc(o.lines, func(line string) bool { return o.patterns.match(runners.BrokenCode, line) }) {
		return ""
	}
	failed := o.runnerPrinted(fails)
	status := r.statusAfter(o.command)

	// A runner that gives up may print its usual line of failure too. Beside other runners, that line may be theirs.
	isOnlyRunner := len(o.command.Plan.Parts) == 1 && len(o.command.Plan.Inner) == 0 && r.isAlone(o.command)
	gaveUp := slices.ContainsFunc(o.lines, func(line string) bool { return o.patterns.byAny(line, nothing) })
	if gaveUp && (isOnlyRunner || !failed) {
		return "it found nothing to check, or refused its arguments"
	}
	if failed {
		return ""
	}
	if known := o.patterns.runners; len(known) == 1 && shell.OneOf(strconv.Itoa(status), known[0].Output.NothingExits) {
		return foundNothing
	}
	if o.runnerPrinted(closes) || o.runnerPrinted(symptom) {
		return ""
	}
	switch {
	case slices.ContainsFunc(o.lines, runners.NotStarted.Match):
		return "its runner is not installed, or could not be fetched"
	case slices.ContainsFunc(o.firstLines(), isRefusal):
		return "its arguments, its folder or its script were refused"
	case r.outcome(o.command) == shell.Failed && (status == notExecutable || status == notFound):
		return "it did not start"
	}
	return ""
}

// isRefusal leaves out the complaints of a filter, which does not keep a check from starting.
func isRefusal(line string) bool {
	program, _, _ := strings.Cut(line, ":")
	return runners.Refusal.Match(line) && !shell.OneOf(program, textTools)
}

// firstLines returns the first line that no launcher printed. Under make or the
// like, that may be the echo of a command, so the next one comes with it.
func (o checkOutput) firstLines() []string {
	lines := slices.DeleteFunc(slices.Clone(o.lines), func(line string) bool {
		return isLauncherLine(line) || echoesPart(o.check.Plan, line)
	})
	wanted := 1
	if len(o.check.Plan.Hosts) > 0 && o.check.Plan.Script == "" {
		wanted = 2
	}
	return lines[:min(len(lines), wanted)]
}

// checkedNothing reports whether a check is shown to have looked at nothing.
func (r *reader) checkedNothing(o checkOutput) bool {
	// Go's runner says when it finds no tests, so the project is searched only for one that does not.
	if o.check.Kind != note.Test && o.check.Sources() == checks.Missing {
		return true
	}
	for _, host := range o.patterns.hosts {
		if some, none := host.Work(o.lines); none && !some {
			return true
		}
		if wasLeftUndone(o, host) {
			return true
		}
	}
	empty := false
	for _, runner := range o.patterns.runners {
		if runner.Kind != o.check.Kind {
			continue
		}
		some, none := runner.Output.Work(o.patterns.linesFor(runner.Output, o.lines))
		if some {
			return false
		}
		empty = empty || none
	}
	return empty
}

// wasLeftUndone reports whether make found nothing to do for the check's own target. A build may be up to date, but no other check.
func wasLeftUndone(o checkOutput, host *runners.Output) bool {
	if o.check.Kind == note.Build {
		return false
	}
	return slices.ContainsFunc(o.lines, func(line string) bool {
		task := host.LeftUndone(line)
		return task != "" && o.check.Command == "make "+task
	})
}

// lacksRequiredSummary reports whether a runner that passes in silence when it finds no tests has said nothing.
func lacksRequiredSummary(o checkOutput) bool {
	return slices.ContainsFunc(o.check.Plan.Parts, func(part checks.Part) bool {
		if part.Runner == nil || !part.Runner.Output.MustClose {
			return false
		}
		return !slices.ContainsFunc(o.lines, part.Runner.Output.Closes)
	})
}
