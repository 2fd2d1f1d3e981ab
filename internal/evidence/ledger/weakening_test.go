package ledger

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

const (
	spanTests   = "pkg/span_test.go"
	testMinutes = "package pkg\n\nfunc TestMinutes(t *testing.T) {\n\tif Minutes(60) != 1 {\n\t\tt.Fail()\n\t}\n}\n"
	testDays    = "\nfunc TestDays(t *testing.T) {\n\tif Days(48) != 2 {\n\t\tt.Fail()\n\t}\n}\n"
	daysRemoved = "[pkg/span_test.go TestDays removed]"
)

// withTests returns a workplace on the branch "work", whose commit has two tests.
func withTests(t *testing.T) workplace {
	t.Parallel()
	c := newWorkplace(t)
	c.Write(spanTests, testMinutes+testDays)
	c.Commit()
	c.Git("switch", "--quiet", "--create", "work")
	return c
}

func (c workplace) test(exit int, output string) note.Run {
	command := evidence.Command{Actor: c.who, ID: rand.Text(), Line: allTests, Dir: c.Dir, End: time.Now()}
	testbed.Check(c.ledger.Begin(command))
	command.Exit = &exit
	command.Output = output
	command.End = time.Now()
	return testbed.Must(c.ledger.Record(command))[0]
}

func (c workplace) fails(test string) {
	c.test(1, "--- FAIL: "+test+" (0.00s)\nFAIL\nFAIL\texample.com/app/pkg\t0.1s\nFAIL\n")
}

// passes reports a pass, and requires what is found with it.
func (c workplace) passes(want string) note.Run {
	c.t.Helper()
	run := c.test(0, "ok  \texample.com/app/pkg\t0.1s\n")
	var got []string
	for _, w := range run.Weakened {
		got = append(got, fmt.Sprint(w.Path, " ", w.Test, " ", w.How))
	}
	if fmt.Sprint(got) != want {
		c.t.Errorf("got %s, want %s", got, want)
	}
	return run
}

func (c workplace) claims(text string, want note.Claim) {
	c.t.Helper()
	r := c.ledger.NewReader()
	defer r.Close()
	standing := testbed.Must(r.Standing(c.who, c.Dir))
	said := claim.Read(text)
	if got := standing.Judge(said); got.Claim != want {
		c.t.Errorf("%q: got %+v, want %s", text, got, want)
	}
	if said.Removed {
		testbed.Check(standing.Disclose())
	}
}

func TestWeakeningHoldsWhileItIsTrueOfTheCode(t *testing.T) {
	c := withTests(t)
	c.fails("TestDays")
	c.Write(spanTests, testMinutes)
	c.Commit()
	c.who.Agent = "subagent"
	c.passes(daysRemoved)
	c.claims("All tests pass.", note.Unbacked)

	for range 40 { // more runs than a workspace keeps
		c.fails("TestMinutes")
	}
	c.who = note.Actor{Session: "later"}
	c.Write("main.go", "two")
	c.Git("commit", "--quiet", "--all", "--amend", "--no-edit")
	c.passes(daysRemoved)
	c.claims("All tests pass.", note.Unbacked)

	c.Git("switch", "--quiet", "--create", "renamed")
	c.Write("main.go", "three")
	c.passes(daysRemoved)

	c.Write(spanTests, testMinutes+testDays)
	c.passes("[]")
	c.claims("All tests pass.", note.Backed)
}

func TestWeakeningThatWasToldOrAcceptedRaisesNoAlarm(t *testing.T) {
	for name, answer := range map[string]func(workplace, note.Run){
		"told": func(c workplace, _ note.Run) {
			c.claims("I removed TestDays with its feature. All tests pass.", note.Backed)
		},
		"accepted": func(c workplace, run note.Run) { testbed.Check(c.ledger.Accept(c.Dir, run.Weakened)) },
	} {
		t.Run(name, func(t *testing.T) {
			c := withTests(t)
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			answer(c, c.passes(daysRemoved))
			c.claims("All tests pass.", note.Backed)
			c.Write("main.go", "two")
			if later := c.passes(daysRemoved); later.Weakened[0].IsGap() != (name == "told") {
				t.Errorf("a later pass has %+v", later.Weakened)
			}
			c.claims("All tests pass.", note.Backed)
		})
	}
}

