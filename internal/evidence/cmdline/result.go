package cmdline

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// verdict is a check's result, with its basis or the reason that it has none.
type verdict struct {
	result note.Status
	basis  note.Basis
	reason string
}

func unknown(reason string) verdict { return verdict{result: note.Inconclusive, reason: reason} }

const foundNothing = "it found nothing to check"

// listen reads the output: who printed each part of it, and what that shows of the commands that ran.
func (r *run) listen() {
	r.out = readOutput(r.Ending)
	for _, c := range r.commands {
		if len(c.Checks) > 0 {
			c.words = wordsOf(c.Plan, c.Checks, r.out.lines)
		}
	}
	r.findMarks()
	r.traceVoices()
	r.placeVoices()
	if len(r.commands) == 1 { // its status is the line's, so no words need be matched for that
		return
	}
	for _, c := range r.commands {
		if len(c.Checks) > 0 && r.heard(c) {
			r.facts = append(r.facts, shell.Fact{Steps: []*shell.Step{c.Step}, Shows: shell.DidRun})
		}
	}
	for _, c := range r.commands {
		if len(c.Checks) > 0 && c.outcome(r) == shell.Unproved && r.isAlone(c) && r.showsFailure(c, c.words) && !hasDoubt(c) {
			r.failures = append(r.failures, shell.Fact{Steps: []*shell.Step{c.Step}, Shows: shell.DidFail})
		}
	}
}

func hasDoubt(c *command) bool {
	return slices.ContainsFunc(c.Checks, func(check checks.Planned) bool { return check.Doubt != "" })
}

func (r *run) ending(facts ...[]shell.Fact) shell.Ending {
	return shell.Ending{OK: *r.Exit == 0, AtEnd: r.places.moved, Exists: r.places.exists, Facts: slices.Concat(facts...)}
}

// outcome returns what the exit status proves of a command.
func (c *command) outcome(r *run) shell.Outcome {
	if c.proved == nil {
		c.proved = new(r.script.Prove(c.Step, r.ending()))
	}
	return *c.proved
}

// skipped reports whether a command surely did not run.
func (r *run) skipped(c *command) bool {
	return c.outcome(r) == shell.Skipped || len(r.facts)+len(r.failures) > 0 && r.script.Prove(c.Step, r.ending(r.facts, r.failures)) == shell.Skipped
}

// surelyRan reports whether the line cannot have ended as it did without running a command.
func (r *run) surelyRan(c *command) bool {
	// A head that reads a pipe does not fail, though the prover allows for it.
	heads := shell.Fact{Shows: shell.DidNotFail}
	for _, other := range r.commands {
		if other.Piped && shell.Program(other.Args[0]) == "head" && !other.Hidden {
			heads.Steps = append(heads.Steps, other.Step)
		}
	}
	end := r.ending(r.facts, []shell.Fact{heads})
	end.Open = c.Stdout // a pass is read only from output whose end no filter has cut off
	return !c.Hidden && r.script.MustRun(c.Step, end)
}

// judge gives a check its result, and reports whether it may have run.
func (r *run) judge(c *command, check checks.Planned) (verdict, bool) {
	if r.Exit == nil {
		return unknown("it was interrupted or left running"), !check.Unfounded
	}
	w, lines := c.words, r.linesOf(c)
	if len(c.Checks) > 1 {
		w = wordsOf(check.Plan, []checks.Planned{check}, lines)
	}
	speaks := func(line string) bool { return w.know(line) || w.byHost(line, fails) || runners.Opening.Match(line) }
	unlikely := check.Unfounded || r.places.isMissing(c.Dir) && !r.surelyRan(c)
	if r.skipped(c) || unlikely && !slices.ContainsFunc(lines, speaks) {
		return verdict{}, false
	}
	if !r.places.known(c.Dir) {
		return unknown("byline cannot tell in which folder it ran"), true
	}

	v := r.byStatus(c, check)
	if v.result == note.Inconclusive {
		v = r.byOutput(c, check, w, v.reason)
	}
	switch {
	case v.result != note.Failed && w.idled(check, lines):
		return unknown(foundNothing), true
	case v.result == note.Passed:
		return v, true
	}
	if reason := r.excuse(c, w, lines); reason != "" {
		return unknown(reason), true
	}
	return v, true
}

