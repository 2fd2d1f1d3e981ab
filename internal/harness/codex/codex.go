// Package codex is the adapter for OpenAI's Codex CLI.
package codex

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

// Adapter implements harness.Adapter.
type Adapter struct{}

// Profile describes Codex.
var Profile = harness.Profile{
	Title:          "Codex",
	Program:        "codex",
	Resume:         "resume",
	SessionStarts:  []string{"startup", "resume", "clear", "fork"},
	FolderVariable: "CODEX_HOME",
	ShellVariable:  "CODEX_SESSION_ID",
	ShellHasID:     true,
	ToolPrefix:     "mcp__vibescrobble__",
	CallIDKey:      "callId",
	TrustAdvice:    "start codex here and trust the folder",
}

// Name implements harness.Adapter.
func (Adapter) Name() harness.Name { return harness.Codex }

// Profile implements harness.Adapter.
func (Adapter) Profile() harness.Profile { return Profile }

// Parse implements harness.Adapter.
func (Adapter) Parse(payload gjson.Result) (*harness.Event, error) {
	e, fields, err := harness.NewEvent(payload)
	if err != nil {
		return nil, err
	}
	sessionID := e.Text(fields, "session_id")
	agentID := e.Text(fields, "agent_id")
	if agentID == "" && strings.HasPrefix(e.Name, "Subagent") {
		e.Reject(errors.New("agent_id is missing"))
	}
	if e.Name == "SubagentStop" { // on this event alone, transcript_path is the parent's
		e.Transcript = e.Text(fields, "agent_transcript_path")
	}
	e.AgentType = e.Text(fields, "agent_type")
	e.CallID = e.Text(fields, "tool_use_id")
	e.TurnID = fields["turn_id"].Str
	e.Model = fields["model"].Str
	// Only `codex exec` is a process of its own. All terminals share one daemon.
	e.Unattended = originator(e.Transcript) == "codex_exec"
	e.SharedProcess = !e.Unattended
	classify(e, fields)
	e.Finish(sessionID, agentID)
	return e, nil
}

// classify sets the event's kind, and the fields that go with it.
func classify(e *harness.Event, fields harness.Fields) {
	switch e.Name {
	case "SessionStart", "SubagentStart":
		e.Kind = harness.Start
		e.Resumed = fields["source"].Str == "resume"
	case "UserPromptSubmit":
		e.Kind = harness.Prompt
		e.Prompt = fields["prompt"].Str
	case "PreToolUse":
		beforeTool(e, fields)
	case "PostToolUse":
		afterTool(e, fields)
	case "PermissionRequest":
		if !reviewsItself(e.Transcript) {
			e.Kind = harness.Wait
			e.WaitsFor = harness.ForPermission
			e.Asks = harness.AsksOf(fields)
		}
	case "Interrupt":
		e.Kind = harness.Idle
	case "Stop", "SubagentStop":
		e.Kind = harness.Stop
		e.SetAnswer(fields, "last_assistant_message")
		e.Continued = fields["stop_hook_active"].Bool()
		e.Unannounced = e.Name == "SubagentStop"
	case "SessionEnd":
		e.Kind = harness.End
	}
}

func beforeTool(e *harness.Event, fields harness.Fields) {
	name := fields["tool_name"].Str
	if tool, ok := strings.CutPrefix(name, Profile.ToolPrefix); ok {
		e.SetCall(tool, fields["tool_input"])
	} else if name == "Bash" {
		e.Kind = harness.BeforeCommand
		e.Command = newCommand(e, fields)
	}
}

func afterTool(e *harness.Event, fields harness.Fields) {
	e.Kind = harness.AfterTool
	if fields["tool_target_is_remote"].Bool() {
		return
	}
	switch e.Text(fields, "tool_name") {
	case "Bash":
		e.Kind = harness.AfterCommand
		e.Command = finishedCommand(e, fields)
	case "apply_patch":
		// A patch that fails has no event.
		if e.Edits = readPatch(e.Dir, fields["tool_input"].Get("command").Str); len(e.Edits) > 0 {
			e.Kind = harness.AfterEdit
		}
	}
}

// Encode implements harness.Adapter.
func (Adapter) Encode(e *harness.Event, r harness.Reply) string {
	out := r.Output(e)
	switch {
	case e.Kind == harness.BeforeCall && r.Deny != "":
		out.ForEvent.Permission = "deny"
		out.ForEvent.PermissionReason = r.Deny
	case e.Kind == harness.BeforeCall && r.Arguments != "":
		// Codex ignores a rewrite that comes without "allow". It still asks for
		// approval, and an end-to-end test holds it to that.
		out.ForEvent.Permission = "allow"
		out.ForEvent.UpdatedInput = []byte(r.Arguments)
	}
	return out.Encode(e)
}
