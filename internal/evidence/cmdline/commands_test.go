package cmdline

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/shell"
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

type row struct {
	exit          int
	want, command string
}

func table() (rows []row) {
	for line := range strings.Lines(string(testbed.Must(os.ReadFile("testdata/commands.txt")))) {
		if cells := strings.SplitN(strings.TrimSpace(line), " | ", 3); len(cells) == 3 && line[0] != '#' {
			rows = append(rows, row{testbed.Must(strconv.Atoi(cells[0])), cells[1], strings.ReplaceAll(cells[2], "⏎", "\n")})
		}
	}
	return rows
}

// outcomeOf sums up a line in the words of testdata/commands.txt.
func outcomeOf(line Line, exit int) string {
	end := Ending{Exit: &exit}
	if exit != 0 {
		end.Output = "some output"
	}
	reading := Read(line, end)
	if len(reading.Runs) == 0 && len(reading.Changes) == 0 {
		return "nothing"
	}
	if len(reading.Runs) == 0 {
		return "edit"
	}
	last := reading.Runs[len(reading.Runs)-1]
	status := last.Result
	if status == note.Passed && last.After != note.Undisturbed {
		status = note.Stale
	}
	return strings.TrimSpace(fmt.Sprint(status, " ", last.Kind, " ", last.Scope, " ", last.Command))
}

func TestCommands(t *testing.T) {
	t.Parallel()
	fromWindows := map[string]string{}
	for name, text := range polyglot {
		fromWindows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	rows := table()
	if len(rows) < 250 {
		t.Fatalf("read only %d commands", len(rows))
	}
	for name, files := range map[string]map[string]string{"clean": polyglot, "BOM and CRLF": fromWindows} {
		line := inProject("", files)
		for _, r := range rows {
			line.Text = strings.ReplaceAll(r.command, "$ROOT", filepath.ToSlash(line.Dir))
			if got := outcomeOf(line, r.exit); got != r.want && strings.Fields(got)[0] != r.want {
				t.Errorf("%s: %q, exit %d: got %q, want %q", name, r.command, r.exit, got, r.want)
			}
		}
	}
}

func TestEndings(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		line string
		end  Ending
		want note.Status
	}{
		{"go test ./... && grep -r x .", Ending{Exit: new(1)}, note.Inconclusive},
		{"go test ./...", Ending{}, note.Inconclusive},
		{"python3 -m pytest", Ending{Exit: new(1), Output: "python3: No module named pytest"}, note.Inconclusive},
		{"go test -run X ./...", Ending{Exit: new(0), Output: "ok  \ta\t0.1s [no tests to run]"}, note.Inconclusive},
		{"go test ./...", Ending{Exit: new(0), Output: "?   \ta\t[no test files]\nok  \tb\t0.1s"}, note.Passed},
	} {
		if got := Read(inProject(c.line, polyglot), c.end).Runs[0].Result; got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestReportedFolder(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		dirIs              Reported
		dir, command, want string
	}{
		{AtEnd, "pkg", "cd pkg && go test ./...", "passed test targeted"},
		{AtEnd, ".", "cd .. && go test ./...", "passed test full"},
		{AtEnd, "pkg", "go test ./... && cd pkg", "passed test full"},
		{AtEnd, ".", "go test ./... && cd ..", "inconclusive"},
		{AtEnd, ".", `cd "$(git rev-parse --show-toplevel)" && go test ./...`, "passed test full"},
		{AtEnd, "web", "cd pkg && go test ./... && cd ../web && ls", "passed test targeted go test"},
		{AtEnd, "pkg", "cd .. && go test ./...; exit", "inconclusive"},
		{AtStart, "pkg", "cd .. && go test ./...", "passed test full"},
		{AtStart, ".", "cd pkg && go test ./...", "passed test targeted"},
		{AtStart, ".", "cd $DIR && go test ./...", "inconclusive"},
		{Reset, ".", "go test ./... && cd /", "inconclusive"},
	} {
		line := inProject(c.command, polyglot)
		line.Dir = filepath.Join(line.Dir, c.dir)
		line.DirIs = c.dirIs
		if got := outcomeOf(line, 0); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestChecksComeFromTheProject(t *testing.T) {
	t.Parallel()
	project := map[string]string{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}
	for _, command := range []string{"go test ./...", "cargo test", "pytest", "make test", "npm test", "./test.sh", "sh byline-verify-inside.sh"} {
		if got := outcomeOf(inProject(command, project), 0); strings.HasPrefix(got, "passed") {
			t.Errorf("%q: got %q", command, got)
		}
	}
	for _, command := range []string{"python3 /tmp/byline-verify-a.py", `f=$(mktemp -t byline-verify-XXXX); echo true > "$f"; sh "$f" && rm "$f"`} {
		if got := outcomeOf(inProject(command, project), 0); got != "passed ad_hoc targeted" {
			t.Errorf("%q: got %q", command, got)
		}
	}
}

func TestCommandsPastALimitCountAsEdits(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"long":         "go test ./... #" + strings.Repeat("x", 1<<20),
		"many":         strings.Repeat("ls;", 3000) + "go test ./...",
		"chained":      strings.Repeat("ls &&", 1000) + "go test ./...",
		"nested":       strings.Repeat("( ", 50_000) + "go test ./..." + strings.Repeat(" )", 50_000),
		"substituted":  strings.Repeat("$(", 50_000),
		"many checks":  strings.Repeat("go vet ./... && ", 20) + "go test ./...",
		"many changes": "go test ./... && rm" + strings.Repeat(" /x", 300) + " main.go",
	} {
		if got := outcomeOf(inProject(command, polyglot), 0); got != "edit" && !strings.HasPrefix(got, "stale") {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func FuzzCommands(f *testing.F) {
	for _, r := range table() {
		f.Add(r.command, uint8(r.exit))
	}
	f.Fuzz(func(t *testing.T, command string, exit uint8) {
		if script, err := shell.ParseScript(command); err == nil {
			script.Outcomes(script.Steps...)
		}
		for _, check := range Read(inProject(command, polyglot), Ending{Exit: new(int(exit))}).Runs {
			contradicts := check.Result == note.Passed && exit != 0 || check.Result == note.Failed && exit == 0
			if contradicts && check.Basis == note.FromExit {
				t.Errorf("%s with status %d", check.Result, exit)
			}
			if name := check.Command; len(name) > 48 || strings.ContainsAny(name, "/\\$\n"+shell.Unknown) {
				t.Errorf("would publish %q", name)
			}
		}
	})
}
