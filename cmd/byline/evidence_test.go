package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/ledger"
)

func startedInModule(b *testbed.Bed, session string) *standin.Agent {
	b.Write("project/go.mod", "module example.com/app\n")
	agent := b.Main(session, "claude-opus")
	testbed.Must(agent.Start())
	return agent
}

func TestNotesCarryTheEvidence(t *testing.T) {
	b := parallelBed(t)
	main, other := startedInModule(b, "one"), startedInModule(b, "two")
	sub := testbed.Must(main.Spawn("a1", "Explore", "claude-haiku", "review"))
	testbed.Must(sub.Start())

	b.Post(main, "unverified  false")
	testbed.Must(main.Ran("go test ./... | tail", 0, "ok"))
	b.Post(main, "inconclusive full true")
	testbed.Must(main.Ran("go test -run SECRET ./...", 1, "SECRET output"))
	b.Post(main, "failed targeted true")
	testbed.Must(main.Ran("go test ./...", 0, "ok"))
	b.Post(main, "passed full true")
	b.Post(sub, "passed full false")
	testbed.Must(other.Edited(filepath.Join(b.Project, "SECRET.go")))
	b.Post(main, "stale full true")
	main.Cwd = b.UserHome
	b.Post(main, "  false")

	notes := b.Log()
	if len(notes) != 7 {
		t.Fatalf("got %+v", notes)
	}
	for _, n := range notes {
		v := n.Verification
		if got := v.Status + " " + v.Scope + " " + string(testbed.Must(json.Marshal(v.Own))); got != n.Text {
			t.Errorf("got %q, want %q", got, n.Text)
		}
	}
	main.Cwd = b.Project
	if stamp := testbed.Must(main.Stamp(standin.NewTurn(), standin.Fields{"text": "hi"})); strings.Contains(stamp.Stdout, "SECRET") || strings.Contains(stamp.Stdout, b.Project) {
		t.Errorf("the stamp holds local detail: %s", stamp.Stdout)
	}
}

func TestANoteIsAboutTheWorktreeThatItsAgentWorksIn(t *testing.T) {
	b := parallelBed(t)
	for name, text := range map[string]string{
		".git/HEAD": "ref: refs/heads/main\n", "g/.git": "gitdir: ../.git/worktrees/g\n", "g/go.mod": "",
		".git/worktrees/g/HEAD": "ref: refs/heads/side-branch\n", ".git/worktrees/g/commondir": "../..\n",
	} {
		b.Write("project/"+name, text)
	}
	main := startedInModule(b, "one")
	testbed.Must(main.Ran("go test ./...", 0, "ok"))
	testbed.Must(main.Ran("cd g && go test ./...", 1, "FAIL"))
	b.Post(main, "done")
	note := b.Log()[0]
	wantEqual(t, "the status", note.Verification.Status, "failed")
	wantText(t, b.Run("show", note.ID), "side-branch")
}

func TestEvidenceShowsLocalDetail(t *testing.T) {
	b := parallelBed(t)
	if r := b.Try("evidence"); r.Exit != 0 || r.Stdout != "" || !strings.Contains(r.Stderr, "No checks") || b.Home.Exists() {
		t.Errorf("with no home: %+v", r)
	}
	one, two := startedInModule(b, "first"), startedInModule(b, "second")
	two.Cwd = filepath.Dir(b.Write("elsewhere/go.mod", ""))
	testbed.Must(one.Ran("go test -run '\x1b[2J' ./...", 1, "FAIL \x1b]0;title\x07"))
	testbed.Must(one.Edited(filepath.Join(b.Project, "a\x1b.go")))
	testbed.Must(two.Ran("go vet ./...", 0, "quiet"))

	out := b.Run("evidence")
	for _, want := range []string{"stale: go test (test, targeted)", "exit 1", `FAIL \x1b]0;title`, `edited since: a\x1b.go`, "passed: go vet"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	if strings.ContainsAny(out+b.Run("evidence", "--json"), "\x1b\x07") || strings.Contains(out, "quiet") || !strings.Contains(b.Run("evidence", "--output"), "quiet") {
		t.Errorf("got\n%s", out)
	}
	for filter, want := range map[string]string{"--session=sec": "second", "--project=.": "first", "--project=../elsewhere": "second"} {
		if got := testbed.Lines[ledger.Report](b, "evidence", "--json", filter); len(got) != 1 || got[0].Session != want || len(got[0].Runs) != 1 {
			t.Errorf("%s: got %+v", filter, got)
		}
	}
}

func TestEvidenceCanBeTurnedOff(t *testing.T) {
	b := parallelBed(t)
	b.Config("evidence = false\n")
	agent := startedInModule(b, "one")
	testbed.Must(agent.Ran("go test ./...", 0, "ok"))
	b.Post(agent, "done")
	if _, err := os.Stat(b.Home.Evidence()); err == nil || b.Log()[0].Verification.Status != "" {
		t.Errorf("evidence was kept: %+v", b.Log())
	}
	if r := b.Try("evidence"); r.Exit != 0 || !strings.Contains(r.Stderr, "evidence = false") {
		t.Errorf("got %+v", r)
	}
}

func TestNoPassSurvivesAGapInTheLedger(t *testing.T) {
	for config, want := range map[string]string{"evidence = false": "unverified", "not toml": "stale"} {
		t.Run(config, func(t *testing.T) {
			b := parallelBed(t)
			main := startedInModule(b, "s")
			testbed.Must(main.Ran("go test ./...", 0, "ok"))
			b.Config(config)
			testbed.Must(main.Edited(b.Project + "/main.go"))
			b.Config("")
			b.Post(main, "done")
			wantEqual(t, "the status", b.Log()[0].Verification.Status, want)
		})
	}
}
