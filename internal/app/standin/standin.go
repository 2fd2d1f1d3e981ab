// Package standin stands in for a harness: it feeds a hook command its
// payloads and carries the stamped calls to an MCP server. The demo, the doctor
// and the tests drive the real binaries through it.
package standin

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Tool is the scrobble tool's name in a settings install.
const Tool = "mcp__vibescrobble__scrobble"

// Fields is part of a hook payload, or a tool's arguments.
type Fields = map[string]any

// Harness is one process of Claude Code. With a Name it is another harness's, of
// whose events only those in others.go, and a session's Start and End, are in its form.
type Harness struct {
	Name        Form
	Hook        func() *exec.Cmd // makes the hook command, with its environment
	Project     string           // the directory where sessions begin
	Transcripts string           // the folder for transcripts and sidecars
}

// Reply is what a hook printed.
type Reply struct {
	Stdout, Stderr string `json:"-"`

	SystemMessage string `json:"systemMessage"`
	SendBack      string `json:"reason"`
	Output        struct {
		Event     string          `json:"hookEventName"`
		Context   string          `json:"additionalContext"`
		Input     json.RawMessage `json:"updatedInput"`
		ToolInput json.RawMessage `json:"tool_input"`
		Decision  string          `json:"permissionDecision"`
		Reason    string          `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`
}

// Pipe returns a stdin for a hook. A payload of ordinary size is in it from the
// start, since on a busy machine a writer can miss the hook's deadline.
func Pipe(payload []byte) (*os.File, error) {
	const room = 4096 // in any system's pipe
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	n, _ := w.Write(payload[:min(len(payload), room)])
	go func() {
		_, _ = w.Write(payload[n:]) // the hook need not read it all
		w.Close()
	}()
	return r, nil
}

// Feed runs the hook on stdin. Anything but exit 0 with one JSON object or no
// output is an error.
func (h *Harness) Feed(stdin []byte) (Reply, error) {
	pipe, err := Pipe(stdin)
	if err != nil {
		return Reply{}, err
	}
	defer pipe.Close()
	var stdout, stderr strings.Builder
	cmd := h.Hook()
	cmd.Stdin = pipe
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err = cmd.Run()
	reply := Reply{Stdout: stdout.String(), Stderr: stderr.String()}
	if err == nil && reply.Stdout != "" {
		err = json.Unmarshal([]byte(reply.Stdout), &reply)
	}
	if err != nil {
		return reply, fmt.Errorf("the hook failed: %w: %s", err, strings.TrimSpace(reply.Stderr))
	}
	return reply, nil
}

// Agent is a session's main agent or, with an ID, one of its subagents.
type Agent struct {
	*Harness
	Session, ID, Type, Model, Cwd string
	depth                         int
}

// Main returns a session's main agent. It sends no event.
func (h *Harness) Main(session, model string) *Agent {
	return &Agent{Harness: h, Session: session, Model: model, Cwd: h.Project}
}

// Spawn returns a subagent of a and writes its sidecar. It sends no event.
func (a *Agent) Spawn(id, agentType, model, task string) (*Agent, error) {
	sub := &Agent{Harness: a.Harness, Session: a.Session, ID: id, Type: agentType, Model: model, Cwd: a.Cwd, depth: a.depth + 1}
	sidecar := Fields{"agentType": agentType, "description": task, "spawnDepth": sub.depth}
	if a.ID != "" {
		sidecar["parentAgentId"] = a.ID
	}
	data, err := json.Marshal(sidecar)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(sub.Transcript()), 0o700); err != nil {
		return nil, err
	}
	return sub, os.WriteFile(strings.TrimSuffix(sub.Transcript(), ".jsonl")+".meta.json", data, 0o600)
}

// Transcript is where the agent's own transcript belongs.
func (a *Agent) Transcript() string {
	if a.ID == "" {
		return filepath.Join(a.Transcripts, a.Session+".jsonl")
	}
	return filepath.Join(a.Transcripts, a.Session, "subagents", "agent-"+a.ID+".jsonl")
}

// Payload returns the agent's payload for an event, with extra fields.
func (a *Agent) Payload(event string, extra Fields) []byte {
	payload := Fields{
		"hook_event_name": event, "session_id": a.Session, "cwd": a.Cwd,
		"transcript_path": filepath.Join(a.Transcripts, a.Session+".jsonl"),
	}
	for key, value := range map[string]string{"agent_id": a.ID, "agent_type": a.Type, "model": a.Model} {
		if value != "" {
			payload[key] = value
		}
	}
	maps.Copy(payload, extra)
	data, err := json.Marshal(payload)
	if err != nil {
		panic(err) // a caller passed a value that is not JSON
	}
	return data
}

