package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// conclusion is a check's result, with its basis or the reason that it has none.
type conclusion struct {
	result       note.Status
	basis        note.Basis
	reason       string
	neverStarted bool
}

func unknown(reason string) conclusion { return conclusion{result: note.Inconclusive, reason: reason} }

const interrupted = "it was interrupted or left running"

// checkOutput is one check of a command, with the lines that it may have printed.
type checkOutput struct {
	command  *command
	check    checks.Planned
	patterns *patterns
	lines    []string
}

func (r *reader) outputOf(c *command, check checks.Planned) checkOutput {
	o := checkOutput{command: c, check: check, patterns: c.patterns, lines: r.linesOf(c.streams...)}
	if len(c.Checks) > 1 {
		o.patterns = patternsOf(check.Plan, []checks.Planned{check}, o.lines)
	}
	return o
}

// runnerPrinted reports whether one of the lines passes a test for one of the check's runners.
func (o checkOutput) runnerPrinted(test lineTest) bool {
	return slices.ContainsFunc(o.lines, func(line string) bool { return o.patterns.byRunner(line, test) })
}

// readCheck returns a check's run, unless it surely did not begin.
func (r *reader) readCheck(c *command, check checks.Planned) (note.Run, bool) {
	if check.InGitHook {
		return r.readHookCheck(c, check)
	}
	if r.end.Exit == nil {
		return r.report(c, check, unknown(interrupted)), !check.Unfounded
	}
	o := r.outputOf(c, check)
	if !r.mayHaveRun(o) {
		return note.Run{}, false
	}
	if !r.places.known(c.Dir) {
		return r.report(c, check, unknown("byline cannot tell in which folder it ran")), true
	}
	tests := r.readTests(o)
	run := r.report(c, check, r.conclude(o, tests))
	r.describeParts(&run, o)
	if !run.NeverStarted {
		r.describeTests(&run, o, tests)
	}
	return run, true
}

func (r *reader) mayHaveRun(o checkOutput) bool {
	c := o.command
	if r.skipped(c) {
		return false
	}
	unlikely := o.check.Unfounded || r.places.isMissing(c.Dir) && !r.surelyRan(c)
	if !unlikely {
		return true
	}
	return slices.ContainsFunc(o.lines, func(line string) bool {
		return o.patterns.know(line) || o.patterns.byHost(line, fails) || runners.Opening.Match(line)
	})
}

// conclude gives a check its result.
func (r *reader) conclude(o checkOutput, tests testResults) conclusion {
	found := r.byStatus(o)
	if found.result == note.Inconclusive {
		found = r.byOutput(o, found.reason)
	}
	if found.result != note.Failed && tests.countsFailure {
		return conclusion{result: note.Failed, basis: note.FromOutput}
	}
	if found.result != note.Passed && len(tests.failing) == 0 {
		if reason := r.whyNeverStarted(o); reason != "" {
			return neverStarted(reason)
		}
	}
	if found.result == note.Failed {
		return found
	}
	if r.checkedNothing(o) {
		if found.result != note.Passed && r.mayHideFailure(o.command) {
			return unknown(foundNothing)
		}
		return neverStarted(foundNothing)
	}
	if found.result == note.Passed && lacksRequiredSummary(o) {
		return unknown("it printed no summary, so it may have found nothing to check")
	}
	if found.result == note.Passed && o.check.Elsewhere != "" {
		return unknown(o.check.Elsewhere)
	}
	if found.result == note.Passed && tests.staleReplay {
		return unknown(runners.StaleReplay)
	}
	return found
}

// mayHideFailure reports whether a command may have failed with nothing to show it.
func (r *reader) mayHideFailure(c *command) bool {
	if r.outcome(c) != shell.Unproved {
		return r.outcome(c) != shell.Succeeded
	}
	return !slices.ContainsFunc(r.currentStreams(c), func(s *stream) bool { return s.complete && r.viewOf(s).isWhole() })
}

// byStatus returns what follows from the line's exit status, and from the statuses that its output shows.
func (r *reader) byStatus(o checkOutput) conclusion {
	c := o.command
	outcome := r.outcomeWithFacts(c)
	basis := note.FromExit
	if r.outcome(c) == shell.Unproved {
		basis = note.FromOutput
		if outcome == shell.Succeeded && r.passIsRuledOut(c) && !r.printedSuccess(c) {
			outcome = shell.Unproved
		}
	}
	status := r.statusAfter(c)
	switch {
	case outcome == shell.Succeeded && o.check.Doubt != "":
		return unknown(o.check.Doubt)
	case outcome == shell.Succeeded:
		return conclusion{result: note.Passed, basis: basis}
	case status >= 124 && status < 160: // timeout, not found, not executable, or a signal
		return unknown("it did not start, or was killed")
	case outcome == shell.Failed && r.mayFailOnStandardError():
		return unknown("Windows PowerShell fails a command whose standard error is redirected, if it writes any")
	case outcome == shell.Failed && !o.check.Shared:
		return conclusion{result: note.Failed, basis: basis}
	case c.Timed:
		return unknown("the command line hides its exit status, and timeout may have ended it")
	case status == 0:
		return unknown("the command line hides its exit status, and its output does not prove a result")
	}
	return unknown("the failure may be another command's")
}

// mayFailOnStandardError reports whether the line's status may be that of PowerShell 5.1, for a program that exited with 0.
func (r *reader) mayFailOnStandardError() bool {
	if !r.line.PowerShell || *r.end.Exit != 1 {
		return false
	}
	return strings.Contains(r.line.Text, "2>") || strings.Contains(r.line.Text, "*>")
}

// printedSuccess reports whether the command after c printed an exit status of 0.
func (r *reader) printedSuccess(c *command) bool {
	for _, later := range r.commands[c.index+1:] {
		if m := later.mark; m != nil {
			return m.hasStatus && m.line >= 0 && m.status == 0
		}
	}
	return false
}

// byOutput returns what the runner's own lines prove, or else the reason that was found before.
func (r *reader) byOutput(o checkOutput, reason string) conclusion {
	if r.showsFailure(o.command, o.patterns) {
		return conclusion{result: note.Failed, basis: note.FromOutput}
	}
	if r.outcomeWithFacts(o.command) == shell.Failed {
		return unknown(reason)
	}
	proof := r.provesPass(o.command)
	if proof == bySummary || proof == bySilence && silenceSuffices(o) {
		return conclusion{result: note.Passed, basis: note.FromOutput}
	}
	return unknown(reason)
}

// silenceSuffices reports whether nothing is in doubt, or only the exit status of a runner such as `gofmt -l`.
func silenceSuffices(o checkOutput) bool {
	if o.check.Doubt == "" {
		return true
	}
	known := o.patterns.runners
	return len(known) == 1 && known[0].Lenient && len(o.check.Plan.Hosts) == 0
}
