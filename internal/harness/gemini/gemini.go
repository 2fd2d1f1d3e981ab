// Package gemini is the adapter for Google's Gemini CLI.
//
// Its payloads name neither the acting agent nor the call, and it reports no
// subagent's start or end. caller.go works those out from the transcripts.
package gemini

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

// Adapter implements harness.Adapter.
type Adapter struct{}

// Profile describes Gemini CLI.
var Profile = harness.Profile{
	Title:          "Gemini CLI",
	Program:        "gemini",
	Resume:         "--resume",
	SessionStarts:  []string{"startup", "resume", "clear"},
	FolderVariable: "GEMINI_CLI_HOME",
	ShellVariable:  "GEMINI_CLI",
	ToolPrefix:     "mcp_vibescrobble_",
	OwnArgument:    "wait_for_previous",
	TrustAdvice:    "start gemini in the project, and trust the folder when it asks or under /permissions",
}

// Name implements harness.Adapter.
func (Adapter) Name() harness.Name { return harness.Gemini }

// Profile implements harness.Adapter.
func (Adapter) Profile() harness.Profile { return Profile }

// Parse implements harness.Adapter.
func (Adapter) Parse(payload gjson.Result) (*harness.Event, error) {
	e, fields, err := harness.NewEvent(payload)
	if err != nil {
		return nil, err
	}
	s := session{id: e.Text(fields, "session_id"), transcript: e.Transcript}
	var agentID string
	switch e.Name {
	case "SessionStart":
		e.Kind = harness.Start
		e.Resumed = fields["source"].Str == "resume"
	case "BeforeAgent":
		e.Kind = harness.Prompt
		e.Prompt = withoutContext(fields["prompt"].Str)
	case "BeforeTool", "AfterTool":
		agentID = readTool(e, s, fields)
	case "Notification":
		agentID = readNotification(e, s, fields)
	case "AfterAgent":
		readStop(e, fields)
	case "SessionEnd": // Cleared is left unset, because no subagent runs on after /clear
		e.Kind = harness.End
	}
	e.Finish(s.id, agentID)
	return e, nil
}

// withoutContext removes what hooks added in front of a person's prompt.
func withoutContext(prompt string) string {
	if _, own, ok := strings.Cut(prompt, "</hook_context>"); ok && strings.HasPrefix(prompt, "<hook_context>") {
		return strings.TrimLeft(own, "\n")
	}
	return prompt
}

func readNotification(e *harness.Event, s session, fields harness.Fields) (agentID string) {
	if fields["notification_type"].Str != "ToolPermission" {
		return ""
	}
	e.Kind = harness.Wait
	e.WaitsFor = harness.ForPermission
	e.Asks = fields["details"].Get("command").Str
	if fields["details"].Get("type").Str == "ask_user" {
		e.WaitsFor = harness.ForAnswer
	}
	// If it cannot be told which agent asks, the session is waiting all the same.
	if c, err := s.callerOf(func(c call) bool { return c.name != spawnTool }); err == nil {
		c.describe(e)
		return c.agentID
	}
	return ""
}

// readStop reads the end of a turn. The payload has all that the model wrote in
// the turn, so the transcript is asked where its last message begins.
func readStop(e *harness.Event, fields harness.Fields) {
	e.Kind = harness.Stop
	e.SetAnswer(fields, "prompt_response")
	e.Continued = fields["stop_hook_active"].Bool()
	last := lastMessage(e.Transcript)
	e.Model = last.model
	e.TurnID = cmp.Or(last.id, fields["timestamp"].Str)
	if text := strings.TrimSpace(last.text); text != "" && strings.HasSuffix(strings.TrimSpace(e.Answer), text) {
		e.Answer = text
	}
}

// Model implements harness.Adapter. Gemini CLI has no setting for effort.
func (Adapter) Model(e *harness.Event) (model, effort string) { return e.Model, "" }

// Encode implements harness.Adapter.
func (Adapter) Encode(e *harness.Event, r harness.Reply) string {
	out := r.Output(e)
	switch {
	case e.Kind == harness.BeforeCall && r.Deny != "":
		out.Decision = "deny"
		out.Reason = r.Deny
	case e.Kind == harness.BeforeCall && r.Arguments != "":
		out.ForEvent.ToolInput = []byte(r.Arguments)
	}
	// With nothing on stdout, Gemini CLI would show the person what is on stderr.
	return cmp.Or(out.Encode(e), "{}")
}