// Send runs the hook on one event.
func (a *Agent) Send(event string, extra Fields) (Reply, error) {
	return a.Feed(a.Payload(event, extra))
}

// Start sends SessionStart or SubagentStart.
func (a *Agent) Start() (Reply, error) {
	if a.ID == "" {
		return a.Send("SessionStart", Fields{"source": "startup"})
	}
	return a.Send("SubagentStart", nil)
}

// Stop sends Stop or SubagentStop, with a final answer.
func (a *Agent) Stop(answer string) (Reply, error) {
	event := "SubagentStop"
	if a.ID == "" {
		event = "Stop"
	}
	return a.Send(event, Fields{"last_assistant_message": answer})
}

// End sends SessionEnd.
func (a *Agent) End(reason string) (Reply, error) {
	return a.Send("SessionEnd", Fields{"reason": reason})
}

// Ran reports the start and the end of a shell command. It runs nothing.
func (a *Agent) Ran(command string, exit int, output string) (Reply, error) {
	id := NewTurn()
	payload, err := a.beforeCommand(id, command)
	if err != nil {
		return Reply{}, err
	}
	if reply, err := a.Feed(payload); err != nil {
		return reply, err
	}
	payload, err = a.afterCommand(id, command, exit, output)
	if err != nil {
		return Reply{}, err
	}
	return a.Feed(payload)
}

// Edited reports a finished Edit call. It changes nothing.
func (a *Agent) Edited(path string) (Reply, error) {
	return a.Send("PostToolUse", Fields{"tool_name": "Edit", "tool_input": Fields{"file_path": path}, "tool_use_id": NewTurn()})
}

// NewTurn returns a fresh tool_use_id.
func NewTurn() string { return "toolu_" + rand.Text() }

// Stamp sends the event before a scrobble call.
func (a *Agent) Stamp(turn string, arguments any) (Reply, error) {
	payload, err := a.StampPayload(turn, arguments)
	if err != nil {
		return Reply{}, err
	}
	return a.Feed(payload)
}

// Post stamps a note and sends it to the server, and returns the tool's answer.
func (a *Agent) Post(ctx context.Context, server *Server, arguments Fields) (string, error) {
	turn := NewTurn()
	reply, err := a.Stamp(turn, arguments)
	if err != nil {
		return "", err
	}
	stamped := reply.Output.Input
	if a.Name == Gemini {
		stamped = reply.Output.ToolInput
	}
	if stamped == nil {
		return "", fmt.Errorf("the hook gave no stamp: %s%s", reply.Output.Reason, reply.SystemMessage)
	}
	return server.CallFrom(ctx, a.Name, turn, stamped)
}

// Server is a connection to a running MCP server.
type Server struct{ *mcp.ClientSession }

// Connect starts cmd as a stdio MCP server.
func Connect(ctx context.Context, cmd *exec.Cmd) (*Server, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "byline-harness"}, nil)
	// Close would otherwise give up on a server that is only slow to exit on a busy machine.
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Minute}, nil)
	if err != nil {
		return nil, fmt.Errorf("the MCP server did not start: %w", err)
	}
	return &Server{session}, nil
}

// Refusal is an error result from the tool.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Call calls the scrobble tool. An empty turn sends no call id.
func (s *Server) Call(ctx context.Context, turn string, arguments any) (string, error) {
	return s.CallFrom(ctx, ClaudeCode, turn, arguments)
}

// CallFrom is Call, with the call id where the named harness puts it, if it sends one.
func (s *Server) CallFrom(ctx context.Context, name Form, turn string, arguments any) (string, error) {
	params := &mcp.CallToolParams{Name: "scrobble", Arguments: arguments}
	keys := map[Form]string{"": "claudecode/toolUseId", ClaudeCode: "claudecode/toolUseId", Codex: "callId"}
	if key := keys[name]; key != "" && turn != "" {
		params.Meta = mcp.Meta{key: turn}
	}
	result, err := s.CallTool(ctx, params)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	for _, content := range result.Content {
		if t, ok := content.(*mcp.TextContent); ok {
			text.WriteString(t.Text)
		}
	}
	if result.IsError {
		return "", Refusal(text.String())
	}
	return text.String(), nil
}
