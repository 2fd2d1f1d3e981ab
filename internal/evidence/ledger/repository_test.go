package ledger

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

const allTests = "go test ./..."

// workplace is a ledger and a real repository, on the real clock.
type workplace struct {
	testbed.GitRepo
	ledger *Ledger
	t      *testing.T
	who    note.Actor
}

func newWorkplace(t *testing.T) workplace {
	repo := testbed.NewGitRepo(t, map[string]string{
		"go.mod": "module example.com/app\n", "main.go": "one", "pkg/a.go": "one", "README.md": "one", ".gitignore": "build/\n",
	})
	ledger := Open(home.Dir(t.TempDir()))
	ledger.treeWait = time.Minute
	return workplace{GitRepo: repo, ledger: ledger, t: t, who: note.Actor{Session: "s"}}
}

// run reports a line, during which meanwhile happens to the files.
func (c workplace) run(line string, exit int, meanwhile ...func()) {
	command := evidence.Command{Actor: c.who, ID: rand.Text(), Line: line, Dir: c.Dir, End: time.Now()}
	testbed.Check(c.ledger.Begin(command))
	for _, change := range meanwhile {
		change()
	}
	command.Exit = &exit
	command.End = time.Now()
	testbed.Must(c.ledger.Record(command))
}

func (c workplace) writing(name, text string) func() { return func() { c.Write(name, text) } }

func (c workplace) look() *note.Snapshot { return snapshot(c.ledger, c.who, c.Dir) }

func (c workplace) want(status note.Status, edited ...string) {
	c.t.Helper()
	s := c.look()
	if s.Verification.Status != status || !slices.Equal(slices.Sorted(slices.Values(s.Edited)), edited) {
		c.t.Errorf("got %s with %q edited (%s), want %s with %q", s.Verification.Status, s.Edited, s.Unseen, status, edited)
	}
}

func TestAPassIsBoundToItsTree(t *testing.T) {
	t.Parallel()
	c := newWorkplace(t)
	c.Write("pkg/new.go", "one")
	c.run(allTests, 0)
	c.want(note.Passed)
	if s := c.look(); s.Tree != c.Tree() || !slices.Equal(s.Uncommitted, []string{"pkg/new.go"}) {
		t.Errorf("got tree %s with %q uncommitted, want %s", s.Tree, s.Uncommitted, c.Tree())
	}
	c.Write("main.go", "two")
	c.Remove("pkg/a.go")
	c.want(note.Stale, "main.go", "pkg/a.go")
	c.Write("main.go", "one")
	c.Write("pkg/a.go", "one")
	c.want(note.Passed)

	c.Write("build/app", "ignored")
	c.run("git commit -am change", 0, c.Commit)
	c.run("./deploy", 0)
	c.want(note.Passed)
	if s := c.look(); s.Uncommitted != nil {
		t.Errorf("%q are uncommitted", s.Uncommitted)
	}
}

func TestAStaleStatusSaysWhatItWas(t *testing.T) {
	t.Parallel()
	c := newWorkplace(t)
	want := func(was note.Status, proseOnly bool) {
		t.Helper()
		if v := c.look().Verification; v.Status != note.Stale || v.Was != was || v.ProseOnly != proseOnly {
			t.Errorf("got %+v, want stale, was %s, prose only %v", v, was, proseOnly)
		}
	}
	c.run(allTests, 0)
	c.Write("README.md", "two")
	want(note.Passed, true)
	c.Write("main.go", "two")
	want(note.Passed, false)
	c.run(allTests, 1)
	c.Write("main.go", "three")
	want(note.Failed, false)

	c.who.Session = "reads prose"
	c.run("markdownlint README.md", 0)
	c.Write("README.md", "three")
	want(note.Passed, false)
}

func TestChangesDuringALine(t *testing.T) {
	t.Parallel()
	for _, story := range []struct {
		line, writes string
		want         note.Status
	}{
		{"gofmt -w . && go test ./...", "main.go", note.Passed},
		{"cat >> a_test.go <<'EOF'\nx\nEOF\ngo test ./...", "a_test.go", note.Passed},
		{"go test ./... && gofmt -w .", "main.go", note.Stale},
		{"go test ./... && gofmt -w .", "build/x", note.Passed},
		{"go test ./... && git commit -am change", "build/x", note.Passed},
		{"go test ./...", "main.go", note.Stale},
		{"go test ./...", "pkg/b.go", note.Stale},
		{"sed -i s/a/b/ pkg/a.go && go test ./... && rm go.sum", "pkg/a.go", note.Stale},
		{"echo x > pkg/a.go; go test ./...", "main.go", note.Stale},
		{"git stash; go test ./... && git stash pop", "build/x", note.Stale},
		{"go test -coverprofile=cover.out ./...", "cover.out", note.Passed},
		{"go test ./...", "report.dat", note.Passed},
	} {
		t.Run(story.line+" "+story.writes, func(t *testing.T) {
			t.Parallel()
			c := newWorkplace(t)
			c.run(story.line, 0, c.writing(story.writes, "two"))
			if c.look().Verification.Status != story.want {
				t.Errorf("got %+v, want %s", c.look(), story.want)
			}
		})
	}
}

