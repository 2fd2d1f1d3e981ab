package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxTaskDepth = 4   // of scripts that call scripts
	maxTaskLines = 100 // of a recipe, and targets that one goal needs
	maxEffort    = 400 // lines and commands read for one check
	fileEffort   = 4   // what a file counts for
)

// inquiry is the reading of a task, and of all that it calls, for one kind of check.
type inquiry struct {
	kind note.Kind // none while the kind of a task is being found
	left int
}

// inquire returns the inquiry that the command is a part of, or else begins one.
func (c *command) inquire(kind note.Kind) *inquiry {
	if c.inquiry != nil {
		return c.inquiry
	}
	return &inquiry{kind, maxEffort}
}

func (q *inquiry) spend(effort int) bool {
	q.left -= effort
	return q.left >= 0
}

// reading is what the lines of a task do. Its check is the commands with the highest role.
type reading struct {
	role   role
	masked bool // the task can succeed though one of them failed
	sure   bool // it succeeds only if one of them ran

	extras []string // of the known checks in the lines
	plan   Plan

	checked  bool // the lines run a known check other than a formatter's
	verifies bool // they run a formatter's
	rewrites bool // they run a formatter
	updates  bool // they rewrite snapshots
	late     bool // that formatter runs after a check, or beside one
}

// onTrust stands for what is not read, which is like any unknown program.
func onTrust() reading { return reading{role: program, sure: true, plan: unknownPlan()} }

// undefined stands for a task that the project's files do not define.
func undefined() reading {
	r := onTrust()
	r.plan.Parts[0].Missing = true
	return r
}

// add appends what runs next.
func (r *reading) add(next reading) {
	if next.role > r.role {
		r.role, r.masked, r.sure = next.role, next.masked, next.sure
	} else if next.role == r.role {
		r.masked, r.sure = r.masked || next.masked, r.sure || next.sure
	}
	r.extras = append(r.extras, next.extras...)
	r.plan.add(next.plan)
	r.updates = r.updates || next.updates
	r.late = r.late || next.late || next.rewrites && r.checked
	r.checked, r.verifies, r.rewrites = r.checked || next.checked, r.verifies || next.verifies, r.rewrites || next.rewrites
}

// asChore returns r without its claim to be the check.
func (r reading) asChore() reading {
	r.role, r.masked, r.sure = chore, false, false
	return r
}

// named weighs the reading of a task that another calls by what its name promises.
func (r reading) named(kind note.Kind, name string) reading {
	switch promise := roleOf(kind, name); {
	case r.role == chore, r.role == runner, promise == program:
	case promise == chore:
		return r.asChore()
	default:
		r.role = promise
	}
	return r
}

// aside weighs what runs only before or after a task's own lines.
func (r reading) aside() reading {
	if r.role == runner {
		return r
	}
	return r.asChore()
}

// asPrerequisite weighs the reading of a task that another needs, which may have lines of its own.
func (r reading) asPrerequisite(kind note.Kind, name string, hasLines bool) reading {
	r = r.named(kind, name)
	if hasLines && kind != note.Build && kind != note.General {
		return r.aside()
	}
	return r
}

// follow reads shell code that runs in dir.
func (c *command) follow(q *inquiry, dir, code string) (r reading) {
	if !q.spend(1) || c.depth >= maxTaskDepth {
		return onTrust()
	}
	script, err := shell.ParseTrusted(code)
	if err != nil {
		return onTrust()
	}
	var all, check, assertions []*shell.Step
	for _, step := range script.Steps {
		if len(step.Args) == 0 || step.Expanded || shell.OneOf(step.Args[0], chores) {
			continue
		} else if !q.spend(1) {
			r.add(onTrust())
			break
		}
		next := c.step(q, dir, step)
		if next.role > r.role {
			check = nil
		}
		r.add(next)
		all = append(all, step)
		if next.role == r.role && r.role != chore {
			check = append(check, step)
		}
		if isAssertion(step.Args) {
			assertions = append(assertions, step)
		} else if next.role >= program {
			assertions = nil
		}
	}
	if q.kind == "" {
		return r
	}
	if all != nil && !script.StopsAtFailure(all...) {
		r.plan.Unordered = true
	}
	if script.FailsByItself() {
		r.plan.add(unknownPlan())
	}
	if check != nil {
		outcomes := script.Outcomes(check...)
		r.masked = r.masked || slices.Contains(outcomes, shell.Failed)
		r.sure = r.sure && !slices.Contains(outcomes, shell.Skipped)
	}
	// With no runner, a task may look at a program's output and fail by hand.
	if r.role < runner && (r.masked || !r.sure) && slices.ContainsFunc(assertions, func(step *shell.Step) bool { return asserts(script, step) }) {
		r.role, r.masked, r.sure = program, false, true
	}
	return r
}

// step reads one command of a task, as if nothing hid its status.
func (c *command) step(q *inquiry, dir string, step *shell.Step) reading {
	if !strings.Contains(step.Dir, shell.Unknown) { // most often the script has found its own project
		dir = shell.Join(dir, step.Dir)
	}
	context := Context{Dir: c.context.Dir, Projects: c.context.Projects}
	inner := command{args: step.Args, env: slices.Concat(c.env, step.Env), context: context, dir: dir, depth: c.depth + 1, inquiry: q}
	inner.inspect()
	inner.noteVariables(step)
	r, known := reading{sure: true}, inner.Checks != nil && !inner.Idle
	switch {
	case inner.body != nil:
		r = *inner.body
	case known && (inner.Checks[0].Kind == q.kind || q.kind == note.General):
		r.role = runner
	case known && q.kind != note.Test:
		r.role = program
	case !known && !inner.Idle:
		r.role = commandRole(q.kind, inner.Bare)
		if step.Replaces && r.role == program {
			r.role = runner
		}
	}
	if r.role == chore || step.Hidden && (!known || r.role < runner) {
		r = r.asChore()
	}
	if known && r.role == runner {
		r.extras = append(r.extras, inner.Checks[0].Extras...)
	}
	checks := slices.ContainsFunc(inner.Checks, func(check Planned) bool { return check.Kind != note.Format })
	r.checked, r.verifies = r.checked || checks, r.verifies || known && !checks
	if inner.Rewrites {
		r.rewrites, r.late = true, r.late || checks && !inner.RewritesFirst
	}
	r.updates = r.updates || inner.Updates
	r.plan = inner.Plan
	if inner.body == nil && r.plan.Parts == nil {
		r.plan = unknownPlan()
	}
	if step.Timed || step.Hidden || !passesThrough(step.Stdout) || !passesThrough(step.Stderr) {
		r.plan.alter()
	}
	return r
}

// passesThrough reports whether all that goes to a sink reaches the script's own output.
func passesThrough(sink *shell.Sink) bool {
	return sink == nil || sink.Reader != nil && len(sink.Reader.Args) > 0 && sink.Reader.Args[0] == "tee" && sink.Reader.Stdout == nil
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
