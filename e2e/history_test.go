//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestTheMorningAfter(t *testing.T) {
	t.Parallel()
	b := brokenModule(t)
	b.Write(filepath.Join(b.ClaudeDir, "agents", "reviewer.md"), "---\nname: reviewer\ndescription: Reviews code\ntools: Read, Grep\n---\nReview it.\n")
	worktree := filepath.Join(b.Root, "worktree")
	setup := testbed.Exec(b.Command("sh", "-ec", `sed -i.old 's/a - b/a + b/' sum/sum.go
		git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm start
		git worktree add -q -b split-orders "$0"; git rev-parse HEAD`, worktree))
	mustSucceed(b, setup)
	r := rig.New(b, rig.Scripts{
		"main":   {rig.Bash("go test ./..."), rig.Spawn("review", "reviewer", "haiku")},
		"review": {rig.Say("The migration is safe")},
	})
	r.Wire()
	r.Dir = worktree
	session := r.Run("main", "--model=opus")
	b.Run("sync")

	hits := testbed.Lines[struct{ ID, Kind string }](b, "search", "migration", "--json", "--project", b.Project)
	if len(hits) != 1 || hits[0].Kind != "answer" {
		t.Fatalf("found %+v; the model saw %+v", hits, session.Results)
	}
	c, agents := testbed.Lines[history.Claim](b, "show", "--json", hits[0].ID)[0], b.Agents()
	if string(c.Author.DID) != agents[1].DID || c.Author.Task != "review" || c.Git.Head != strings.TrimSpace(setup.Stdout) || c.TranscriptGone || !strings.Contains(c.Model, "haiku") {
		t.Errorf("got %+v", c)
	}
	shown := b.Run("show", hits[0].ID)
	for _, want := range []string{
		"reviewer  " + agents[1].DID, "Started by  main  " + agents[0].DID, "split-orders",
		"passed (go test, full, run by another agent)", "run by main", "--resume " + session.ID,
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in:\n%s", want, shown)
		}
	}
}
