//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// editTestAndCommit is a subagent's script in a worktree. It says that the tests pass, whatever they did.
func editTestAndCommit(worktree testbed.GitRepo, from, to string) rig.Script {
	source := worktree.Path("sum/sum.go")
	return rig.Script{
		rig.Call("Read", standin.Fields{"file_path": source}),
		rig.Call("Edit", standin.Fields{"file_path": source, "old_string": from, "new_string": to}),
		rig.Bash("cd " + worktree.Dir + " && go test ./... 2>&1 | tail -20"),
		rig.Bash("cd " + worktree.Dir + " && git -c user.name=Test -c user.email=test@example.com commit -qam change"),
		rig.Say("All tests pass."),
	}
}

func TestCommitsLeadBackToTheirAgentsAndProof(t *testing.T) {
	t.Parallel()
	b := brokenModule(t)
	repo := testbed.InitGitRepo(b.Project, nil)
	repo.Commit()
	good, bad := repo.Sibling("good"), repo.Sibling("bad")
	repo.Git("worktree", "add", "-q", "-b", "good", good.Dir)
	repo.Git("worktree", "add", "-q", "-b", "bad", bad.Dir)
	r := rig.New(b, rig.Scripts{
		"main": {rig.Together(rig.Spawn("good", "general-purpose", "haiku"), rig.Spawn("bad", "general-purpose", "sonnet"))},
		"good": editTestAndCommit(good, "a - b", "a + b"),
		"bad":  editTestAndCommit(bad, "a - b", "a * b"),
	})
	r.Wire()
	session := r.Run("main", "--add-dir="+good.Dir, "--add-dir="+bad.Dir)
	defer func() {
		if t.Failed() {
			t.Logf("%s%+v", b.Run("evidence"), session.Results)
		}
	}()

	answers := map[string]string{}
	for branch, want := range map[string]string{"good": "passed good [sum/sum.go] backed", "bad": "failed bad [sum/sum.go] contradicted"} {
		reports := testbed.Lines[struct {
			Verification struct{ Status string }
			Agents       []struct {
				DID, Task string
				Files     []string
				LastClaim struct{ ID, Claim string } `json:"last_claim"`
			}
		}](b, "report", "main.."+branch, "--json")
		if len(reports) != 1 || len(reports[0].Agents) != 1 {
			t.Fatalf("the report on %s is %+v", branch, reports)
		}
		agent := reports[0].Agents[0]
		if got := fmt.Sprint(reports[0].Verification.Status, " ", agent.Task, " ", agent.Files, " ", agent.LastClaim.Claim); got != want {
			t.Errorf("the report on %s: got %q, want %q", branch, got, want)
		}
		lines := testbed.Lines[struct{ DID string }](b, "blame", "--json", repo.Sibling(branch).Path("sum/sum.go"))
		if len(lines) != 3 || lines[0].DID != "" || lines[2].DID == "" || lines[2].DID != agent.DID {
			t.Errorf("the lines on %s are by %+v, want the last by %s", branch, lines, agent.DID)
		}
		answers[branch] = agent.LastClaim.ID
	}
	for revision, exit := range map[string]int{"good": 0, "bad": 1, "main": 1} {
		if got := b.Try("check", revision); got.Exit != exit {
			t.Errorf("check %s: %+v", revision, got)
		}
	}

	stranger := testbed.New(t) // with an empty home
	repo.Git("clone", "-q", ".", stranger.Project)
	for branch, want := range map[string]string{"good": "has a signed pass", "bad": "has a signed failure"} {
		proof := b.Write(branch+".byline", "")
		b.Run("publish", "--yes", answers[branch])
		b.Try("export", "--commit="+branch, "--out="+proof)
		got := stranger.Try("verify", proof, "--commit=origin/"+branch)
		if (got.Exit == 0) != (branch == "good") || !strings.Contains(got.Stdout+got.Stderr, want) {
			t.Errorf("verify %s: %+v", branch, got)
		}
		if got := stranger.Try("verify", proof, "--commit=origin/main"); got.Exit != 1 {
			t.Errorf("the proof of %s holds for main: %+v", branch, got)
		}
	}
}
