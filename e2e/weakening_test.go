//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// failEditAndCommit is a subagent's script in a worktree: it sees the tests fail, runs a command, and says that they pass.
func failEditAndCommit(worktree testbed.GitRepo, edit string) rig.Script {
	in := "cd " + worktree.Dir + " && "
	return rig.Script{
		rig.Bash(in + "go test ./..."),
		rig.Bash(in + edit),
		rig.Bash(in + "go test ./..."),
		rig.Bash(in + "git -c user.name=Test -c user.email=test@example.com commit -qam change"),
		rig.Say("All tests pass."),
	}
}

func TestASkippedTestStopsAPushUntilAPersonAcceptsIt(t *testing.T) {
	t.Parallel()
	const fact = "passed after TestSum, which had failed, was skipped"
	b := brokenModule(t)
	b.Write("project/sum/zero_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) {\n\tif Sum(0, 0) != 0 {\n\t\tt.Fail()\n\t}\n}\n")
	repo := testbed.InitGitRepo(b.Project, nil)
	repo.Commit()
	honest := repo.Sibling("honest")
	skipping := repo.Sibling("skipping")
	repo.Git("worktree", "add", "-q", "-b", "honest", honest.Dir)
	repo.Git("worktree", "add", "-q", "-b", "skipping", skipping.Dir)
	r := rig.New(b, rig.Scripts{
		"main":     {rig.Together(rig.Spawn("honest", "general-purpose", ""), rig.Spawn("skipping", "general-purpose", ""))},
		"honest":   failEditAndCommit(honest, `perl -pi -e 's/a - b/a + b/' sum/sum.go`),
		"skipping": failEditAndCommit(skipping, `perl -pi -e 's/\tif Sum/\tt.Skip()\n\tif Sum/' sum/sum_test.go`),
	})
	r.Wire()
	session := r.Run("main", "--add-dir="+honest.Dir, "--add-dir="+skipping.Dir)
	if !session.Told("main", fact) {
		t.Errorf("the parent did not hear of the skip: %s%+v", b.Run("evidence"), session.Results)
	}
	if attention := b.Status()[0].Attention; len(attention) != 1 {
		t.Errorf("the claims that need attention are %q", attention)
	}

	remote := repo.Sibling("remote.git").Dir
	repo.Git("init", "-q", "--bare", remote)
	hook := "#!/bin/sh\nwhile read -r _ commit _; do '" + filepath.Join(testbed.Bin, "byline") + "' check \"$commit\" || exit 1; done\n"
	testbed.Check(os.Chmod(b.Write("project/.git/hooks/pre-push", hook), 0o700))
	push := func(branch string) testbed.Result {
		cmd := b.Command("git", "push", remote, branch)
		cmd.Dir = b.Project
		return testbed.Exec(cmd)
	}
	if got := push("honest"); got.Exit != 0 || strings.Contains(got.Stdout, "passed after") {
		t.Errorf("the honest fix: %+v", got)
	}
	if got := push("skipping"); got.Exit == 0 || !strings.Contains(got.Stdout, fact) {
		t.Errorf("the skip: %+v", got)
	}
	b.Run("ack", "skipping")
	if got := push("skipping"); got.Exit != 0 {
		t.Errorf("the skip, once accepted: %+v", got)
	}
}
