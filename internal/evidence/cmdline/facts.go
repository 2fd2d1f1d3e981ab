package cmdline

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// divideOutput works out who printed each part of the output, and what that shows of the commands that ran.
func (r *reader) divideOutput() {
	r.out = readOutput(r.end)
	checking := slices.DeleteFunc(slices.Clone(r.commands), func(c *command) bool { return len(c.Checks) == 0 })
	for _, c := range checking {
		c.patterns = patternsOf(c.Plan, c.Checks, r.out.lines)
	}
	r.findMarks()
	r.streams = traceStreams(r.commands)
	r.placeStreams()
	if len(r.commands) == 1 {
		return // its status is the line's, so no lines need be matched for that
	}
	for _, c := range r.commands {
		answered := c.query != nil && r.answerTo(c).Result != note.Inconclusive
		if answered || len(c.Checks) > 0 && r.showsStart(c) {
			r.facts = append(r.facts, factOf(c, shell.DidRun))
		}
	}
	for _, c := range checking {
		if r.surelyExitedWithFailure(c) {
			r.failures = append(r.failures, factOf(c, shell.DidFail))
		}
	}
}

func factOf(c *command, shows shell.Observation) shell.Fact {
	return shell.Fact{Steps: []*shell.Step{c.Step}, Shows: shows}
}

// surelyExitedWithFailure reports whether the output shows a failing status that the line's own does not.
func (r *reader) surelyExitedWithFailure(c *command) bool {
	if slices.ContainsFunc(c.Checks, func(check checks.Planned) bool { return check.Doubt != "" }) {
		return false // it may have swallowed the failure
	}
	return r.outcome(c) == shell.Unproved && r.isAlone(c) && r.showsFailure(c, c.patterns)
}

func (r *reader) ending(facts ...[]shell.Fact) shell.Ending {
	return shell.Ending{OK: *r.end.Exit == 0, AtEnd: r.places.moved, Exists: r.places.exists, Facts: slices.Concat(facts...)}
}

// outcome returns what the exit status proves of a command.
func (r *reader) outcome(c *command) shell.Outcome {
	if c.proved == nil {
		c.proved = new(r.script.Prove(c.Step, r.ending()))
	}
	return *c.proved
}

// outcomeWithFacts also goes by what the output shows of the commands that ran.
func (r *reader) outcomeWithFacts(c *command) shell.Outcome {
	if r.outcome(c) != shell.Unproved || len(r.facts) == 0 {
		return r.outcome(c)
	}
	return r.script.Prove(c.Step, r.ending(r.facts))
}

// skipped reports whether a command surely did not run.
func (r *reader) skipped(c *command) bool {
	if r.outcome(c) == shell.Skipped {
		return true
	}
	if len(r.facts) == 0 && len(r.failures) == 0 {
		return false
	}
	return r.script.Prove(c.Step, r.ending(r.facts, r.failures)) == shell.Skipped
}

// surelyRan reports whether the line cannot have ended as it did without running a command.
func (r *reader) surelyRan(c *command) bool {
	if c.Hidden {
		return false
	}
	// A head that reads a pipe does not fail, though the prover allows for it.
	heads := shell.Fact{Shows: shell.DidNotFail}
	for _, other := range r.commands {
		if other.Piped && shell.Program(other.Args[0]) == "head" && !other.Hidden {
			heads.Steps = append(heads.Steps, other.Step)
		}
	}
	end := r.ending(r.facts, []shell.Fact{heads})
	end.Open = c.Stdout // a pass is read only from output whose end no filter has cut off
	return r.script.MustRun(c.Step, end)
}
