package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// recipe returns the shell block of docs/commits.md that holds a text.
func recipe(t *testing.T, text string) string {
	page := string(testbed.Must(os.ReadFile(filepath.Join(testbed.Repo(), "docs", "commits.md"))))
	for block := range strings.SplitSeq(page, "```") {
		if script, isShell := strings.CutPrefix(block, "sh\n"); isShell && strings.Contains(script, text) {
			return script
		}
	}
	t.Fatalf("no recipe has %q", text)
	return ""
}

// runScript runs a shell script in a Bed's project, with byline on PATH.
func runScript(b *testbed.Bed, script string) testbed.Result {
	cmd := b.Command("sh", "-ec", `PATH="$0:$PATH"; export TMPDIR="$1"; git config user.name Test; git config user.email test@example.com; `+script, testbed.Bin, b.Root)
	return testbed.Exec(cmd)
}

func TestTheRecipesForPushingAndForCI(t *testing.T) {
	s := newShop(t)
	origin := s.repo.Sibling("origin")
	s.repo.Git("clone", "-q", "--bare", ".", origin.Dir)
	s.repo.Git("remote", "add", "origin", origin.Dir)
	s.repo.Write(".git/hooks/pre-push", recipe(t, "#!/bin/sh"))
	testbed.Check(os.Chmod(s.repo.Path(".git/hooks/pre-push"), 0o700))

	s.ann.WriteFile("tax.go", taxFile)
	s.repo.Commit()
	refused := runScript(s.Bed, "git push origin HEAD")
	wantText(t, refused.Stderr, "never run", "failed to push")

	s.ann.RunCheck(allTests, 0)
	s.Run("publish", "--yes", answerOf(s.Bed, s.ann.Agent, "All tests pass."))
	pushed := runScript(s.Bed, recipe(t, "git push")+"git push origin HEAD:other; git push origin :other")
	wantEqual(t, "the push: "+pushed.Stderr, pushed.Exit, 0)

	// A second person has never fetched the notes.
	s.repo.Git("update-ref", "-d", "refs/notes/byline")
	s.repo.Git("commit", "-q", "--allow-empty", "-m", "the same code")
	pushed = runScript(s.Bed, recipe(t, "git push"))
	wantEqual(t, "the second push: "+pushed.Stderr, pushed.Exit, 0)
	wantEqual(t, "the notes", strings.Count(origin.Git("notes", "--ref=byline", "list"), " "), 2)

	// This gh prints what it is asked.
	status := runScript(s.Bed, `gh() { echo "$@"; }; `+recipe(t, "gh api"))
	wantText(t, status.Stdout, "/statuses/"+s.repo.Git("rev-parse", "HEAD")+" -f context=byline -f state=success")

	ci := testbed.New(t)
	origin.Git("clone", "-q", "--depth=1", "file://"+origin.Dir, ci.Project)
	verified := runScript(ci, recipe(t, "git notes --ref=byline show"))
	wantEqual(t, "CI: "+verified.Stderr, verified.Exit, 0)
	wantText(t, verified.Stdout, "has a signed pass")
}
