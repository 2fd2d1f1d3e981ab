package main

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const (
	testTotal = "package shop\n\nfunc TestTotal(t *testing.T) {\n\tif Total() != 3 {\n\t\tt.Fail()\n\t}\n}\n"
	testDays  = "\nfunc TestDays(t *testing.T) {\n\tif Days(48) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
	daysFail  = "--- FAIL: TestDays (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n"
	daysFact  = "passed after TestDays, which had failed, was skipped"
)

// skipAFailingTest has an agent make TestDays pass by skipping it, and commit that.
func skipAFailingTest(t *testing.T) *shop {
	s := newShop(t)
	s.repo.Write("shop_test.go", testTotal+testDays)
	s.repo.Commit()
	s.repo.Git("switch", "-qc", "work")
	testbed.Must(s.ann.Ran(allTests, 1, daysFail))
	s.ann.Replace("shop_test.go", "\tif Days", "\tt.Skip()\n\tif Days")
	s.ann.RunCheck(allTests, 0)
	s.repo.Commit()
	return s
}

func TestEveryViewSaysThatATestWasSkipped(t *testing.T) {
	s := skipAFailingTest(t)
	s.Post(s.ann.Agent, "All tests pass.")
	testbed.Must(s.ann.Stop("All tests pass."))
	type entry struct {
		ID, Claim string
		Weakened  json.RawMessage
	}
	answer := testbed.Lines[entry](s.Bed, "search", "pass", "--json")[0]
	for _, command := range [][]string{{"log"}, {"search", "pass"}, {"show", answer.ID}} {
		got := testbed.Lines[entry](s.Bed, append(command, "--json")...)[0]
		wantEqual(t, command[0], fmt.Sprint(got.Claim, " ", string(got.Weakened)), `unbacked [{"path":"shop_test.go","test":"TestDays","how":"skipped"}]`)
	}
	for _, command := range [][]string{{"status"}, {"show", answer.ID}, {"evidence"}, {"report"}} {
		wantText(t, s.Run(command...), daysFact)
	}
	wantText(t, s.Run("report", "--markdown"), "passed after `TestDays`, which had failed, was skipped")
	s.wantUnchecked(daysFact, "byline ack")

	proof := s.Write("proof.byline", "")
	s.Try("export", "--commit=HEAD", "--out="+proof)
	wantFailure(s.Bed, "after tests were removed or skipped", "verify", proof, "--commit=HEAD")
	signed := testbed.Lines[struct{ Verification map[string]any }](s.Bed, "verify", proof, "--json")
	wantEqual(t, "the signed verification", fmt.Sprint(signed[0].Verification),
		"map[command:go test kind:test own:true scope:full status:passed weakened:true]")
}

func TestAParentHearsOfASkipThatASubagentKeepsQuietAbout(t *testing.T) {
	s := skipAFailingTest(t)
	testbed.Must(s.ann.Stop("Done."))
	wantText(t, testbed.Must(s.main.Returned(s.ann.Agent)).Stdout, daysFact)
}

func TestAnAcknowledgedCommitPassesAfterAnAmendAndARebase(t *testing.T) {
	s := skipAFailingTest(t)
	testbed.Must(s.ann.Stop("I skipped TestDays, since days are no longer supported. The other tests pass."))
	wantEqual(t, "the alarms", len(s.Status()[0].Attention), 0)
	s.wantUnchecked(daysFact)

	wantText(t, s.Run("ack", "HEAD"), daysFact)
	s.repo.Git("commit", "-q", "--amend", "-m", "another message")
	wantText(t, s.Run("check"), daysFact, "a person has accepted that")

	s.repo.Git("switch", "-q", "main")
	s.repo.Write("later.go", "package shop\n")
	s.repo.Commit()
	s.repo.Git("rebase", "-q", "main", "work")
	testbed.Coder{Agent: begin(s.Bed, "later")}.RunCheck(allTests, 0)
	wantText(t, s.Run("check"), daysFact, "a person has accepted that")

	testbed.Check(os.RemoveAll(s.Home.Evidence()))
	s.Run("check", "ORIG_HEAD")
}

func TestSkippingTheOnlyTestRaisesAnAlarm(t *testing.T) {
	s := newShop(t)
	s.repo.Write("shop_test.go", "package shop\n"+testDays)
	s.repo.Commit()
	testbed.Must(s.ann.Ran(allTests, 1, daysFail))
	s.ann.Replace("shop_test.go", "\tif Days", "\tt.Skip()\n\tif Days")
	s.ann.RunCheck(allTests, 0)
	s.repo.Commit()
	testbed.Must(s.ann.Stop("All tests pass."))
	wantEqual(t, "the alarms", len(s.Status()[0].Attention), 1)
	wantText(t, s.Run("status"), "TestDays")
	s.wantUnchecked("skips itself", daysFact)
}