// byStatus returns what follows from the line's exit status, and from the statuses that its output shows.
func (r *run) byStatus(c *command, check checks.Planned) verdict {
	outcome, basis := c.outcome(r), note.FromExit
	if outcome == shell.Unproved && len(r.facts) > 0 {
		outcome, basis = r.script.Prove(c.Step, r.ending(r.facts)), note.FromOutput
		if outcome == shell.Succeeded && r.objected(c) && !r.printedSuccess(c) {
			outcome = shell.Unproved
		}
	}
	status := r.statusAfter(c)
	switch {
	case outcome == shell.Succeeded && check.Doubt != "":
		return unknown(check.Doubt)
	case outcome == shell.Succeeded:
		return verdict{result: note.Passed, basis: basis}
	case status >= 124 && status < 160: // timeout, not found, not executable, or a signal
		return unknown("it did not start, or was killed")
	case outcome == shell.Failed && !check.Shared:
		return verdict{result: note.Failed, basis: basis}
	case c.Timed:
		return unknown("the command line hides its exit status, and timeout may have ended it")
	case status == 0:
		return unknown("the command line hides its exit status, and its output does not prove a result")
	}
	return unknown("the failure may be another command's")
}

// printedSuccess reports whether the command after c printed an exit status of 0.
func (r *run) printedSuccess(c *command) bool {
	for _, later := range r.commands[c.index+1:] {
		if m := later.mark; m != nil {
			return m.hasStatus && m.line >= 0 && m.status == 0
		}
	}
	return false
}

// byOutput returns what the runner's own words prove, or else the reason that was found before.
func (r *run) byOutput(c *command, check checks.Planned, w *words, reason string) verdict {
	if r.showsFailure(c, w) {
		return verdict{result: note.Failed, basis: note.FromOutput}
	}
	if c.outcome(r) == shell.Failed || len(r.facts) > 0 && r.script.Prove(c.Step, r.ending(r.facts)) == shell.Failed {
		return unknown(reason)
	}
	lenient := len(w.runners) == 1 && w.runners[0].Lenient && len(check.Plan.Hosts) == 0
	if p := r.provesPass(c); p == bySummary || p == bySilence && (check.Doubt == "" || lenient) {
		return verdict{result: note.Passed, basis: note.FromOutput}
	}
	return unknown(reason)
}

// excuse returns why a run that did not pass says nothing against the code, if that is so.
func (r *run) excuse(c *command, w *words, lines []string) string {
	has := func(test func(string) bool) bool { return slices.ContainsFunc(lines, test) }
	failed := has(func(line string) bool { return w.byRunner(line, fails) })
	alone := len(c.Plan.Parts) == 1 && r.isAlone(c)
	switch {
	case (alone || !failed) && has(func(line string) bool { return w.byAny(line, nothing) }), !failed && w.idleStatus(r.statusAfter(c)):
		return foundNothing
	case !failed && has(runners.NotStarted.Match) && !has(func(line string) bool { return w.byRunner(line, closes) || w.byRunner(line, symptom) }):
		return "its runner is not installed, or could not be fetched"
	}
	return ""
}

// isAlone reports whether no other check has the same runner and prints among a command's lines.
func (r *run) isAlone(c *command) bool {
	return !slices.ContainsFunc(c.voices, func(v *voice) bool {
		return slices.ContainsFunc(v.peers, func(p *voice) bool {
			return p.command != c && p.words != nil && slices.ContainsFunc(p.words.runners, func(o *runners.Runner) bool { return slices.Contains(c.words.runners, o) })
		})
	})
}
