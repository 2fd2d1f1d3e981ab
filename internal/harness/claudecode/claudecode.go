// Package claudecode is the adapter for Claude Code.
package claudecode

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

// Adapter implements harness.Adapter.
type Adapter struct{}

// Profile describes Claude Code.
var Profile = harness.Profile{
	Title:          "Claude Code",
	Program:        "claude",
	Resume:         "--resume",
	SessionStarts:  []string{"startup", "resume", "clear", "compact", "fork"},
	FolderVariable: "CLAUDE_CONFIG_DIR",
	ShellVariable:  "CLAUDE_CODE_SESSION_ID",
	ShellHasID:     true,
	ToolPrefix:     "mcp__vibescrobble__",
	CallIDKey:      "claudecode/toolUseId",
	TrustAdvice:    "start claude here and trust the folder",
}

// Name implements harness.Adapter.
func (Adapter) Name() harness.Name { return harness.ClaudeCode }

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
	ownTranscript := e.Text(fields, "agent_transcript_path")
	if agentID != "" {
		e.Transcript = cmp.Or(ownTranscript, subagentTranscript(e.Transcript, agentID))
	}
	e.AgentType = e.Text(fields, "agent_type")
	e.CallID = e.Text(fields, "tool_use_id")
	e.TurnID = fields["prompt_id"].Str
	e.Model = fields["model"].Str
	e.Effort = fields["effort"].Get("level").Str
	readEnvironment(e)
	classify(e, fields)
	e.Finish(sessionID, agentID)
	return e, nil
}

func readEnvironment(e *harness.Event) {
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	e.PID = max(pid, 0)
	e.ProjectDir = os.Getenv("CLAUDE_PROJECT_DIR")
	e.Unattended = os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") == "0"
}

// classify sets the event's kind, and the fields that go with it.
func classify(e *harness.Event, fields harness.Fields) {
	switch e.Name {
	case "SessionStart", "SubagentStart":
		e.Kind = harness.Start
		e.Resumed = fields["source"].Str == "resume"
		e.Cleared = fields["source"].Str == "clear"
		e.Compacted = fields["source"].Str == "compact"
	case "UserPromptSubmit":
		readPrompt(e, fields["prompt"].Str)
	case "PreToolUse":
		beforeTool(e, fields)
	case "PostToolUse", "PostToolUseFailure":
		afterTool(e, fields)
	case "PermissionRequest":
		e.Kind = harness.Wait
		e.WaitsFor = harness.ForPermission
		e.Asks = harness.AsksOf(fields)
		if fields["tool_name"].Str == "AskUserQuestion" {
			e.WaitsFor = harness.ForAnswer
		}
	case "Notification":
		// A permission_prompt only repeats a PermissionRequest, and names no agent.
		if fields["notification_type"].Str == "idle_prompt" {
			e.Kind = harness.Idle
		}
	case "StopFailure":
		e.Kind = harness.APIError
		e.Failure = fields["error"].Str
	case "Stop", "SubagentStop":
		e.Kind = harness.Stop
		e.SetAnswer(fields, "last_assistant_message")
		// The flag is also set in a turn that a hook began, so a main agent goes by the turn's
		// id. A subagent cannot: its prompt_id changes when the person prompts its parent.
		e.Continued = fields["stop_hook_active"].Bool() && (e.TurnID == "" || e.Name == "SubagentStop")
		e.Busy = fields["background_tasks"].Get("#").Int() > 0
		e.Unannounced = isUnannounced(e.AgentType, fields["agent_id"].Str)
	case "SessionEnd":
		e.Kind = harness.End
		e.Cleared = fields["reason"].Str == "clear"
	case "CwdChanged":
		e.Kind = harness.DirChanged
	case "FileChanged":
		e.Kind = harness.FileChanged
		e.Path = fields["file_path"].Str
	}
}
