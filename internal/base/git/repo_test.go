package git_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func open(c testbed.GitRepo) *git.Repo { return testbed.Must(git.Open(c.Dir)) }

func wantSubjects(t *testing.T, want string) func([]git.Commit, error) {
	return func(commits []git.Commit, err error) {
		t.Helper()
		var got []string
		for _, commit := range commits {
			got = append(got, commit.Subject)
		}
		if strings.Join(got, " ") != want || err != nil {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}

func TestRangesAndBranches(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := testbed.NewGitRepo(t, nil, "--object-format=sha256")
	repo := open(c)
	if _, err := repo.Branch(ctx); !errors.Is(err, git.ErrUnknownRevision) || !strings.Contains(err.Error(), "no commit yet") {
		t.Errorf("before the first commit: %v", err)
	}
	c.CommitAs("one")
	c.Git("tag", "--annotate", "--message=v1", "v1")
	c.Git("branch", "feature")
	c.CommitAs("two")
	wantSubjects(t, "")(repo.Branch(ctx))
	c.Git("update-ref", "refs/remotes/origin/main", "v1^{commit}")
	wantSubjects(t, "two")(repo.Branch(ctx))

	c.Git("checkout", "--quiet", "feature")
	c.CommitAs("three")
	head := c.CommitAs("four")
	wantSubjects(t, "three four")(repo.Branch(ctx))
	for span, want := range map[string]string{
		"main..": "three four", "..main": "two", " v1..HEAD~ ": "three", "main...v1": "two", "HEAD": "one three four", "HEAD~^!": "three", ":/two": "one two",
	} {
		wantSubjects(t, want)(repo.Range(ctx, span))
	}
	if got := testbed.Must(repo.Resolve(ctx, strings.ToUpper(head[:9]))); got.ID != head || got.Tree != c.Git("rev-parse", "HEAD^{tree}") || len(got.Parents) != 1 {
		t.Errorf("got %+v", got)
	}

	c.Git("branch", "--move", "main", "develop")
	c.Git("update-ref", "-d", "refs/remotes/origin/main")
	if _, err := repo.Branch(ctx); !errors.Is(err, git.ErrNoMain) {
		t.Errorf("with no main branch: %v", err)
	}
	c.Git("update-ref", "refs/remotes/origin/develop", "develop")
	c.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
	wantSubjects(t, "three four")(repo.Branch(ctx))
}

func TestARevisionIsNeverAnOption(t *testing.T) {
	t.Parallel()
	c := testbed.NewGitRepo(t, nil)
	c.CommitAs("one")
	repo := open(c)
	for _, revision := range []string{"--all", "--output=" + c.Path("written"), "-1", "", "HEAD\nHEAD", "HEAD^{tree}", "^HEAD", "nope", "HEAD --all"} {
		if _, err := repo.Resolve(t.Context(), revision); !errors.Is(err, git.ErrUnknownRevision) {
			t.Errorf("Resolve(%q): %v", revision, err)
		}
		if _, err := repo.Range(t.Context(), revision+"..HEAD"); revision != "" && !errors.Is(err, git.ErrUnknownRevision) {
			t.Errorf("a range from %q: %v", revision, err)
		}
	}
	if status := c.Git("status", "--porcelain"); status != "" {
		t.Errorf("git wrote %s", status)
	}
}

func TestChangesAndShallowClones(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	c := testbed.NewGitRepo(t, nil)
	const odd = "a b c d e\n\"é\".txt"
	c.Write(odd, "one\ntwo\nthree\n")
	c.Write("gone", "x\n")
	first := c.CommitAs("one")
	c.Git("mv", odd, "plain")
	c.Git("rm", "--quiet", "gone")
	second := c.CommitAs("two")
	repo := open(c)
	changes := testbed.Must(repo.Changes(ctx, testbed.Must(repo.Range(ctx, "HEAD"))))
	blob := c.Git("rev-parse", "HEAD:plain")
	if len(changes[first]) != 2 || changes[first][0] != (git.Change{Path: odd, OldPath: odd, After: blob}) ||
		len(changes[second]) != 2 || changes[second][1] != (git.Change{Path: "plain", OldPath: odd, Before: blob, After: blob}) {
		t.Errorf("got %q", changes)
	}
	if got := testbed.Must(repo.Blame(ctx, "plain")); got.Origin(3).Commit != first || !slices.Contains(got.Paths, odd) {
		t.Errorf("blame: %+v", got)
	}

	objects := repo.Objects(ctx)
	defer objects.Close()
	for _, read := range []struct {
		name, want string
		limit      int
		exists     bool
	}{{blob, "", 3, true}, {"HEAD:no such 12", "", 99, false}, {"HEAD:plain", "one\ntwo\nthree\n", 99, true}} {
		if got, exists, err := objects.Read(read.name, read.limit); got != read.want || exists != read.exists || err != nil {
			t.Errorf("%s: got %q, %v, %v", read.name, got, exists, err)
		}
	}

	c.Git("clone", "--quiet", "--depth=1", "file://"+c.Dir, "../shallow")
	shallow := open(c.Sibling("shallow"))
	if _, err := shallow.Resolve(ctx, "HEAD~"); !errors.Is(err, git.ErrShallow) {
		t.Errorf("a missing parent: %v", err)
	}
	if _, err := shallow.Changes(ctx, testbed.Must(shallow.Range(ctx, "HEAD"))); !errors.Is(err, git.ErrShallow) {
		t.Errorf("the oldest commit's changes: %v", err)
	}
	if _, err := git.Open(t.TempDir()); !errors.Is(err, git.ErrNoRepository) {
		t.Errorf("outside a repository: %v", err)
	}
}

func TestBlameStartsNoProgramOfTheRepository(t *testing.T) {
	t.Parallel()
	c := testbed.NewGitRepo(t, nil)
	repo := open(c)
	c.Write("--help", "one\n")
	if got, err := repo.Blame(t.Context(), "--help"); got.Origin(1) != nil || err != nil {
		t.Errorf("before the first commit: %+v, %v", got, err)
	}
	commit := c.CommitAs("one")
	c.Write("--help", "new\n\tone\n")
	c.Write("untracked", "one\n")
	c.Write(".gitattributes", "* filter=spy diff=spy\n")
	for _, key := range []string{"filter.spy.clean", "filter.spy.process", "diff.spy.textconv", "core.fsmonitor"} {
		c.Git("config", key, "touch "+c.Path("ran")+"; false")
	}
	c.Git("config", "filter.spy.required", "true")

	got, err := repo.Blame(t.Context(), "--help")
	if err != nil || got.Origin(1) != nil || got.Origin(2).Commit != commit || got.Origin(2).Author != "Test" {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := repo.Blame(t.Context(), "untracked"); got.Origin(1) != nil || err != nil {
		t.Errorf("an untracked file: %+v, %v", got, err)
	}
	if _, err := os.Stat(c.Path("ran")); err == nil {
		t.Error("git started a program that the repository names")
	}
}
