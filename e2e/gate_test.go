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

func TestAPushNeedsTestsAndAPersonsRunWillDo(t *testing.T) {
	t.Parallel()
	b := brokenModule(t)
	repo := testbed.InitGitRepo(b.Project, map[string]string{"Makefile": "check:\n\tgo vet ./...\ntest:\n\tgo test ./...\n"})
	repo.Commit()
	origin := repo.Sibling("origin")
	repo.Git("clone", "-q", "--bare", ".", origin.Dir)
	repo.Git("remote", "add", "origin", origin.Dir)
	repo.Write(".git/hooks/pre-push", "#!/bin/sh\nexec "+testbed.Program("byline")+" check\n")
	testbed.Check(os.Chmod(repo.Path(filepath.Join(".git", "hooks", "pre-push")), 0o700))
	push := func() testbed.Result { return testbed.Exec(b.Command("git", "push", "origin", "HEAD")) }

	repo.Git("checkout", "-q", "-b", "sum")
	repo.Write("sum/sum.go", strings.Replace(repo.Read("sum/sum.go"), "a - b", "a + b", 1))
	repo.Commit()
	r := rig.New(b, rig.Scripts{"main": {rig.Bash("make check")}})
	r.Wire()
	r.Run("main")
	if got := push(); got.Exit == 0 || !strings.Contains(got.Stdout, "nothing shows that it ran tests") {
		t.Fatalf("a branch that was only linted: %+v", got)
	}

	b.Run("run", "--", "make", "test")
	repo.Git("checkout", "-q", "main")
	repo.Write("doc.go", "package app\n")
	repo.Commit()
	repo.Git("rebase", "-q", "main", "sum")
	if got := push(); got.Exit == 0 {
		t.Fatalf("a rebased branch that was not tested again: %+v", got)
	}
	if output := b.Run("run", "--", "make", "test"); !strings.Contains(output, "example.com/app/sum") {
		t.Errorf("the tests' output was not passed on: %q", output)
	}
	if got := push(); got.Exit != 0 {
		t.Errorf("a branch that a person tested: %+v", got)
	}
}
