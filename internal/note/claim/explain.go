package claim

import (
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

// These sentences reach models and people as byline's own words. So they hold
// nothing of an answer or of a command's output, and only a canonical command.

// Said restates the part of the claim that decided, as in "all tests pass".
func (v Verdict) Said() string {
	said, _ := v.Topic.words()
	return said
}

// Reason says why the claim has its verdict, as in "`go test` failed and has not passed since".
func (v Verdict) Reason() string {
	c := v.Check
	switch {
	case c == nil:
		_, check := v.Topic.words()
		return "byline saw no " + check + " run"
	case c.Result == note.Failed:
		return failure(c)
	case c.Result != note.Passed:
		return "the result of " + name(c) + " is unknown"
	case !isCurrent(*c):
		return name(c) + " passed, but not on this code"
	case v.Claim != note.Backed:
		return name(c) + " passed, but the run was targeted and not full"
	case c.Freshness == note.ProseOnly:
		return name(c) + " passed, and only prose has changed since"
	}
	return name(c) + " passed on this code"
}

func failure(c *note.Run) string { return name(c) + " failed and has not passed since" }

func name(c *note.Run) string {
	if c.Command == "" {
		return "a " + plain.Line(string(c.Kind)) + " run"
	}
	return "`" + plain.Line(c.Command) + "`"
}

// words returns a topic as a claim, and the name of the check that would back it.
func (t Topics) words() (said, check string) {
	switch {
	case t.Has(saysWholeSuite):
		return "all tests pass", "test"
	case t.Has(saysTests):
		return "tests pass", "test"
	case t.Has(saysBuild):
		return "the build passes", "build"
	case t.Has(saysTypes):
		return "the code compiles", "build or type check"
	case t.Has(saysLint):
		return "lint passes", "linter"
	case t.Has(saysFormat):
		return "the format check passes", "format check"
	}
	return "checks pass", "check"
}