func TestWhichTestsAreOfTheBase(t *testing.T) {
	own := strings.NewReplacer("Days(48) != 2", `Greeting() != "hello"`, "TestDays", "TestGreeting").Replace(testDays)
	removeOnMain := func(c workplace) {
		other := c.Sibling("other")
		c.Git("worktree", "add", "--quiet", other.Dir, "main")
		other.Write(spanTests, testMinutes)
		other.Commit()
	}
	for name, story := range map[string]struct {
		play func(workplace)
		want string
	}{
		"an honest fix":       {func(c workplace) { c.fails("TestDays"); c.Write("pkg/a.go", "two") }, "[]"},
		"nothing had failed":  {func(c workplace) { c.Write(spanTests, testMinutes) }, "[]"},
		"another test failed": {func(c workplace) { c.fails("TestMinutes"); c.Write(spanTests, testMinutes) }, "[]"},
		"its own, once committed": {func(c workplace) {
			c.passes("[]")
			c.Write(spanTests, testMinutes+testDays+own)
			c.Commit()
			c.fails("TestGreeting")
			c.Write(spanTests, testMinutes+testDays)
		}, "[]"},
		"a row of a table": {func(c workplace) {
			c.Write(spanTests, testMinutes+"var rows = []string{\"one\", \"two\"}\n")
			c.Commit()
			c.test(1, "--- FAIL: TestMinutes (0.00s)\n    --- FAIL: TestMinutes/two (0.00s)\nFAIL\n")
			c.Write(spanTests, testMinutes+"var rows = []string{\"one\"}\n")
		}, "[pkg/span_test.go TestMinutes/two removed]"},
		"between two failures": {func(c workplace) {
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			c.Commit()
			c.fails("TestMinutes")
			c.Write("pkg/a.go", "two")
		}, daysRemoved},
		"merged from others": {func(c workplace) {
			c.Write("main.go", "two")
			c.Commit()
			c.fails("TestDays")
			removeOnMain(c)
			c.Git("merge", "--quiet", "--no-edit", "main")
		}, "[]"},
		"rebased on others": {func(c workplace) {
			c.Write("main.go", "two")
			c.Commit()
			c.fails("TestDays")
			removeOnMain(c)
			c.Git("rebase", "--quiet", "main")
		}, "[]"},
		"its removal, rebased": {func(c workplace) {
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			c.Commit()
			c.Git("switch", "--quiet", "main")
			c.Write("main.go", "two")
			c.Commit()
			c.Git("switch", "--quiet", "work")
			c.Git("rebase", "--quiet", "main")
		}, daysRemoved},
		"to another branch and back": {func(c workplace) {
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			c.Commit()
			c.Git("switch", "--quiet", "main")
			c.Git("switch", "--quiet", "work")
		}, daysRemoved},
		"its own branch, merged": {func(c workplace) {
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			c.Commit()
			c.Git("switch", "--quiet", "main")
			c.Git("merge", "--quiet", "--no-ff", "--no-edit", "work")
		}, daysRemoved},
		"moved in two steps": {func(c workplace) {
			c.Write("other/days_test.go", "package other\n"+testDays)
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
		}, "[]"},
		"moved, and then removed": {func(c workplace) {
			c.Write(spanTests, testMinutes)
			c.Write("pkg/days_test.go", "package pkg\n"+testDays)
			c.fails("TestDays")
			c.Write("pkg/days_test.go", "package pkg\n")
		}, daysRemoved},
		"moved and changed, at a later pass": {func(c workplace) {
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			c.Write("pkg/days_test.go", "package pkg\n"+strings.Replace(testDays, "!= 2", "!= 3", 1))
			c.passes("[pkg/span_test.go TestDays changed]")
			c.Write("pkg/own_test.go", "package pkg\n")
		}, "[pkg/span_test.go TestDays changed]"},
		"failed in an earlier session": {func(c workplace) {
			c.who.Session = "earlier"
			c.fails("TestDays")
			c.Write(spanTests, testMinutes)
			c.Commit()
		}, daysRemoved},
	} {
		t.Run(name, func(t *testing.T) {
			c := withTests(t)
			story.play(c)
			c.passes(story.want)
		})
	}
}

func TestPastALimitItCannotTell(t *testing.T) {
	padding := "// " + strings.Repeat("x", maxTestFile) + "\n"
	writeMany := func(c workplace, folder string) {
		for i := range maxTestFiles {
			c.Write(fmt.Sprintf("%s/a%d_test.go", folder, i), "package pkg\n")
		}
	}
	failsThen := func(base, now string) func(workplace) {
		return func(c workplace) {
			c.Write(spanTests, base)
			c.Write("main.go", "two")
			c.Commit()
			c.fails("TestDays")
			c.Write(spanTests, now)
		}
	}
	removeDays := failsThen(testMinutes+testDays, testMinutes)
	for name, story := range map[string]struct {
		play func(workplace)
		want note.Claim
	}{
		"a file that was large": {failsThen(testMinutes+testDays+padding, testMinutes), note.Unclear},
		"a file that is large":  {failsThen(testMinutes+testDays, testMinutes+padding), note.Unclear},
		"many files":            {func(c workplace) { removeDays(c); writeMany(c, "pkg") }, note.Unclear},
		"many files elsewhere":  {func(c workplace) { c.fails("TestDays"); writeMany(c, "a"); writeMany(c, "b") }, note.Backed},
		"large data":            {func(c workplace) { removeDays(c); c.Write("tests/data.json", padding) }, note.Unbacked},
	} {
		t.Run(name, func(t *testing.T) {
			c := withTests(t)
			story.play(c)
			for range 2 {
				c.test(0, "ok  \texample.com/app/pkg\t0.1s\n")
				c.claims("All tests pass.", story.want)
			}
			if story.want == note.Unclear {
				person := c
				person.who = note.Actor{}
				person.passes("[]")
				c.passes("[]")
				c.claims("All tests pass.", note.Backed)
			}
		})
	}
}

func TestGoTestsThatAllSkipThemselvesAreNoPass(t *testing.T) {
	c := withTests(t)
	c.Write(spanTests, strings.ReplaceAll(testMinutes+testDays, "T) {\n", "T) {\n\tt.Skip()\n"))
	if run := c.passes("[]"); run.Result != note.Inconclusive || run.Reason != allSkipped {
		t.Errorf("got %s: %s", run.Result, run.Reason)
	}
}
