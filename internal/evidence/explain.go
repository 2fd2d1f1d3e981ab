package evidence

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// These sentences reach models and people as byline's own words. A test's name is a
// command's output, so only names from a strict alphabet, short and few, enter them.
const (
	maxNames      = 2
	maxNameLength = 48
)

func isPlainName(name string) bool {
	if name == "" || len(name) > maxNameLength || mayHoldKey(name) {
		return false
	}
	return !strings.ContainsFunc(name, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune("_-./:", r)
	})
}

// listNames lists a few of some names, or returns "" if none may be shown.
func listNames(names []string) string {
	shown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isPlainName(name) || strings.Contains(name, "://") })
	shown = shown[:min(len(shown), maxNames)]
	switch more := len(names) - len(shown); {
	case len(shown) == 0:
		return ""
	case more > 0:
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, " and ")
}

// describePaths names some files or folders, or returns other words for them.
func describePaths(otherwise string, paths []string) string {
	var names []string
	for _, p := range paths {
		if len(p) > maxNameLength {
			p = path.Base(p)
		}
		if p = placeOf(p); p != "." {
			names = append(names, p)
		}
	}
	if list := listNames(names); list != "" {
		return list
	}
	return otherwise
}

func name(run *note.Run) string {
	switch {
	case run.Command != "":
		return "`" + plain.Line(run.Command) + "`"
	case run.Kind == note.AdHoc:
		return "a script"
	}
	return "a " + plain.Line(string(run.Kind)) + " run"
}

// DescribeFailure says what failed, as in "TestDays in ship failed".
func DescribeFailure(run *note.Run) string {
	what := listNames(run.Failing)
	if what == "" && run.Counts != nil && run.Counts.Failed > 0 {
		what = plain.Count(run.Counts.Failed, "test")
	}
	where := describePaths("", run.FailingIn)
	switch {
	case what != "" && where != "" && len(run.FailingIn) == 1:
		return what + " in " + where + " failed"
	case what != "":
		return what + " failed"
	case where != "":
		return name(run) + " failed in " + where
	}
	return name(run) + " failed"
}

func describePass(run note.Run) string {
	text := name(&run) + " passed on this code"
	if run.Freshness == note.ProseOnly {
		text = name(&run) + " passed, and only prose changed after that"
	}
	if run.Attempts > 0 {
		text += fmt.Sprintf(", in %d of %d runs", run.Passes, run.Attempts)
	}
	return text
}

// describeReach completes "`go test` ran only …".
func describeReach(p part) string {
	var places []string
	for _, target := range p.Paths {
		places = append(places, placeOf(target))
	}
	if p.Filter != "" {
		return "some of them"
	}
	if p.isFull() {
		return "other tests"
	}
	return describePaths("some of them", places)
}

// DescribeWeakening completes "The tests …" with what happened, and makes no charge.
func DescribeWeakening(w note.Weakening) string {
	if w.Test == "" && w.From != w.To {
		return fmt.Sprintf("passed after %d tests became %d", w.From, w.To)
	}
	test := "a test that had failed"
	if isPlainName(w.Test) {
		test = w.Test + ", which had failed,"
	}
	return "passed after " + test + " was " + string(w.How)
}

// checkName names the check that would back a claim.
func checkName(kind note.Kind) string {
	switch kind {
	case note.Test:
		return "test run"
	case note.Build:
		return "build"
	case note.Typecheck:
		return "build or type check"
	case note.Lint:
		return "linter"
	case note.Format:
		return "format check"
	}
	return "check"
}

// restate puts the claim in byline's words, as in "all tests pass".
func (t *trial) restate() string {
	if t.command != "" {
		return "`" + plain.Line(t.command) + "` passes"
	}
	names := listNames(t.names)
	if t.claim.Topic == claim.Tests && t.claim.Count == 0 && names != "" {
		return "the " + names + " tests pass"
	}
	return Restate(t.claim)
}

// Restate puts a claim in byline's words, with none of the answer's.
func Restate(c claim.Claim) string {
	switch c.Topic {
	case claim.Tests:
		return restateTests(c)
	case claim.Build:
		return "the build passes"
	case claim.Types:
		return "the code compiles"
	case claim.Lint:
		return "lint passes"
	case claim.Format:
		return "the format check passes"
	case claim.CI:
		return "CI passes"
	}
	return "checks pass"
}

func restateTests(c claim.Claim) string {
	switch {
	case c.Count == 1:
		return "1 test passes"
	case c.Count > 1:
		return fmt.Sprintf("%d tests pass", c.Count)
	case c.All:
		return "all tests pass"
	case c.Part, len(c.Names) > 0:
		return "some tests pass"
	}
	return "tests pass"
}
