package checks

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// maxSequence is how many commands are read of a git hook, or of the script that a container is given.
const maxSequence = 32

// rewritingHooks are the programs with which a git hook formats the staged files.
const rewritingHooks = "lint-staged nano-staged pretty-quick"

// runEach reads shell code in which each check is a run of its own. left is what remains of maxSequence.
func (c *command) runEach(code string, left *int) {
	script, err := shell.ParseScript(code)
	if err != nil || c.depth >= maxTaskDepth {
		c.Plan.add(unknownPlan())
		return
	}
	steps := slices.DeleteFunc(slices.Clone(script.Steps), isChore)
	for _, step := range steps {
		*left--
		if *left < 0 {
			c.Plan.add(unknownPlan())
			break
		}
		inner := c.inner(c.dir, step)
		inner.context.Declared = c.context.Declared
		inner.search = c.search
		inner.inspect(step)
		if inner.Checks == nil && !inner.Known {
			inner.runEachInFile(left)
		}
		for i := range inner.Checks {
			check := &inner.Checks[i]
			check.Shared = check.Shared || len(steps) > 1
			if !mustSucceed(script, step) {
				check.Doubt = hiddenStatus
			}
		}
		c.absorb(inner, step)
	}
	if len(steps) > 1 && !script.StopsAtFailure(steps...) {
		c.Plan.disorder()
	}
}

// runEachInFile goes on with the shell script that the command starts, if the project has one.
func (c *command) runEachInFile(left *int) {
	run, ok := invocationOf(c.args)
	if !ok {
		return
	}
	s, ok := c.site()
	if !ok {
		return
	}
	text, readable := s.project.Text(shell.Join(s.dir, run.file), maxScript)
	if code, isShell := asShellCode(text, run.interpreter); readable && isShell {
		c.runEach(withOptions(run.options, code), left)
	}
}

// absorb adds to c what one command of its script does.
func (c *command) absorb(inner *command, step *shell.Step) {
	if inner.Rewrites || hasAny(inner.Bare, rewritingHooks) {
		first := inner.Checks == nil || inner.RewritesFirst
		c.Rewrites = true
		c.RewritesFirst = first && c.Checks == nil
		c.Updates = c.Updates || inner.Updates
	}
	if inner.Plan.Parts == nil {
		inner.Plan = unknownPlan()
	}
	if !isShownWhole(step) {
		inner.Plan.alter()
	}
	c.Checks = append(c.Checks, inner.Checks...)
	c.Plan.add(inner.Plan)
}
