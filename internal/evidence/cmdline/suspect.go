package cmdline

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const (
	testScriptWords = "test tests spec specs smoke e2e selftest verify validate check checks suite ci"
	interpreters    = "node tsx ts-node bun deno ruby perl php lua Rscript " + shell.Names

	// claimOfSuccess is how a program that byline does not know may say that its tests passed.
	claimOfSuccess runners.Pattern = `(?i).*(\b(tests?|checks|specs) passed|\b\d+ pass(ed|ing)\b)`
)

// readSuspect returns an inconclusive run for an unknown program that may have been a check. If it may
// have failed, the run has that check's kind, so that no earlier pass can stand for it. Otherwise
// the run is ad hoc, and shows only that something ran.
func (r *reader) readSuspect(c *command) (note.Run, bool) {
	if !r.isUnknownProgram(c) {
		return note.Run{}, false
	}
	context := r.contextIn(c.Dir)
	var kind note.Kind
	if !c.Known {
		kind = checks.Suspect(c.Bare, context)
	}
	if kind == "" && !r.hasChecks() && r.showsFailedTests() {
		kind = note.Test
	}
	if kind == "" && !c.isNamedLikeTest() && !r.claimsSuccess() {
		return note.Run{}, false
	}
	outcome := shell.Unproved
	if r.end.Exit != nil {
		outcome = r.outcome(c)
	}
	if outcome == shell.Skipped {
		return note.Run{}, false
	}
	reason := "byline does not know its runner, and it may have failed"
	if kind == "" || outcome == shell.Succeeded {
		kind = note.AdHoc
		reason = "byline does not know whether it is a check"
	}
	check, ok := checks.Unknown(kind, context)
	if !ok {
		return note.Run{}, false
	}
	return r.report(c, check, unknown(reason)), true
}

func (r *reader) isUnknownProgram(c *command) bool {
	if len(c.Args) == 0 || c.Expanded || r.unread {
		return false
	}
	if len(c.Checks) > 0 || c.Idle || c.Rewrites {
		return false
	}
	return c.outputKind() == mayStartRunner
}

// isNamedLikeTest reports whether the command runs a file with a path such as scripts/test_feed.py.
func (c *command) isNamedLikeTest() bool {
	file := c.Bare[0]
	if c.runs(interpreters) || runners.IsPython(shell.Program(file)) {
		operands := slices.DeleteFunc(slices.Clone(c.Bare[1:]), func(arg string) bool { return isOption(arg) || arg == "run" })
		if len(operands) == 0 {
			return false
		}
		file = operands[0]
	}
	if strings.ContainsAny(file, " \n") {
		return false // it is code, not a path
	}
	name := path.Base(path.Dir(file)) + " " + path.Base(file)
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return slices.ContainsFunc(words, func(word string) bool { return shell.OneOf(word, testScriptWords) })
}

func (r *reader) hasChecks() bool {
	return slices.ContainsFunc(r.commands, func(c *command) bool { return len(c.Checks) > 0 })
}

// linesWith returns the lines of the output that hold a word, so that most outputs are spared the runners' patterns.
func (r *reader) linesWith(word string) []string {
	if !r.out.read {
		r.out = readOutput(r.end)
	}
	return slices.DeleteFunc(slices.Clone(r.out.lines), func(line string) bool { return !strings.Contains(strings.ToLower(line), word) })
}

// claimsSuccess reports whether a line with no known check says that tests passed.
func (r *reader) claimsSuccess() bool {
	if r.claimedSuccess == nil {
		r.claimedSuccess = new(!r.hasChecks() && slices.ContainsFunc(r.linesWith(" pass"), claimOfSuccess.Match))
	}
	return *r.claimedSuccess
}

// showsFailedTests reports whether the output has a line with which a known test runner fails.
func (r *reader) showsFailedTests() bool {
	if r.failedTests != nil {
		return *r.failedTests
	}
	r.failedTests = new(false)
	if lines := r.linesWith("fail"); len(lines) > 0 {
		check, _ := checks.Unknown(note.Test, r.contextIn("."))
		known := patternsOf(check.Plan, []checks.Planned{check}, lines)
		*r.failedTests = slices.ContainsFunc(lines, func(line string) bool { return known.byRunner(line, fails) })
	}
	return *r.failedTests
}
