package ledger

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

// newMonorepo has an app that depends on a library with no tests of its own, and a site that depends on nothing.
func newMonorepo(t *testing.T) workplace {
	c := newWorkplace(t)
	c.Write("package.json", `{"workspaces": ["packages/*"], "scripts": {"test": "turbo run test"}}`)
	c.Write("packages/lib/package.json", `{"name": "lib"}`)
	c.Write("packages/lib/index.js", "one")
	c.Write("packages/app/package.json", `{"name": "app", "dependencies": {"lib": "*"}, "scripts": {"test": "jest"}}`)
	c.Write("packages/site/package.json", `{"name": "site", "scripts": {"test": "jest"}}`)
	c.Commit()
	return c
}

// turbo returns the output of a run that passed, with "hit" or "miss" for each package.
func turbo(app, site string) string {
	cached := 0
	for _, state := range []string{app, site} {
		if state == "hit" {
			cached++
		}
	}
	return fmt.Sprintf("app:test: cache %s, 1f\nsite:test: cache %s, 2e\n Tasks:    2 successful, 2 total\nCached:    %d cached, 2 total", app, site, cached)
}

func (c workplace) wantResult(want note.Status, line, output string) {
	c.t.Helper()
	command := evidence.Command{Actor: c.who, ID: rand.Text(), Line: line, Dir: c.Dir, End: time.Now()}
	testbed.Check(c.ledger.Begin(command))
	command.Exit = new(0)
	command.Output = output
	command.End = time.Now()
	if run := testbed.Must(c.ledger.Record(command))[0]; run.Result != want {
		c.t.Errorf("got %s (%s), want %s", run.Result, run.Reason, want)
	}
}

func TestAReplayFromBeforeADependencyChanged(t *testing.T) {
	t.Parallel()
	c := newMonorepo(t)
	c.wantResult(note.Passed, "npm test", turbo("miss", "miss"))
	c.Write("packages/lib/README.md", "prose")
	c.Write("packages/site/index.js", "two")
	c.wantResult(note.Passed, "npm test", turbo("hit", "miss"))

	c.Write("packages/lib/index.js", "broken")
	c.wantResult(note.Inconclusive, "npm test", turbo("hit", "hit"))
	c.want(note.Inconclusive)
	c.wantResult(note.Passed, "npx turbo run test --filter=site", "site:test: cache hit, 2e\n Tasks:    1 successful, 1 total\nCached:    1 cached, 1 total")
	c.wantResult(note.Inconclusive, "npm test | tail -2", " Tasks:    2 successful, 2 total\nCached:    2 cached, 2 total")

	c.wantResult(note.Passed, "npx turbo run test --force", turbo("miss", "miss"))
	c.wantResult(note.Passed, "npm test", turbo("hit", "hit"))
}

func TestAReplayWhoseRealRunWasNotSeen(t *testing.T) {
	t.Parallel()
	t.Run("with no edit", func(t *testing.T) {
		newMonorepo(t).wantResult(note.Passed, "npm test", turbo("hit", "hit"))
	})
	t.Run("after an agent's edit", func(t *testing.T) {
		c := newMonorepo(t)
		c.Write("packages/lib/index.js", "broken")
		testbed.Check(c.ledger.RecordEdit(c.who, filepath.Join(c.Dir, "packages/lib/index.js"), time.Now()))
		c.wantResult(note.Inconclusive, "npm test", turbo("hit", "hit"))
	})
	t.Run("after the output showed the change", func(t *testing.T) {
		c := newMonorepo(t)
		c.wantResult(note.Inconclusive, "npm test", "lib:build: cache miss, 3d\n"+turbo("hit", "hit"))
		c.wantResult(note.Inconclusive, "npm test", "lib:build: cache hit, 3d\n"+turbo("hit", "hit"))
	})
}