func TestARunWithNoRecordedStartProvesNoPass(t *testing.T) {
	t.Parallel()
	c := newWorkplace(t)
	testbed.Must(c.ledger.Record(evidence.Command{Actor: c.who, ID: "1", Line: allTests, Dir: c.Dir, Exit: new(0), End: time.Now()}))
	if got := c.look().Checks[0]; got.Result != note.Inconclusive || got.Reason != startUnseen {
		t.Errorf("got %+v", got)
	}
}

func TestARunCountsForEverySessionAndWorktreeOnItsTree(t *testing.T) {
	t.Parallel()
	main := newWorkplace(t)
	main.run(allTests, 0)
	other := main
	other.who.Session = "later"
	other.Dir = filepath.Join(filepath.Dir(main.Dir), "linked")
	main.Git("worktree", "add", "--detach", other.Dir)
	if v := other.look().Verification; v.Status != note.Passed || *v.Own {
		t.Errorf("got %+v, want another's pass", v)
	}
	other.Write("main.go", "two")
	other.want(note.Unverified)
}

func TestAReportIsNoPartOfTheTree(t *testing.T) {
	t.Parallel()
	c := newWorkplace(t)
	committed := c.Tree()
	for _, text := range []string{"one", "two"} {
		c.run(allTests, 0, c.writing("coverage.xml", text))
		c.want(note.Passed)
		if got := c.look().Tree; got != committed {
			t.Errorf("the check's tree is %s, want %s", got, committed)
		}
	}
	c.Remove("coverage.xml")
	c.want(note.Passed)
}

func TestAnotherAgentsEditVoidsACheck(t *testing.T) {
	t.Parallel()
	c := newWorkplace(t)
	c.run("gofmt -w . && go test ./...", 0, func() {
		c.Write("main.go", "two")
		testbed.Check(c.ledger.RecordEdit(note.Actor{Session: "other"}, c.Path("main.go"), time.Now()))
	})
	c.want(note.Stale, "main.go")
}

func TestAWorktreeMadeAgainOnOtherCode(t *testing.T) {
	t.Parallel()
	main := newWorkplace(t)
	c := main
	c.Dir = filepath.Join(filepath.Dir(main.Dir), "linked")
	main.Git("worktree", "add", "--detach", c.Dir)
	c.run(allTests, 0)
	c.want(note.Passed)
	main.Git("worktree", "remove", c.Dir)
	main.Write("main.go", "two")
	main.Commit()
	main.Git("worktree", "add", "--detach", c.Dir)
	c.want(note.Stale, "main.go")
}

func TestAnEmptyGitFolderIsNoWorkspace(t *testing.T) {
	t.Parallel()
	b := newBench(t, map[string]string{"app/go.mod": "module example.com/app\n"})
	testbed.Check(os.Mkdir(filepath.Join(b.root, ".git"), 0o700))
	b.in("app").pass(allTests)
	b.in("app").want("passed test full")
}

func TestPastTheDeadlineThereIsNoTree(t *testing.T) {
	t.Parallel()
	c := newWorkplace(t)
	c.ledger.treeWait = 0
	c.run(allTests, 0)
	if s := c.look(); s.Verification.Status != note.Stale || s.Tree != "" || s.Unseen == "" {
		t.Errorf("got %+v, want a stale pass that says why it has no tree", s)
	}
}

// The tests of this story pass unless a file says "bad". Whatever happens, a pass must
// mean that they passed on the very code that is there, and a plain run must be believed.
func TestNoFalsePassInARandomHistory(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := mathrand.New(mathrand.NewPCG(seed, 0))
			pick := func(list ...string) string { return list[random.IntN(len(list))] }
			c := newWorkplace(t)
			files := []string{"main.go", "pkg/a.go", "pkg/b.go"}
			edit := func() { c.Write(pick(files...), pick("one", "one", "two", "bad")) }
			exit := func() int {
				for _, name := range files {
					if text, _ := os.ReadFile(c.Path(name)); string(text) == "bad" {
						return 1
					}
				}
				return 0
			}
			passedOn := map[string]bool{}
			for step := range 50 {
				c.who.Agent = pick("", "sub")
				switch action := pick("test", "test", "edit", "edit", "tool", "remove", "revert", "commit", "during"); action {
				case "test":
					c.run(allTests, exit())
					passedOn[c.Tree()] = exit() == 0
					c.want([]note.Status{note.Passed, note.Failed}[exit()])
				case "edit":
					edit()
				case "tool":
					c.run("./generate", 0, edit)
				case "remove":
					c.Remove(pick(files[1:]...))
				case "revert":
					c.Git("checkout", "--", ".")
				case "commit":
					c.Commit()
				case "during":
					passedOn[c.Tree()] = exit() == 0
					c.run(allTests, exit(), c.writing("main.go", pick("one", "two", "bad")))
				}
				if s := c.look(); s.Verification.Status == note.Passed && (!passedOn[c.Tree()] || s.Tree != c.Tree()) {
					t.Fatalf("step %d: a pass on tree %s, which has not passed: %+v", step, c.Tree(), s)
				}
			}
		})
	}
}
