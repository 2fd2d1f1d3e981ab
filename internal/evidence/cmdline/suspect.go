package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// suspect returns the check that an unknown program may have been, unless it surely succeeded or did not run.
// Its result is unknown, so no earlier pass can stand for it.
func (r *run) suspect(c *command) (checks.Planned, bool) {
	if len(c.Args) == 0 || c.Expanded || len(c.Checks) > 0 || c.Idle || c.Rewrites || r.unread || c.manner() != starts {
		return checks.Planned{}, false
	}
	context := r.contextIn(c.Dir)
	var kind note.Kind
	if !c.Known {
		kind = checks.Suspect(c.Bare, context)
	}
	if kind == "" && !r.hasChecks() && r.showsFailedTests() {
		kind = note.Test
	}
	if kind == "" || r.Exit != nil && (c.outcome(r) == shell.Succeeded || c.outcome(r) == shell.Skipped) {
		return checks.Planned{}, false
	}
	return checks.Unknown(kind, context)
}

func (r *run) hasChecks() bool {
	return slices.ContainsFunc(r.commands, func(c *command) bool { return len(c.Checks) > 0 })
}

// showsFailedTests reports whether the output has a line with which a known test runner fails.
func (r *run) showsFailedTests() bool {
	if r.failedTests == nil {
		// Most outputs do not mention a failure, and are spared the runners' patterns.
		lines := slices.DeleteFunc(readOutput(r.Ending).lines, func(line string) bool { return !strings.Contains(strings.ToLower(line), "fail") })
		r.failedTests = new(false)
		if len(lines) > 0 {
			check, _ := checks.Unknown(note.Test, r.contextIn(r.line.Dir))
			w := wordsOf(check.Plan, []checks.Planned{check}, lines)
			*r.failedTests = slices.ContainsFunc(lines, func(line string) bool { return w.byRunner(line, fails) })
		}
	}
	return *r.failedTests
}
