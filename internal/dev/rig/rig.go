// Package rig runs a real harness on a test bed, with a made-up key, against a
// scripted model on loopback. That is Claude Code, unless For names another.
//
//	r := rig.New(testbed.New(t), rig.Scripts{
//		"main": {rig.Scrobble("planning"), rig.Spawn("sub", "Explore", "haiku")},
//		"sub":  {rig.Scrobble("reading"), rig.Say("found it")},
//	})
//	r.Wire()
//	session := r.Run("main", "--model=opus")
package rig

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/harness"
)

const (
	runLimit  = 3 * time.Minute
	madeUpKey = "made-up-key"
)

// Rig is the CLI on one Bed.
type Rig struct {
	Dir  string   // where the CLI starts; at first the Bed's project
	Args []string // added to every Run

	cli cli
	bed *testbed.Bed
	api *api
	url string
}

// cli is what differs between the harnesses.
type cli interface {
	// command returns the program with its fixed arguments, and its own variables.
	command(r *Rig) (argv, env []string)
	// headless returns the arguments that run a prompt with nobody there.
	headless(prompt string) []string
	// sessionID finds the session's id in the output of a headless run.
	sessionID(stdout string) string
	// answer serves a request to the model's API, and reports whether it was one.
	answer(a *api, w http.ResponseWriter, path string, body gjson.Result) bool
	// trust does what a person must before the installed hooks run.
	trust(r *Rig)
	// unrestricted returns the arguments that allow commands, edits and subagents.
	unrestricted() []string
}

// New starts the scripted API. It writes no settings and allows no tool.
func New(b *testbed.Bed, scripts Scripts) *Rig { return For(harness.ClaudeCode, b, scripts) }

// For is New for any harness. Scripts are written in Claude Code's tools, and are
// translated. For the others, a Session has no Results and there is no Terminal.
func For(name harness.Name, b *testbed.Bed, scripts Scripts) *Rig {
	chosen := map[harness.Name]cli{harness.ClaudeCode: claudeCLI{}, harness.Codex: codexCLI{}, harness.Gemini: geminiCLI{}}[name]
	a := &api{cli: chosen, scripts: scripts, pending: map[string]ToolResult{}}
	server := httptest.NewServer(a)
	b.T.Cleanup(server.Close)
	return &Rig{Dir: b.Project, cli: chosen, bed: b, api: a, url: server.URL}
}

// Trust does what the harness asks of a person before it runs the installed hooks.
func (r *Rig) Trust() { r.cli.trust(r) }

// Unrestrict lets every Run use the shell, edit files and start subagents.
func (r *Rig) Unrestrict() { r.Args = append(r.Args, r.cli.unrestricted()...) }

// Wire gives every Run the hooks of the root hooks.json, and WireServer.
func (r *Rig) Wire() {
	hooks := string(testbed.Must(os.ReadFile(filepath.Join(testbed.Repo(), "hooks.json"))))
	hooks = strings.ReplaceAll(hooks, encode(install.PluginHook), encode(install.Quote(testbed.Program("byline-hook"))))
	r.Args = append(r.Args, "--settings="+r.bed.Write("rig/settings.json", hooks))
	r.WireServer()
}

// WireServer gives every Run byline's MCP server without its hooks, and allows
// the tools that scripts use.
func (r *Rig) WireServer() {
	server := standin.Fields{"command": testbed.Program("byline"), "args": []string{"mcp"}}
	config := encode(standin.Fields{"mcpServers": standin.Fields{"vibescrobble": server}})
	r.Args = append(r.Args, "--mcp-config="+r.bed.Write("rig/mcp.json", config),
		"--allowedTools=Agent,Bash,Edit,Write,"+standin.Tool)
}

// Command prepares the CLI with exactly these arguments. It is killed when the
// test ends.
func (r *Rig) Command(args ...string) *exec.Cmd {
	argv, env := r.cli.command(r)
	ctx, cancel := context.WithTimeout(r.bed.T.Context(), runLimit)
	r.bed.T.Cleanup(cancel)
	temp := filepath.Join(r.bed.Root, "tmp")
	testbed.Check(os.MkdirAll(temp, 0o700))
	cmd := exec.CommandContext(ctx, argv[0], append(argv[1:], args...)...)
	cmd.Dir, cmd.WaitDelay = r.Dir, time.Second
	cmd.Env = slices.Concat(env, []string{
		"HTTP_PROXY=" + r.url, "HTTPS_PROXY=" + r.url, "NO_PROXY=127.0.0.1,localhost",
		"SHELL=/bin/bash", "LANG=C.UTF-8", "TMPDIR=" + temp,
	}, r.bed.Env)
	// The CLI, not the test, is the harness process here.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(v string) bool { return strings.HasPrefix(v, "CLAUDE_PID=") })
	return cmd
}

// Print prepares the CLI to run a script in print mode, for a test that starts
// or signals the process itself.
func (r *Rig) Print(script string, args ...string) *exec.Cmd {
	return r.Command(slices.Concat(r.cli.headless(Prompt(script)), r.Args, args)...)
}

// Session is what one run of the CLI left. Its Stdout is stream-json.
type Session struct {
	testbed.Result
	ID       string // for --resume
	Requests []Request
	Results  []ToolResult // in the order that the model saw them
}

// Try runs a script in print mode. Runs on one Rig must not overlap.
func (r *Rig) Try(script string, args ...string) Session {
	s := Session{Result: testbed.Exec(r.Print(script, args...))}
	s.ID = r.cli.sessionID(s.Stdout)
	s.Requests, s.Results = r.api.take()
	return s
}

// Run is Try, and requires exit 0.
func (r *Rig) Run(script string, args ...string) Session {
	r.bed.T.Helper()
	s := r.Try(script, args...)
	if s.Exit != 0 {
		r.bed.T.Fatalf("script %q: exit %d\n%s%s", script, s.Exit, s.Stdout, s.Stderr)
	}
	return s
}

// Of returns the results of the calls to one tool.
func (s Session) Of(tool string) []ToolResult {
	return slices.DeleteFunc(slices.Clone(s.Results), func(r ToolResult) bool { return r.Tool != tool })
}

// Told reports whether text was in any request made for a script.
func (s Session) Told(script, text string) bool {
	return slices.ContainsFunc(s.Requests, func(r Request) bool {
		return r.Script == script && holds(gjson.Parse(r.Body), text)
	})
}

func holds(value gjson.Result, text string) bool {
	if value.Type != gjson.JSON {
		return strings.Contains(value.Str, text)
	}
	for _, inner := range value.ForEach {
		if holds(inner, text) {
			return true
		}
	}
	return false
}
