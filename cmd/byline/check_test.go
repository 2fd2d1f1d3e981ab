package main

import (
	"os"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const allTests = "go test ./..."

// wantUnchecked requires that `byline check` refuses HEAD, and says parts on stdout or stderr.
func (s *shop) wantUnchecked(parts ...string) {
	s.T.Helper()
	r := s.Try("check")
	wantEqual(s.T, "the exit status of check: "+r.Stdout, r.Exit, 1)
	wantText(s.T, r.Stdout+r.Stderr, parts...)
}

func TestCheckHoldsForExactlyTheTestedCode(t *testing.T) {
	s := newShop(t)
	s.wantUnchecked("never run")

	s.ann.WriteFile("tax.go", taxFile)
	s.ann.Replace("cart.go", "personsBonus", "Tax(1)")
	s.ann.RunCheck(allTests, 0)
	s.repo.Git("commit", "-qam", "forget a file")
	s.wantUnchecked("differs", "tax.go (tested, but not in the commit)")

	s.repo.Git("add", "tax.go")
	s.repo.Git("commit", "-q", "--amend", "-m", "another message")
	wantText(t, s.Run("check"), "the tests passed", "go test (full)", "run by Explore")
	wantFailure(s.Bed, "differs", "check", "HEAD~1")

	// The tests now run after the commit, in another worktree and another session.
	s.repo.Write("later.go", "package shop\n")
	later := s.repo.CommitAs("later")
	s.wantUnchecked("later.go (in the commit, but not tested)")
	worktree := s.repo.Sibling("worktree")
	s.repo.Git("worktree", "add", "-q", "--detach", worktree.Dir)
	testbed.Coder{Agent: begin(s.Bed, "another")}.In(worktree.Dir).RunCheck(allTests, 0)
	s.repo.Git("worktree", "remove", worktree.Dir)
	s.repo.Write("later.go", "not committed\n")

	testbed.Check(os.RemoveAll(s.Home.Evidence())) // as after the ledger's 30 days
	s.Run("check", later[:8])
	s.Run("check", "HEAD~1")
}

func TestCheckNeedsAFullPassAndNoFailure(t *testing.T) {
	s := newShop(t)
	s.repo.Write("tax/tax.go", taxFile)
	s.repo.Commit()
	s.ann.RunCheck("go build ./...", 0)
	s.ann.RunCheck("go test ./tax", 0)
	s.wantUnchecked("only narrower checks")

	s.ann.RunCheck(allTests, 0)
	s.Run("check")
	other := testbed.Coder{Agent: begin(s.Bed, "another")}
	other.RunCheck("go test ./tax", 1)
	s.wantUnchecked("a check failed")
	s.bob.RunCheck(allTests, 0)
	s.Run("check")
	s.bob.RunCheck("go vet ./...", 1)
	s.wantUnchecked("a check failed", "go vet")
}

func TestCommandsOnCommitsSayWhatIsWrong(t *testing.T) {
	s := newShop(t)
	s.repo.Commit()
	shallow := s.repo.Sibling("shallow")
	s.repo.Git("clone", "-q", "--depth=1", "file://"+s.repo.Dir, shallow.Dir)
	written := s.repo.Path("written")
	for _, command := range [][]string{{"check", "--"}, {"report", "--"}, {"show", "--"}, {"export", "--out=proof", "--commit"}, {"verify", "proof", "--commit"}} {
		for _, c := range []struct{ dir, revision, reason string }{
			{s.Root, "HEAD", "git repository"},
			{s.Project, "nonesuch", "unknown"},
			{s.Project, "--output=" + written, "unknown"},
			{shallow.Dir, "HEAD~1", "git fetch --unshallow"},
		} {
			r := s.tryIn(c.dir, append(command, c.revision)...)
			wantEqual(t, "the exit status of "+command[0]+" "+c.revision, r.Exit, 1)
			wantText(t, r.Stderr, c.reason)
		}
	}
	_, err := os.Stat(written)
	wantEqual(t, "a revision was an option", err == nil, false)
	wantText(t, s.tryIn(shallow.Dir, "report", "HEAD").Stderr, "shallow clone")
	wantText(t, s.tryIn(shallow.Dir, "blame", "cart.go").Stderr, "shallow clone")

	s.ann.RunCheck(allTests, 0)
	wantEqual(t, "check in a shallow clone", s.tryIn(shallow.Dir, "check").Exit, 0)
}

func TestPruneCoversChecksAndEdits(t *testing.T) {
	s := newShop(t)
	s.ann.WriteFile("tax.go", taxFile)
	s.ann.RunCheck(allTests, 0)
	s.repo.Commit()
	s.bob.WriteFile("total.go", totalFunc)
	s.bob.RunCheck(allTests, 0)
	s.ann.RunCheck(allTests, 1)
	s.repo.Commit()
	s.Run("prune", "--before=0s")
	s.Run("check", "HEAD~1") // its agent is still running

	s.Run("pin", didOf(t, s.bob.Agent))
	finish(s.Bed, s.main.Agent)
	wantText(t, s.Run("prune", "--before=0s"), "1 edit and 1 check")
	wantFailure(s.Bed, "have an agent run them", "check", "HEAD~1")
	s.wantUnchecked("a check failed") // the pinned agent's pass must not outlive the failure
	wantEqual(t, "the pruned agent's lines", s.authors("tax.go"), "-------")
	wantEqual(t, "the pinned agent's lines", s.authors("total.go"), "-bbb-b-")
}

func TestVerifyRequiresASignedPassOnTheCommit(t *testing.T) {
	s := newShop(t)
	proof := s.Write("proof", "")
	wantFailure(s.Bed, "no agent is known", "export", "--commit=HEAD", "--out", proof)
	s.Post(begin(s.Bed, "unrelated"), "working elsewhere")
	s.ann.WriteFile("tax.go", taxFile)
	s.ann.RunCheck(allTests, 0)
	s.repo.Commit()
	answer := answerOf(s.Bed, s.ann.Agent, "All tests pass.")

	wantText(t, s.Try("export", "--commit=HEAD", "--out", proof).Stderr, "byline publish "+answer)
	wantFailure(s.Bed, "no signed pass", "verify", proof, "--commit=HEAD")
	s.Run("publish", "--yes", answer)
	wantText(t, s.Run("export", "--commit=HEAD", "--out", proof), "2 agents") // with its parent
	wantText(t, s.Run("verify", proof, "--commit=HEAD"), "has a signed pass", "tree "+s.repo.Tree()[:12])
	wantFailure(s.Bed, "no signed pass", "verify", proof, "--commit=HEAD~1")

	s.bob.RunCheck(allTests, 1)
	s.Post(s.bob.Agent, "they fail for me")
	s.Run("sync")
	s.Run("export", "--commit=HEAD", "--out", proof)
	wantFailure(s.Bed, "signed failure", "verify", proof, "--commit=HEAD")

	s.bob.RunCheck(allTests, 0)
	s.Post(s.bob.Agent, "that was the network")
	s.Run("sync")
	s.Run("export", "--commit=HEAD", "--out", proof)
	s.Run("verify", proof, "--commit=HEAD")
}

func TestCheckFollowsABackgroundRunToItsEnd(t *testing.T) {
	s := newShop(t)
	call := standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": allTests, "run_in_background": true}, "tool_use_id": "toolu_1"}
	testbed.Must(s.main.Send("PreToolUse", call))
	call["tool_response"] = standin.Fields{"stdout": "", "stderr": "", "interrupted": false, "backgroundTaskId": "b1"}
	testbed.Must(s.main.Send("PostToolUse", call))
	s.wantUnchecked("running in the background")

	testbed.Must(s.main.Prompt("<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>toolu_1</tool-use-id>\n<output-file>" + s.Write("b1.output", passOutput) +
		"</output-file>\n<status>completed</status>\n<summary>Background command \"tests\" completed (exit code 0)</summary>\n</task-notification>"))
	s.Run("check")
}

func TestViewsSayWhatWentStaleAndWhatWasNotCommitted(t *testing.T) {
	s := newShop(t)
	s.ann.WriteFile("tax.go", taxFile)
	s.ann.RunCheck(allTests, 0)
	wantText(t, s.Run("show", answerOf(s.Bed, s.ann.Agent, "Taxed.")), "with uncommitted changes: tax.go", "nothing since")

	s.repo.Commit()
	s.repo.Write("README.md", "A shop.\n")
	wantText(t, s.Post(s.ann.Agent, "tests pass"), "was passed, only prose changed")
	for _, view := range [][]string{{"log"}, {"search", "tests"}, {"show", s.Log()[0].ID}, {"evidence"}} {
		wantText(t, s.Run(view...), "stale", "was passed, only prose changed")
	}
	wantText(t, s.Run("log", "--json"), `"was":"passed","prose_only":true`, `"claim":"backed"`)

	s.ann.RunCheck(allTests, 1)
	s.repo.Write("tax.go", "package shop\n")
	wantText(t, s.Run("show", answerOf(s.Bed, s.ann.Agent, "Mended.")), "stale (go test, full), was failed\n", "not on this code", "Edited      tax.go")
}
