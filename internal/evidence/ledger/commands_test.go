package ledger

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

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

func TestCommands(t *testing.T) {
	fromWindows := map[string]string{}
	for name, text := range polyglot {
		fromWindows[name] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	rows := table()
	if len(rows) < 250 {
		t.Fatalf("read only %d commands", len(rows))
	}
	for name, files := range map[string]map[string]string{"clean": polyglot, "BOM and CRLF": fromWindows} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, files)
			for _, r := range rows {
				b.Ledger = Open(home.Dir(t.TempDir()))
				b.pass("go build ./...")
				b.do(b.bash(strings.ReplaceAll(r.command, "$ROOT", filepath.ToSlash(b.root)), r.exit))
				got := b.says()
				if s := b.look(); len(s.Checks) == 1 && s.Checks[0].Ended.Before(*b.now) {
					got = map[string]string{"passed": "nothing", "stale": "edit"}[string(s.Verification.Status)]
				}
				if got != r.want && strings.Fields(got)[0] != r.want {
					t.Errorf("%q, exit %d: got %q, want %q", r.command, r.exit, got, r.want)
				}
			}
		})
	}
}

func TestHarnessResults(t *testing.T) {
	for name, c := range map[string]struct {
		command string
		want    note.Status
		change  func(*evidence.Command)
	}{
		"status 1 from either command": {"go test ./... && grep -r x .", note.Inconclusive, func(c *evidence.Command) { c.Exit = new(1) }},
		"started in the background":    {"go test ./...", note.Inconclusive, func(c *evidence.Command) { c.Background, c.Exit = true, nil }},
		"no exit status":               {"go test ./...", note.Inconclusive, func(c *evidence.Command) { c.Exit = nil }},
		"runner not installed":         {"python3 -m pytest", note.Inconclusive, func(c *evidence.Command) { c.Exit, c.Output = new(1), "python3: No module named pytest" }},
		"no test matched":              {"go test -run X ./...", note.Inconclusive, func(c *evidence.Command) { c.Output = "ok  \ta\t0.1s [no tests to run]" }},
		"some packages have no tests":  {"go test ./...", note.Passed, func(c *evidence.Command) { c.Output = "?   \ta\t[no test files]\nok  \tb\t0.1s" }},
		"folder reset by the harness":  {"go test ./... && cd /", note.Inconclusive, func(c *evidence.Command) { c.DirMeaning = evidence.DirReset }},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, polyglot)
			call := b.bash(c.command, 0)
			c.change(&call)
			b.do(call)
			b.want(string(c.want))
		})
	}
}

// After the main agent's line succeeds, cwd is where the line ended.
func TestReportedFolder(t *testing.T) {
	for _, c := range []struct{ agent, cwd, command, want string }{
		{"", "pkg", "cd pkg && go test ./...", "passed test targeted"},
		{"", "pkg", "go test ./... && cd pkg", "passed test full"},
		{"", ".", "go test ./... && cd ..", "inconclusive"},
		{"", ".", `cd "$(git rev-parse --show-toplevel)" && go test ./...`, "passed test full"},
		{"", "web", "cd pkg && go test ./... && cd ../web && ls", "passed test targeted go test"},
		{"", "pkg", "cd .. && go test ./...; exit", "inconclusive"},
		{"a", "pkg", "cd .. && go test ./...", "passed test full"},
		{"a", ".", "cd pkg && go test ./...", "passed test targeted"},
		{"a", ".", "cd $DIR && go test ./...", "inconclusive"},
	} {
		b := newBench(t, polyglot).as("s", c.agent)
		if b.in(c.cwd).pass(c.command); !strings.HasPrefix(b.says(), c.want) {
			t.Errorf("%+v: got %q", c, b.says())
		}
	}
}

func TestChecksComeFromTheProject(t *testing.T) {
	b := newBench(t, map[string]string{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`})
	for _, command := range []string{"go test ./...", "cargo test", "pytest", "make test", "npm test", "./test.sh", "sh byline-verify-inside.sh"} {
		b.pass(command)
	}
	b.want("unverified")
	script := filepath.ToSlash(filepath.Join(os.TempDir(), "byline-verify-secret.py"))
	b.fail("python3 " + script)
	b.want("failed ad_hoc targeted")
	if b.pass("python3 " + script); b.says() != "passed ad_hoc targeted" {
		t.Errorf("got %q", b.says())
	}
	b = b.as("other", "")
	b.pass(`f=$(mktemp -t byline-verify-XXXX); echo true > "$f"; sh "$f" && rm "$f"`)
	b.want("passed ad_hoc targeted")
}

func TestCommandsPastALimitCountAsEdits(t *testing.T) {
	for name, command := range map[string]string{
		"long":         "go test ./... #" + strings.Repeat("x", 1<<20),
		"many":         strings.Repeat("ls;", 3000) + "go test ./...",
		"chained":      strings.Repeat("ls &&", 1000) + "go test ./...",
		"nested":       strings.Repeat("( ", 50_000) + "go test ./..." + strings.Repeat(" )", 50_000),
		"substituted":  strings.Repeat("$(", 50_000),
		"many checks":  strings.Repeat("go vet ./... && ", 20) + "go test ./...",
		"many changes": "go test ./... && rm" + strings.Repeat(" /x", 300) + " main.go",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, polyglot)
			b.pass("go test ./...")
			b.pass(command)
			b.want("stale")
		})
	}
}

func FuzzCommands(f *testing.F) {
	for _, r := range table() {
		f.Add(r.command, uint8(r.exit))
	}
	b := newBench(f, polyglot)
	f.Fuzz(func(t *testing.T, command string, exit uint8) {
		if script, err := shell.ParseScript(command); err == nil {
			script.Outcomes(script.Steps...)
		}
		call := b.bash(command, int(exit))
		for _, event := range evidence.Read(call, workspace.OnDisk) {
			check := event.Run
			if check == nil {
				continue
			}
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
