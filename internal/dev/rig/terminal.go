package rig

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// Terminal is the interactive CLI, in a tmux server of its own.
//
//	term := r.Open()
//	term.Type(rig.Prompt("main"))
//	term.Await("found it")
//	term.Exit()
type Terminal struct {
	rig     *Rig
	socket  string
	env     []string
	pid     int // the CLI's
	session Session
}

// Open starts the interactive CLI and waits for its prompt. It ends with the
// test. Like Run, it must not overlap with another run on the same Rig.
func (r *Rig) Open(args ...string) *Terminal {
	t := r.bed.T
	t.Helper()
	cli := r.Command(slices.Concat([]string{"--permission-mode=manual"}, r.Args, args)...)
	r.answerFirstQuestions()

	// The folder is new, since a socket's path is short and each Terminal has its own.
	folder := testbed.Must(os.MkdirTemp(r.bed.Root, "tmux"))
	term := &Terminal{rig: r, socket: filepath.Join(folder, "socket"), env: cli.Env}
	settings := r.bed.Write(filepath.Join(folder, "conf"), "set -g remain-on-exit on\nset -g status off\n")
	server := term.command("-D", "-f", settings)
	if err := server.Start(); err != nil {
		t.Fatalf("the interactive tests need tmux on PATH: %v", err)
	}
	t.Cleanup(func() {
		if term.pid != 0 && term.running() {
			term.Kill()
		}
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	testbed.Eventually(t, "tmux to listen", func() bool { return term.command("-N", "list-sessions").Run() == nil })

	start := []string{"new-session", "-d", "-x", "200", "-y", "100", "-c", r.Dir, "-P", "-F", "#{pane_pid}"}
	term.pid = testbed.Must(strconv.Atoi(strings.TrimSpace(term.tmux(slices.Concat(start, cli.Args)...))))
	term.AwaitIdle()
	return term
}

// answerFirstQuestions records what a person is asked at the first start: the
// theme, whether to use the key, and whether to trust the folder.
func (r *Rig) answerFirstQuestions() {
	path := filepath.Join(r.bed.ClaudeDir, ".claude.json")
	config := map[string]any{}
	if data, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		testbed.Check(err)
		testbed.Check(json.Unmarshal(data, &config))
	}
	config["hasCompletedOnboarding"] = true
	config["theme"] = "dark"
	config["customApiKeyResponses"] = map[string]any{"approved": []string{madeUpKey}, "rejected": []string{}}
	member(member(config, "projects"), r.Dir)["hasTrustDialogAccepted"] = true
	r.bed.Write(path, encode(config))
}

// member returns the object that has this name in parent, adding it if need be.
func member(parent map[string]any, name string) map[string]any {
	object, found := parent[name].(map[string]any)
	if !found {
		object = map[string]any{}
		parent[name] = object
	}
	return object
}

// Type enters one short line at the prompt.
func (term *Terminal) Type(line string) {
	term.rig.bed.T.Helper()
	term.tmux("send-keys", "-l", line)
	// An Enter that arrives with the text is taken for part of a paste.
	term.Until("the line to be typed", func() bool { return strings.Contains(term.promptLine(), line) })
	term.Press("Enter")
}

// Press sends a key by tmux's name for it, such as "Enter" or "Escape".
func (term *Terminal) Press(key string) { term.tmux("send-keys", key) }

// Screen returns what the user sees, with what has scrolled off it.
func (term *Terminal) Screen() string { return term.tmux("capture-pane", "-p", "-J", "-S", "-") }

// Await waits until text is on the screen.
func (term *Terminal) Await(text string) {
	term.rig.bed.T.Helper()
	term.Until(strconv.Quote(text), func() bool { return strings.Contains(term.Screen(), text) })
}

// AwaitIdle waits until the CLI shows its prompt and says that no turn is running.
func (term *Terminal) AwaitIdle() {
	term.rig.bed.T.Helper()
	term.Until("the prompt", func() bool {
		return term.status().Get("status").Str == "idle" && strings.Contains(term.promptLine(), "❯")
	})
}

// Until waits for a condition, and shows the screen if it never holds.
func (term *Terminal) Until(what string, done func() bool) {
	term.rig.bed.T.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			term.rig.bed.T.Fatalf("gave up waiting for %s; the screen shows:\n%s", what, strings.TrimSpace(term.Screen()))
		}
	}
}

// Session returns the current session's id, and all that has passed between
// this Terminal and the model so far.
func (term *Terminal) Session() Session {
	if id := term.status().Get("sessionId").Str; id != "" {
		term.session.ID = id
	}
	requests, results := term.rig.api.take()
	term.session.Requests = append(term.session.Requests, requests...)
	term.session.Results = append(term.session.Results, results...)
	return term.session
}

// Exit ends the CLI as a person would.
func (term *Terminal) Exit() Session {
	term.rig.bed.T.Helper()
	term.Session()
	term.Type("/exit")
	term.Until("the CLI to exit", func() bool { return !term.running() })
	return term.Session()
}

// Kill ends the CLI as a crash would, so that no hook runs.
func (term *Terminal) Kill() Session {
	term.rig.bed.T.Helper()
	term.Session()
	testbed.Check(testbed.Must(os.FindProcess(term.pid)).Kill())
	term.Until("the CLI to die", func() bool { return !term.running() })
	return term.Session()
}

func (term *Terminal) running() bool {
	return strings.TrimSpace(term.tmux("display-message", "-p", "#{pane_dead}")) == "0"
}

// status is what the CLI publishes about itself while it runs.
func (term *Terminal) status() gjson.Result {
	data, _ := os.ReadFile(filepath.Join(term.rig.bed.ClaudeDir, "sessions", strconv.Itoa(term.pid)+".json"))
	return gjson.ParseBytes(data)
}

// promptLine returns the line at which the user types: the last with the prompt's mark.
func (term *Terminal) promptLine() string {
	for _, line := range slices.Backward(strings.Split(term.Screen(), "\n")) {
		if strings.HasPrefix(line, "❯") {
			return line
		}
	}
	return ""
}

func (term *Terminal) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", slices.Concat([]string{"-u", "-S", term.socket}, args)...)
	cmd.Dir, cmd.Env = term.rig.bed.Root, term.env
	return cmd
}

// tmux runs a command on this Terminal's server, and never starts another server.
func (term *Terminal) tmux(args ...string) string {
	result := testbed.Exec(term.command(append([]string{"-N"}, args...)...))
	if result.Exit != 0 {
		panic("tmux " + args[0] + ": " + result.Stderr)
	}
	return result.Stdout
}
