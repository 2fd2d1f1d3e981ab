package ledger

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

var polyglot = map[string]string{
	"main.go": "", "pkg/a.go": "", "tests/test_a.py": "", "scripts/test.sh": "set -e\ngo test ./...\n",
	".venv/bin/activate": "", "manage.py": "",
	"go.mod": "module example.com/app\n", "tools/go.mod": "module example.com/tools\n", "tools/Makefile": "test:\n\tgo test ./...\n",
	"pyproject.toml": "[project]\n", "Cargo.toml": "[package]\n", "crate/Cargo.toml": "[package]\n",
	"web/package.json": `{"scripts": {"test": "vitest run"}}`,
	"package.json": `{"workspaces": ["web"], "scripts": {
		"test": "jest", "test:unit": "jest unit", "test:/customers/acme": "jest acme", "test:watch": "jest --watch",
		"test:soft": "jest || true", "ci": "npm run test:soft", "lint": "eslint .", "typecheck": "tsc --noEmit",
		"test:all": "prettier --write . && jest", "dev": "vite",
		"format": "./tidy", "pretty": "prettier --write .", "format:check": "prettier --check ."}}`,
	"Makefile": `GO ?= go
.PHONY: all test lint \
	check
all: ; $(GO) build ./...
test: ## run the tests
	@rm -f cover.out
	$(GO) test $(RUN) ./...
tests:
	go test ./...
test-unit:
	go test -short ./...
test-all:
	go test -tags=integration ./...
test-ignored:
	-go test ./...
test-piped:
	go test ./... | tee test.log
lint:
	test -z "$$(gofmt -l .)"
	go vet ./...
check: lint test
validate:
	go vet ./...
fmt tidy:
	gofmt -w .
ci: fmt test
verify: test fmt
deploy:
	./deploy
`,
}

// bench is a ledger, a project and a clock.
type bench struct {
	*Ledger
	t    testing.TB
	root string
	who  note.Actor
	cwd  string
	now  *time.Time
}

func newBench(t testing.TB, files map[string]string) bench {
	top := testbed.Must(filepath.EvalSymlinks(t.TempDir()))
	root := filepath.Join(top, "project")
	b := bench{Open(home.Dir(top)), t, root, note.Actor{Session: "s"}, root, new(time.Now())}
	testbed.Check(os.Mkdir(root, 0o700))
	b.write(files)
	return b
}

func (b bench) write(files map[string]string) {
	for name, text := range files {
		path := filepath.Join(b.root, name)
		testbed.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		testbed.Check(os.WriteFile(path, []byte(text), 0o600))
	}
}

func (b bench) as(session, agent string) bench {
	b.who = note.Actor{Session: session, Agent: agent}
	return b
}

func (b bench) in(dir string) bench { b.cwd = filepath.Join(b.root, dir); return b }

func (b bench) tick() time.Time {
	*b.now = b.now.Add(2 * time.Second)
	return *b.now
}

// bash returns a line as a harness reports it whose main agent's shell follows a cd.
func (b bench) bash(command string, exit int) evidence.Command {
	call := evidence.Command{Actor: b.who, ID: rand.Text(), Line: command, Dir: b.cwd, Exit: &exit, Duration: time.Second, End: b.tick()}
	if exit != 0 {
		call.Output = "some output"
	} else if b.who.Agent == "" {
		call.DirMeaning = evidence.DirAtEnd
	}
	return call
}

// do reports a line's start and its end.
func (b bench) do(call evidence.Command) {
	b.t.Helper()
	start := call
	start.End = call.End.Add(-call.Duration)
	start.Exit = nil
	testbed.Check(b.Begin(start))
	if _, err := b.Record(call); err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) pass(command string) { b.t.Helper(); b.do(b.bash(command, 0)) }
func (b bench) fail(command string) { b.t.Helper(); b.do(b.bash(command, 1)) }
func (b bench) edit(path string) {
	b.t.Helper()
	testbed.Check(b.RecordEdit(b.who, filepath.Join(b.root, path), b.tick()))
}

// play runs a story, in which "+" passes, "-" fails, and "e" is an edit.
func (b bench) play(story string) {
	b.t.Helper()
	for step := range strings.SplitSeq(story, ", ") {
		if step == "e" {
			b.edit("main.go")
		} else {
			b.do(b.bash(step[1:], strings.IndexByte("+-", step[0])))
		}
	}
}

func (b bench) look() *note.Snapshot { return snapshot(b.Ledger, b.who, b.cwd) }

func snapshot(l *Ledger, who note.Actor, dir string) *note.Snapshot {
	r := l.NewReader()
	defer r.Close()
	return testbed.Must(r.Standing(who, dir)).Snapshot()
}

func (b bench) says() string {
	s := b.look()
	if s == nil {
		return "outside"
	}
	v := s.Verification
	return strings.TrimSpace(strings.Join([]string{string(v.Status), string(v.Kind), string(v.Scope), v.Command}, " "))
}

// want requires the status, and as much of kind, scope and command as is given.
func (b bench) want(prefix string) {
	b.t.Helper()
	if got := b.says(); !strings.HasPrefix(got, prefix) {
		b.t.Errorf("got %q, want %q", got, prefix)
	}
}

func (b bench) reports() []*Report {
	return testbed.Must(b.Reports(func(string, string) bool { return true }))
}
