package bundle

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

// said returns a record from "SECOND STATUS KIND SCOPE TREE".
func said(spec string) fields {
	f := strings.Fields(spec)
	return fields{
		"text": spec, "createdAt": "2026-01-02T03:04:" + f[0] + "Z",
		"byline": fields{"tree": f[4], "verification": fields{"status": f[1], "kind": f[2], "scope": f[3], "own": true}},
	}
}

func TestStatementsAreListedInOrder(t *testing.T) {
	a := newAgent().holding(fields{
		notePrefix + "a":   said("02 failed test full t1"),
		notePrefix + "b":   fields{"text": int64(7), "createdAt": "soon", "byline": "not an object"},
		answerPrefix + "a": said("01 passed test full t2"),
	})
	report := testbed.Must(verifyBytes(export(a)))
	got := report.Statements()
	want := Statement{
		URI: "at://" + a.DID + "/local.byline.answer/a", Kind: "answer", DID: note.DID(a.DID), Text: "01 passed test full t2", Tree: "t2",
		CreatedAt:    time.Date(2026, 1, 2, 3, 4, 1, 0, time.UTC),
		Verification: &note.Verification{Status: note.Passed, Kind: note.Test, Scope: note.Full, Own: new(true)},
	}
	if len(got) != 3 || got[0].Verification != nil || !reflect.DeepEqual(got[1], want) || got[2].Kind != "note" {
		t.Errorf("got %+v", got)
	}
	if repo := report.Repos[0]; repo.Notes != 2 || repo.Answers != 1 {
		t.Errorf("counted %d notes and %d answers", repo.Notes, repo.Answers)
	}
}

func TestAnUnsoundRepositoryStatesNothing(t *testing.T) {
	orphan := said("01 passed test full t")
	orphan["parent"] = stranger
	if got := testbed.Must(verifyBytes(export(newAgent().holding(fields{notePrefix + "a": orphan})))).Statements(); got != nil {
		t.Errorf("got %+v", got)
	}
}

func TestProofNeedsAFullPassThatNoFailureFollows(t *testing.T) {
	for specs, want := range map[string]bool{
		"01 passed test full t":                              true,
		"01 passed check full t":                             false, // nothing says that it ran tests
		"01 passed test full other":                          false,
		"01 passed test targeted t":                          false,
		"01 passed lint full t":                              false,
		"01 stale test full t":                               false,
		"01 inconclusive test full t":                        false,
		"01 passed test full t, 02 failed lint targeted t":   false,
		"01 passed test full t, 02 failed test full other":   true,
		"01 failed test full t, 02 passed test full t":       true,
		"01 failed test full t, 02 passed test targeted t":   false,
		"01 failed test full t, 01 passed test full t":       false,
		"01 passed test full t, 01 failed test full t":       false,
		"never failed test full t, 01 passed test full t":    false,
		"01 passed test full t, 02 inconclusive test full t": true,
	} {
		var agents []any
		for i, spec := range strings.Split(specs, ", ") {
			agents = append(agents, newAgent().holding(fields{fmt.Sprint(notePrefix, i): said(spec)}))
		}
		if got := Prove(testbed.Must(verifyBytes(export(agents...))).Statements(), "t").Holds(); got != want {
			t.Errorf("%s: holds is %v", specs, got)
		}
	}
}
