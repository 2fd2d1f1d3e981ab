package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxTaskDepth = 4   // of scripts that call scripts
	maxEffort    = 400 // tasks, lines and commands read for one check
	fileEffort   = 4   // what a file counts for
)

// search is the reading of a task, and of all that it calls, for one kind of check.
type search struct {
	kind note.Kind // none while the kind of a task is being found
	left int       // of maxEffort
}

// searchFor returns the search that the command is a part of, or else begins one.
func (c *command) searchFor(kind note.Kind) *search {
	if c.search != nil {
		return c.search
	}
	return &search{kind: kind, left: maxEffort}
}

// spend reports whether there was that much effort left.
func (q *search) spend(effort int) bool {
	q.left -= effort
	return !q.exhausted()
}

func (q *search) exhausted() bool { return q.left < 0 }

// mayReadFile reports whether the search that the command is a part of, if any, can afford another file.
func (c *command) mayReadFile() bool { return c.search == nil || c.search.spend(fileEffort) }

// followed is a command of a script, with its reading.
type followed struct {
	step    *shell.Step
	reading reading
}

// follow reads shell code that runs in dir.
func (c *command) follow(q *search, dir, code string) (r reading) {
	if !q.spend(1) || c.depth >= maxTaskDepth {
		return onTrust()
	}
	script, err := shell.ParseScript(code)
	if err != nil {
		return onTrust()
	}
	var commands []followed
	for _, step := range script.Steps {
		if isChore(step) {
			continue
		}
		if !q.spend(1) {
			r.add(onTrust())
			break
		}
		next := c.step(q, dir, step)
		if q.kind != "" && next.shares != nil && !mustSucceed(script, step) {
			next.shares = unproved(next.shares)
		}
		r.add(next)
		commands = append(commands, followed{step: step, reading: next})
	}
	if q.kind != "" {
		r.weigh(script, commands)
	}
	return r
}

func isChore(step *shell.Step) bool {
	if step.Expanded || step.Function { // its commands are steps of their own
		return true
	}
	return len(step.Args) == 0 || shell.OneOf(step.Args[0], chores)
}

// mustSucceed reports whether a script can exit with 0 only if a step ran and succeeded.
func mustSucceed(script *shell.Script, step *shell.Step) bool {
	return slices.Equal(script.Outcomes(step), []shell.Outcome{shell.Succeeded})
}

// weigh notes what the script's exit status proves of the commands that are its check.
func (r *reading) weigh(script *shell.Script, commands []followed) {
	var all, check, assertions []*shell.Step
	for _, c := range commands {
		all = append(all, c.step)
		if c.reading.role == r.role && r.role != chore {
			check = append(check, c.step)
		}
		if isAssertion(c.step.Args) {
			assertions = append(assertions, c.step)
		} else if c.reading.role >= program {
			assertions = nil
		}
	}
	if all != nil && !script.StopsAtFailure(all...) {
		r.plan.disorder()
	}
	if check != nil {
		outcomes := script.Outcomes(check...)
		r.masked = r.masked || outcomes == nil || slices.Contains(outcomes, shell.Failed)
		r.sure = r.sure && !slices.Contains(outcomes, shell.Skipped)
	}
	if r.role == runner && r.masked { // it is judged by its output alone, to which a condition adds nothing
		r.plan.Parts = slices.DeleteFunc(slices.Clone(r.plan.Parts), func(part Part) bool { return part.condition })
	} else if script.FailsByItself() {
		r.plan.add(unknownPlan())
	}
	if r.role == runner || r.sure && !r.masked {
		return
	}
	// With no runner, a task may look at a program's output and fail by hand.
	if slices.ContainsFunc(assertions, func(step *shell.Step) bool { return asserts(script, step) }) {
		r.role = program
		r.masked = false
		r.sure = true
	}
}

// step reads one command of a task, as if nothing hid its status.
func (c *command) step(q *search, dir string, step *shell.Step) reading {
	inner := c.inner(dir, step)
	inner.search = q
	inner.inspect(step)
	known := inner.Checks != nil && !inner.Idle

	r := reading{sure: true, role: inner.roleFor(q.kind, step)}
	if inner.body != nil {
		r = *inner.body
	} else if known {
		r.shares = inner.ownShares()
	}
	if inner.body == nil && slices.ContainsFunc(inner.Checks, func(check Planned) bool { return check.Doubt == hiddenStatus }) {
		r.masked = true // by the script that a container is given
	}
	if r.role == chore || step.Hidden && (!known || r.role < runner) {
		r = r.asChore()
	}
	if known && r.role == runner {
		r.extras = append(r.extras, inner.Checks[0].Extras...)
	}
	checks := slices.ContainsFunc(inner.Checks, func(check Planned) bool { return check.Kind != note.Format })
	r.checked = r.checked || checks
	r.verifies = r.verifies || known && !checks
	if inner.Rewrites {
		r.rewrites = true
		r.updates = r.updates || inner.Updates
		r.late = r.late || checks && !inner.RewritesFirst
	}
	r.plan = inner.Plan
	if inner.body == nil && r.plan.Parts == nil {
		r.plan = Plan{Parts: []Part{{condition: shell.OneOf(step.Args[0], "test [")}}}
	}
	if !isShownWhole(step) {
		r.plan.alter()
	}
	return r
}

// inner returns a command of a script that c runs in dir.
func (c *command) inner(dir string, step *shell.Step) *command {
	if !strings.Contains(step.Dir, shell.Unknown) { // most often the script has found its own project
		dir = shell.Join(dir, step.Dir)
	}
	context := c.context
	context.Declared = nil
	return &command{args: step.Args, env: slices.Concat(c.env, step.Env), context: context, dir: dir, depth: c.depth + 1}
}

// roleFor returns how like a kind of check a command is that runs no task.
func (c *command) roleFor(kind note.Kind, step *shell.Step) role {
	switch {
	case c.Idle:
		return chore
	case c.Checks == nil:
		guess := commandRole(kind, c.Bare)
		if step.Replaces && guess == program {
			return runner
		}
		return guess
	case kind == note.General, slices.ContainsFunc(c.Checks, func(check Planned) bool { return check.Kind == kind }):
		return runner
	case kind == note.Test:
		return chore
	}
	return program
}

// isShownWhole reports whether all that a step prints reaches the script's own output.
func isShownWhole(step *shell.Step) bool {
	return !step.Timed && passesThrough(step.Stdout) && passesThrough(step.Stderr)
}

func passesThrough(sink *shell.Sink) bool {
	if sink == nil {
		return true
	}
	reader := sink.Reader
	if reader == nil || len(reader.Args) == 0 {
		return false
	}
	return reader.Args[0] == "tee" && reader.Stdout == nil
}

// asserts reports whether the script succeeds on only one answer from step.
func asserts(script *shell.Script, step *shell.Step) bool {
	outcomes := script.Outcomes(step)
	if len(outcomes) != 1 {
		return false
	}
	filters := shell.Program(step.Args[0]) == "grep" && !hasLetter(step.Args, "q", "EFirwx") // and succeeds if it prints anything
	return outcomes[0] == shell.Failed || outcomes[0] == shell.Succeeded && !filters
}
