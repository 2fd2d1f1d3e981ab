package commits

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

// project is a repository and a home, in which a test spools what the hook would.
type project struct {
	t        *testing.T
	checkout testbed.GitRepo
	repo     *git.Repo
	home     *app.Home
}

func newProject(t *testing.T) project {
	t.Parallel()
	checkout := testbed.NewGitRepo(t, map[string]string{"cart.go": "package shop\n"})
	h := testbed.Must(app.Open(t.Context(), home.Dir(t.TempDir()), zerolog.Nop()))
	t.Cleanup(func() { h.Close() })
	return project{t: t, checkout: checkout, repo: testbed.Must(git.Open(checkout.Dir)), home: h}
}

// add appends a line to a file, as a session's main agent.
func (p project) add(session, path, line string) {
	before := p.checkout.Read(path)
	after := before + line + "\n"
	p.checkout.Write(path, after)
	edit := authorship.Edit{
		Actor:   note.Actor{Session: session},
		At:      time.Now(),
		Project: p.repo.Project,
		Path:    path,
		Head:    p.checkout.Git("rev-parse", "HEAD"),
		Change:  authorship.Describe(authorship.Replacement{Old: before, New: after}, after),
	}
	testbed.Check(home.SpoolData(p.home.Dir, edit, home.SpoolItem{Kind: home.SpoolEdit, ID: rand.Text()}))
}

// test records a run of the whole suite on the code as it is.
func (p project) test(result note.Status) {
	run := note.Run{
		ID: rand.Text(), Actor: note.Actor{Session: "tester"}, Began: time.Now(), Ended: time.Now(), Root: p.repo.Top,
		Kind: note.Test, Scope: note.Full, Command: "go test", Result: result, Basis: note.FromExit, Tree: p.checkout.Tree(),
	}
	item := home.SpoolItem{Kind: home.SpoolCheck, ID: run.ID, Code: note.CodeState{Git: git.Locate(p.repo.Top)}}
	testbed.Check(home.SpoolData(p.home.Dir, run, item))
}

func (p project) commit() git.Commit {
	return testbed.Must(p.repo.Resolve(p.t.Context(), p.checkout.CommitAs("a change")))
}

func (p project) reader() *Reader {
	testbed.Check(p.home.Import(p.t.Context()))
	reader := testbed.Must(NewReader(p.t.Context(), p.home, p.repo))
	p.t.Cleanup(reader.Close)
	return reader
}

func TestACommitIsJudgedOnlyByRunsOnItsTree(t *testing.T) {
	p := newProject(t)
	want := map[note.Status]git.Commit{}
	for _, result := range []note.Status{note.Passed, note.Unverified, note.Failed} {
		p.checkout.Write("cart.go", "package shop // "+string(result)+"\n")
		if result != note.Unverified {
			p.test(result)
		}
		want[result] = p.commit()
	}
	reader := p.reader()
	for status, commit := range want {
		if got := testbed.Must(reader.Verdict(t.Context(), commit)).Verification.Status; got != status {
			t.Errorf("got %s, want %s", got, status)
		}
	}
}

func TestAReportCreditsEachFileToTheAgentsThatChangedIt(t *testing.T) {
	p := newProject(t)
	p.add("first", "cart.go", "func Total() int { return sum(prices) }")
	p.add("second", "cart.go", "func Count() int { return len(prices) }")
	p.add("second", "tax.go", "const taxRate = 20 // in percent")
	p.checkout.Write("README.md", "A person wrote this.\n")
	commit := p.commit()

	report := testbed.Must(p.reader().Reports(t.Context(), []git.Commit{commit}))[0]
	var got []string
	for _, author := range report.Agents {
		got = append(got, fmt.Sprint(author.SessionID, author.Files))
	}
	got = append(got, fmt.Sprint("nobody", report.Unattributed))
	if want := "first[cart.go] second[cart.go tax.go] nobody[README.md]"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestBlameFollowsARenameAndLeavesAPersonsLinesAlone(t *testing.T) {
	p := newProject(t)
	p.add("first", "cart.go", "func Total() int { return sum(prices) }")
	p.commit()
	p.checkout.Git("mv", "cart.go", "basket.go")
	p.commit()
	p.add("second", "basket.go", "func Count() int { return len(prices) }")

	origins := func() (git.Blame, error) { return p.repo.Blame(t.Context(), "basket.go") }
	var got []string
	for _, line := range testbed.Must(p.reader().Blame(t.Context(), "basket.go", origins)) {
		who := "person"
		if line.Writer != nil {
			who = line.Session
		}
		if line.Commit == "" {
			who += " (uncommitted)"
		}
		got = append(got, who)
	}
	if want := "person, first, second (uncommitted)"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
