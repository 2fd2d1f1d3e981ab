// Package testbed runs the real binaries in a scratch home with an otherwise
// empty environment.
package testbed

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/home"
)

// Bed is a scratch user with one project and one stand-in harness.
type Bed struct {
	*standin.Harness
	T         testing.TB
	Root      string   // holds everything below
	UserHome  string   // HOME
	ClaudeDir string   // CLAUDE_CONFIG_DIR
	Home      home.Dir // BYLINE_HOME, not yet created
	Bin       string   // the folder of the binaries that it runs
	Env       []string // the whole environment; append to override

	server *standin.Server
}

// New makes a Bed whose harness process is the test itself.
func New(t testing.TB) *Bed {
	t.Helper()
	root := Must(filepath.EvalSymlinks(Must(os.MkdirTemp("", "byline-test-"))))
	b := &Bed{T: t, Bin: Bin, Root: root, UserHome: filepath.Join(root, "home")}
	b.ClaudeDir = filepath.Join(b.UserHome, ".claude")
	b.Home = home.Dir(filepath.Join(b.UserHome, ".byline"))
	b.Harness = &standin.Harness{
		Hook:        func() *exec.Cmd { return b.Command(b.Program("byline-hook")) },
		Project:     filepath.Join(root, "project"),
		Transcripts: filepath.Join(b.ClaudeDir, "projects", "project"),
	}
	Check(errors.Join(os.MkdirAll(b.Project, 0o700), os.MkdirAll(b.Transcripts, 0o700)))
	b.Env = []string{
		"PATH=/usr/bin:/bin", "HOME=" + b.UserHome, "BYLINE_HOME=" + string(b.Home),
		"CODEX_HOME=" + filepath.Join(b.UserHome, ".codex"), "CLAUDE_CONFIG_DIR=" + b.ClaudeDir, "CLAUDE_PID=" + strconv.Itoa(os.Getpid()),
	}
	t.Cleanup(func() {
		if log, _ := os.ReadFile(b.Home.Log()); t.Failed() && len(log) > 0 {
			t.Logf("byline's log ends:\n%s", log[max(0, len(log)-1500):])
		}
		Check(home.Dir(root).Remove())
	})
	return b
}

// Check panics on an error, which fails the test from any goroutine.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must is Check for a call that also returns a value.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Write creates a file, and its folders. A relative path is under Root.
func (b *Bed) Write(path, content string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.Root, path)
	}
	Check(os.MkdirAll(filepath.Dir(path), 0o700))
	Check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Config replaces config.toml in one step, since a running byline may read it at any time.
func (b *Bed) Config(toml string) {
	Check(os.MkdirAll(string(b.Home), 0o700))
	Check(disk.Write(b.Home.Config(), []byte(toml)))
}

// Program returns the path of one of the Bed's binaries.
func (b *Bed) Program(name string) string { return filepath.Join(b.Bin, filepath.Base(Program(name))) }

// Command prepares any program to run in the project, in the Bed's environment.
func (b *Bed) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = b.Project, b.Env
	return cmd
}

// Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Exec runs cmd to its end.
func Exec(cmd *exec.Cmd) Result {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		panic(err)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Try runs byline.
func (b *Bed) Try(args ...string) Result { return Exec(b.Command(b.Program("byline"), args...)) }

// Run runs byline, requires exit 0 and returns stdout.
func (b *Bed) Run(args ...string) string {
	b.T.Helper()
	r := b.Try(args...)
	if r.Exit != 0 {
		b.T.Fatalf("byline %q: exit %d\n%s%s", args, r.Exit, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

// Lines runs byline and decodes the JSON Lines that it prints.
func Lines[T any](b *Bed, args ...string) []T {
	b.T.Helper()
	var all []T
	for line := range strings.Lines(b.Run(args...)) {
		var v T
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			b.T.Fatalf("byline %q printed %q: %v", args, line, err)
		}
		all = append(all, v)
	}
	return all
}

// Agent is a line of `byline agents --json`.
type Agent struct {
	DID, Handle, Parent, Server, Project, Status string

	SessionID string `json:"session_id"`
	AgentID   string `json:"agent_id"`
	AgentType string `json:"agent_type"`
}

// Note is a line of `byline log --json`.
type Note struct {
	ID, URI, DID, Text, Emoji, Model, Effort, Parent, Turn, Status string

	AgentType    string    `json:"agent_type"`
	CreatedAt    time.Time `json:"created_at"`
	Verification struct {
		Status, Kind, Scope, Command string
		Own                          bool
	}
}

// Agents lists every agent.
func (b *Bed) Agents() []Agent { b.T.Helper(); return Lines[Agent](b, "agents", "--all", "--json") }

// Log lists every note.
func (b *Bed) Log() []Note { b.T.Helper(); return Lines[Note](b, "log", "--json") }

// MCP returns the Bed's `byline mcp`, started at first use and closed with the test.
func (b *Bed) MCP() *standin.Server {
	if b.server == nil {
		b.server = Must(standin.Connect(b.T.Context(), b.Command(b.Program("byline"), "mcp")))
		server := b.server
		b.T.Cleanup(func() { server.Close() })
	}
	return b.server
}

// RestartMCP ends the Bed's `byline mcp`, so that the next use starts another.
func (b *Bed) RestartMCP() {
	b.MCP().Close()
	b.server = nil
}

// Post has an agent stamp and post a note, and requires success.
func (b *Bed) Post(a *standin.Agent, text string) string {
	b.T.Helper()
	answer, err := a.Post(b.T.Context(), b.MCP(), standin.Fields{"text": text})
	if err != nil {
		b.T.Fatalf("posting %q: %v", text, err)
	}
	return answer
}

// Eventually waits for something that another process is doing.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(60 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
