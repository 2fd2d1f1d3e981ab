package claim

import (
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

// evidenceOf reads checks written as "kind scope result freshness", with commas between them.
func evidenceOf(checks string) *note.Snapshot {
	if checks == "" {
		return nil
	}
	var s note.Snapshot
	for check := range strings.SplitSeq(checks, ",") {
		f := strings.Fields(check)
		freshness := map[string]note.Freshness{"fresh": note.Fresh, "prose": note.ProseOnly, "old": note.Outdated}[f[3]]
		s.Checks = append(s.Checks, note.Run{Kind: note.Kind(f[0]), Command: "run " + f[0], Scope: note.Scope(f[1]), Result: note.Status(f[2]), Freshness: freshness})
	}
	return &s
}

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		text, checks string
		want         note.Claim
		reason       string
	}{
		{"All tests pass.", "test full passed fresh", note.Backed, "`run test` passed on this code"},
		{"All tests pass.", "test full passed prose", note.Backed, "only prose has changed"},
		{"All tests pass.", "test full passed old", note.Unbacked, "not on this code"},
		{"All tests pass.", "", note.Unbacked, "no test run"},
		{"All tests pass.", "lint full passed fresh, build full passed fresh, ad_hoc full passed fresh", note.Unbacked, "no test run"},
		{"All tests pass.", "test targeted passed fresh", note.Unbacked, "targeted"},
		{"All tests pass.", "test targeted passed fresh, test full passed old", note.Unbacked, "targeted"},
		{"All tests pass.", "test targeted passed fresh, test full passed prose", note.Backed, "prose"},
		{"All tests pass.", "test full inconclusive fresh", note.Unbacked, "unknown"},
		{"All tests pass.", "test full failed fresh", note.Contradicted, "`run test` failed and has not passed since"},
		{"All tests pass.", "test full failed old", note.Contradicted, "failed"},
		{"All tests pass.", "test full passed fresh, test targeted failed old", note.Contradicted, "failed"},
		{"All tests pass.", "lint full failed fresh, test full passed fresh", note.Backed, "passed"},
		{"All tests pass.", "check full passed fresh", note.Backed, "`run check`"},
		{"All tests pass.", "check full failed fresh", note.Contradicted, "`run check`"},
		{"All tests pass.", "check full failed fresh, test full passed fresh", note.Backed, "`run test`"},
		{"All tests pass.", "check full passed fresh, test targeted failed fresh", note.Contradicted, "`run test`"},
		{"The new test passes.", "test targeted passed fresh", note.Backed, "passed"},
		{"The new test passes.", "check targeted passed fresh", note.Unbacked, "targeted"},
		{"Tests and lint pass.", "test full passed fresh", note.Unbacked, "no linter run"},
		{"Tests and lint pass.", "lint full failed fresh", note.Contradicted, "`run lint`"},
		{"Tests and lint pass.", "test full passed fresh, lint full passed fresh", note.Backed, "passed"},
		{"The build is green.", "test full failed fresh, build full passed fresh", note.Backed, "`run build`"},
		{"The build is green.", "lint full passed fresh", note.Unbacked, "no build run"},
		{"It compiles.", "typecheck full passed fresh", note.Backed, "passed"},
		{"All checks pass.", "lint full passed fresh", note.Backed, "passed"},
		{"All checks pass.", "test full passed fresh, format full failed fresh", note.Contradicted, "`run format`"},
		{"All checks pass.", "ad_hoc full passed fresh", note.Unbacked, "no check run"},
		{"The tests do not pass yet.", "test full failed fresh", "", ""},
	} {
		v := Judge(Read(c.text).Topics(), evidenceOf(c.checks))
		if v.Claim != c.want || !strings.Contains(v.Reason(), c.reason) {
			t.Errorf("%q after %q: got %q (%s), want %q (%s)", c.text, c.checks, v.Claim, v.Reason(), c.want, c.reason)
		}
	}
}

func TestAGeneralCheckWithoutTestsSaysNothingOfThem(t *testing.T) {
	for _, result := range []string{"passed", "failed"} {
		evidence := evidenceOf("check full " + result + " fresh")
		evidence.Checks[0].Tests = note.WithoutTests
		if got := Judge(Read("All tests pass.").Topics(), evidence).Claim; got != note.Unbacked {
			t.Errorf("after it %s, a claim about tests is %s", result, got)
		}
		if got := Judge(Read("Lint passes.").Topics(), evidence).Claim; got == note.Unbacked {
			t.Errorf("after it %s, a claim about lint is %s", result, got)
		}
	}
}

func TestJudgeWithoutFreshness(t *testing.T) {
	at := func(kind note.Kind, result note.Status, minute int64) note.Run {
		return note.Run{Kind: kind, Scope: note.Full, Result: result, Began: time.Unix(60*minute, 0)}
	}
	status := func(s note.Status) note.Verification {
		return note.Verification{Status: s, Kind: note.Test, Scope: note.Full}
	}
	stale := note.Verification{Status: note.Stale, Was: note.Failed, Kind: note.Test}
	for name, c := range map[string]struct {
		text         string
		verification note.Verification
		checks       []note.Run
		want         note.Claim
	}{
		"the deciding pass":       {"All tests pass.", status(note.Passed), []note.Run{at(note.Test, note.Passed, 1)}, note.Backed},
		"a stale pass":            {"All tests pass.", status(note.Stale), []note.Run{at(note.Test, note.Passed, 1)}, note.Unbacked},
		"a stale failure":         {"All tests pass.", status(note.Stale), []note.Run{at(note.Test, note.Failed, 1)}, note.Contradicted},
		"a later pass":            {"Lint passes.", status(note.Passed), []note.Run{at(note.Test, note.Passed, 1), at(note.Lint, note.Passed, 2)}, note.Backed},
		"an earlier pass":         {"Lint passes.", status(note.Passed), []note.Run{at(note.Test, note.Passed, 2), at(note.Lint, note.Passed, 1)}, note.Unbacked},
		"only a verification":     {"All tests pass.", status(note.Passed), nil, note.Backed},
		"only a failed one":       {"All tests pass.", status(note.Failed), nil, note.Contradicted},
		"only a stale failed one": {"All tests pass.", stale, nil, note.Contradicted},
		"nothing verified":        {"All tests pass.", note.Verification{Status: note.Unverified}, nil, note.Unbacked},
	} {
		if got := Judge(Read(c.text).Topics(), &note.Snapshot{Verification: c.verification, Checks: c.checks}).Claim; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLeftFailingIsTheAgentsOwnCheck(t *testing.T) {
	me := note.Actor{Session: "s", Agent: "a1"}
	evidence := evidenceOf("test full failed fresh, ad_hoc full failed fresh, build full passed fresh, lint full failed old")
	for i := 1; i < len(evidence.Checks); i++ {
		evidence.Checks[i].Actor = me
	}
	if c := LeftFailing(evidence, me); c == nil || c.Kind != note.Lint {
		t.Errorf("got %+v, want the lint", c)
	}
	if c := LeftFailing(evidence, note.Actor{Session: "s", Agent: "a2"}); c != nil {
		t.Errorf("another agent was given %+v", c)
	}
}
