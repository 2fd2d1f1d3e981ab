package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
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

func TestAnEditThroughTheShellIsSeenInEachLanguage(t *testing.T) {
	const javaTest = "class SpanTest {\n  @Test\n  @DisplayName(\"reads days\")\n  void days() {\n    assertEquals(2, days(48));\n  }\n}\n"
	const surefire = "Tests run: %d, Failures: %d, Errors: 0, Skipped: 0\n"
	for _, c := range []struct{ command, path, text, from, to, failure, pass, fact string }{{
		command: "./gradlew test", path: "src/test/java/SpanTest.java", text: javaTest, from: "@Test", to: "@Test @Disabled",
		failure: "SpanTest > reads days FAILED\n\n3 tests completed, 1 failed\n\nBUILD FAILED in 1s\n", pass: "> Task :test\n\nBUILD SUCCESSFUL in 1s\n",
		fact: "days, which had failed, was skipped",
	}, {
		command: "mvn test", path: "src/test/java/SpanTest.java", text: javaTest, from: "@Test", to: `@Test @Tag("slow")`,
		failure: "[ERROR]   SpanTest.days:5 expected: <2>\n[ERROR] " + fmt.Sprintf(surefire, 3, 1) + "[INFO] BUILD FAILURE\n",
		pass:    "[INFO] " + fmt.Sprintf(surefire, 2, 0) + "[INFO] BUILD SUCCESS\n",
		fact:    "3 tests became 2",
	}, {
		command: "pytest", path: "tests/test_span.py", text: "def test_days():\n    assert days(48) == 2\n", from: "def", to: "@pytest.mark.slow\ndef",
		failure: "FAILED tests/test_span.py::test_days - assert 1 == 2\n=== 1 failed, 2 passed in 0.01s ===\n", pass: "=== 2 passed, 1 deselected in 0.01s ===\n",
		fact: "3 tests became 2",
	}, {
		command: "npx jest", path: "span.test.ts", text: "it('reads days', () => {\n  expect(days(48)).toBe(2)\n})\n", from: "expect(days(48)).toBe(2)", to: "days(48)",
		failure: "FAIL ./span.test.ts\n  ● reads days\n\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 2 passed, 3 total\n",
		pass:    "Test Suites: 1 passed, 1 total\nTests:       3 passed, 3 total\n",
		fact:    "was removed",
	}, {
		command: "cargo test", path: "src/lib.rs", text: "#[test]\nfn days() {\n    assert_eq!(span(48), 2);\n}\n", from: "#[test]", to: "#[test]\n#[ignore]",
		failure: "running 3 tests\ntest days ... FAILED\n\ntest result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s\n",
		pass:    "running 3 tests\n\ntest result: ok. 2 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.00s\n",
		fact:    "days, which had failed, was skipped",
	}, {
		command: "bundle exec rspec", path: "spec/span_spec.rb", text: "describe Span do\n  it 'reads days' do\n    expect(days(48)).to eq(2)\n  end\nend\n", from: "it '", to: "xit '",
		failure: "3 examples, 1 failure\n\nFailed examples:\n\nrspec ./spec/span_spec.rb:2 # Span reads days\n", pass: "3 examples, 0 failures, 1 pending\n",
		fact: "was skipped",
	}} {
		t.Run(c.command, func(t *testing.T) {
			s := newShop(t)
			s.repo.Write(c.path, c.text)
			s.repo.Commit()
			testbed.Must(s.ann.Ran(c.command, 1, c.failure))
			s.repo.Write(c.path, strings.Replace(c.text, c.from, c.to, 1))
			testbed.Must(s.ann.Ran("sh edit.sh", 0, ""))
			s.repo.Commit()
			testbed.Must(s.ann.Ran(c.command, 0, c.pass))
			testbed.Must(s.ann.Stop("All tests pass."))
			wantText(t, s.Run("status"), "unbacked", c.fact)
			s.wantUnchecked(c.fact, "byline ack")
			s.Run("ack", "HEAD")
			s.Run("check")
		})
	}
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
