//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/tree"
)

func TestGitinfoAgreesWithGit(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	program := testbed.Must(exec.LookPath("git"))
	try := func(dir, args string) testbed.Result {
		const settings = "-c user.name=test -c user.email=test@example.com -c protocol.file.allow=always "
		cmd := b.Command(program, strings.Fields(settings+args)...)
		cmd.Dir = filepath.Join(b.Root, dir)
		return testbed.Exec(cmd)
	}
	for _, step := range []struct{ in, git, look, repo string }{
		{".", "init -b main one", "one", "one"},
		{"one", "commit --allow-empty -m first", "one", "one"},
		{"one", "checkout -b fix/ünï", "one", "one"},
		{"one", "tag -a v1 -m v1", "one", "one"},
		{"one", "pack-refs --all", "one", "one"},
		{"one", "commit --allow-empty -m second", "one", "one"},
		{"one", "worktree add ../linked main", "linked", "one"},
		{"linked", "checkout --detach v1", "linked", "one"},
		{".", "clone --bare one bare.git", "one", "one"},
		{"bare.git", "worktree add ../of-bare main", "of-bare", "bare.git"},
		{"one", "submodule add ../bare.git sub", "one/sub", "one/sub"},
		{"one/sub", "worktree add -b w ../../of-sub", "of-sub", "one/sub"},
		{".", "clone --separate-git-dir store one apart", "apart", "apart"},
		{".", "init --object-format=sha256 wide", "wide", "wide"},
		{"wide", "commit --allow-empty -m first", "wide", "wide"},
		{"wide", "gc", "wide", "wide"},
	} {
		if r := try(step.in, step.git); r.Exit != 0 {
			t.Fatalf("git %s: %s", step.git, r.Stderr)
		}
		ask := func(args string) string { return strings.TrimSpace(try(step.look, args).Stdout) }
		want := git.Info{
			Repo: filepath.Join(b.Root, step.repo), Worktree: ask("rev-parse --show-toplevel"),
			Branch: ask("branch --show-current"), Head: ask("rev-parse --verify --quiet HEAD"),
		}
		if got := git.ReadInfo(filepath.Join(b.Root, step.look)); got != want {
			t.Errorf("after git %s: got %+v, want %+v", step.git, got, want)
		}
	}
}

// Reftable needs git 2.45 or later: the one that .ci/run installs, or else the system's.
func TestAReftableRepository(t *testing.T) {
	t.Setenv("PATH", filepath.Join(testbed.Cache(), "git", "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	repo := testbed.NewGitRepo(t, map[string]string{"a/b.go": "one\n", "c.go": "two\n"}, "--ref-format=reftable")
	head := repo.Git("rev-parse", "HEAD")
	if got := git.ReadInfo(repo.Path("a")); got.Branch != "main" || got.Head != head {
		t.Errorf("got %+v", got)
	}

	repo.Write("a/b.go", "changed\n")
	store := tree.Open(filepath.Join(t.TempDir(), "trees"))
	taken := testbed.Must(store.Take(t.Context(), repo.Dir))
	committed := testbed.Must(store.Committed(t.Context(), repo.Dir))
	changes := testbed.Must(store.Changes(t.Context(), repo.Dir, committed, taken.ID))
	if taken.ID != repo.Tree() || len(changes) != 1 || changes[0].Path != "a/b.go" {
		t.Errorf("got %s, which differs in %q", taken.ID, changes)
	}

	repo.Git("switch", "--quiet", "--detach")
	if got := git.ReadInfo(repo.Dir); got.Branch != "" || got.Head != head {
		t.Errorf("detached: got %+v", got)
	}
	repo.Git("checkout", "--quiet", "--orphan", "new")
	if got := git.ReadInfo(repo.Dir); got.Branch != "new" || got.Head != "" {
		t.Errorf("unborn: got %+v", got)
	}
}
