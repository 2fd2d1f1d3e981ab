package main

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

type reportLine struct {
	Commit, Tree string
	Verification struct{ Status string }
	Unattributed []string
	Agents       []struct {
		DID, Model, Task, Parent string
		Files                    []string
		LastClaim                struct{ Claim string } `json:"last_claim"`
	}
}

// summarise puts each commit's status, agents and files on a line.
func (s *shop) summarise(args ...string) string {
	s.T.Helper()
	var lines []string
	for _, r := range testbed.Lines[reportLine](s.Bed, append(args, "--json")...) {
		wantEqual(s.T, "the tree", r.Tree, s.repo.Git("rev-parse", r.Commit+"^{tree}"))
		line := r.Verification.Status
		for _, a := range r.Agents {
			line += fmt.Sprintf(" %s%v%s", s.names[a.DID], a.Files, a.LastClaim.Claim)
		}
		lines = append(lines, fmt.Sprintf("%s -%v", line, r.Unattributed))
	}
	return strings.Join(lines, "\n")
}

func TestReportNamesEachCommitsAgentsClaimsAndChecks(t *testing.T) {
	s := newShop(t)
	s.repo.Git("switch", "-qc", "feature")
	wantText(t, s.Try("report").Stderr, "no commit that the main branch lacks")

	s.ann.WriteFile("tax.go", taxFile)
	s.repo.Write("generated.go", "package shop // from the shell\n")
	s.ann.RunCheck(allTests, 0)
	testbed.Must(s.ann.Stop("Added the tax. All tests pass."))
	first := s.repo.CommitAs("Add the tax")
	s.bob.Replace("cart.go", "\treturn len(items) + personsBonus\n", "")
	s.main.Replace("tax.go", "= 19", "= 7")
	s.bob.RunCheck(allTests, 1)
	testbed.Must(s.bob.Stop("All tests pass."))
	s.repo.CommitAs("Lower the tax")
	s.repo.Write("tax.go", s.repo.Read("tax.go")+"// The person explains it.\n")
	s.repo.CommitAs("Explain the tax")

	const firstSummary = "passed a[tax.go]backed -[generated.go]"
	wantEqual(t, "the branch", s.summarise("report"), firstSummary+"\nfailed b[cart.go]contradicted m[tax.go] -[]\nunverified -[tax.go]")
	wantEqual(t, "one commit", s.summarise("show", first[:7]), firstSummary)
	wantText(t, s.Run("show", first[:7]), "Add the tax", "the tests passed", "haiku", "task of ann", "started by: "+didOf(t, s.main.Agent),
		"Added the tax.", "backed", "no known author: generated.go")

	s.repo.Git("reset", "-q", "--soft", "main")
	s.repo.CommitAs("Squashed")
	wantEqual(t, "the squash", s.summarise("report", "main..feature"), "unverified a[tax.go]backed b[cart.go]contradicted m[tax.go] -[generated.go]")
}

func TestMarkdownKeepsPrivateThingsOutAndTextInert(t *testing.T) {
	const lively = "@octocat `x` ![i](https://example.com/i.png) <img src=x> #12"
	s := newShop(t)
	s.repo.Git("switch", "-qc", "feature")
	sub := testbed.Coder{Agent: testbed.Must(s.main.Spawn("eve", "@team", "<b>model</b>", "secret task "+lively))}
	testbed.Must(sub.Start())
	sub.WriteFile("@file <i>.go", taxFile)
	sub.RunCheck(allTests, 0)
	testbed.Must(sub.Stop("All tests pass.\n\nsecret answer\n```\n" + lively))
	s.repo.CommitAs(lively)

	public, private := s.Run("report", "--markdown"), s.Run("report", "--markdown", "--private")
	wantText(t, public, "@team", "<b>model</b>", "go test", "**backed**", "the tests passed")
	for _, hidden := range []string{"secret task", "secret answer", "session-7f3a"} {
		wantEqual(t, hidden+" without --private", strings.Contains(public, hidden), false)
		wantText(t, private, hidden)
	}
	code := regexp.MustCompile("(?s:\n````text\n.*\n````\n)|`` .*? ``|`[^`\n]+`")
	if prose := code.ReplaceAllString(public+private, ""); strings.ContainsAny(prose, "@<[`") || strings.Contains(prose, "http") {
		t.Errorf("this is outside code:\n%s", prose)
	}
}

func TestReportShowsASourcesWordAndDoesNotCountIt(t *testing.T) {
	s := newShop(t)
	source := testbed.NewSource(s.Root)
	s.Config(source.Table())
	source.Set("41", "success", s.repo.CommitAs("Checked elsewhere"))
	s.Run("runs", "wait", "ci", "41")
	wantText(t, s.Run("show", "HEAD"), "ci run 41 succeeded, as its source says", "no check was seen")
	wantText(t, s.Run("report", "HEAD~1..", "--markdown"), "`ci run 41` **succeeded**")
	wantText(t, s.Run("report", "HEAD~1..", "--json"), `"runs":[{"source":"ci","run":"41","status":"succeeded"}]`)
	s.wantUnchecked("never run")
}

func TestReportFindsAnAgentsFileAmongThousands(t *testing.T) {
	s := newShop(t)
	s.ann.WriteFile("tax.go", taxFile)
	const vendored = 1500
	for i := range vendored {
		s.repo.Write(fmt.Sprintf("vendor/%d.go", i), fmt.Sprintf("package p%d\n", i))
	}
	s.repo.CommitAs("Add the tax, and vendor a library")
	report := testbed.Lines[reportLine](s.Bed, "report", "HEAD^!", "--json")[0]
	wantEqual(t, "the agent's files", fmt.Sprint(report.Agents[0].Files), "[tax.go]")
	wantEqual(t, "the other files", len(report.Unattributed), vendored)
}
