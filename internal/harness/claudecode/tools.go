package claudecode

import (
	"strings"

	"github.com/byline-dev/byline/internal/harness"
)

// PluginToolPrefix takes the place of Profile.ToolPrefix when byline is a plugin.
const PluginToolPrefix = "mcp__plugin_byline_vibescrobble__"

// ownTool returns the name of one of byline's tools without its prefix, which
// differs between a configured MCP server and the plugin's.
func ownTool(name string) (string, bool) {
	if tool, ok := strings.CutPrefix(name, Profile.ToolPrefix); ok {
		return tool, true
	}
	return strings.CutPrefix(name, PluginToolPrefix)
}

func beforeTool(e *harness.Event, fields harness.Fields) {
	name := e.Text(fields, "tool_name")
	if tool, ok := ownTool(name); ok {
		e.SetCall(tool, fields["tool_input"])
		return
	}
	switch name {
	case "Bash", "PowerShell":
		e.Kind = harness.BeforeCommand
		e.Command = newCommand(e, fields)
	case "AskUserQuestion":
		e.Kind = harness.Wait
		e.WaitsFor = harness.ForAnswer
		e.Asks = harness.AsksOf(fields)
	}
}

func afterTool(e *harness.Event, fields harness.Fields) {
	name := e.Text(fields, "tool_name")
	input := fields["tool_input"]
	response := fields["tool_response"]
	failed := e.Name == "PostToolUseFailure"
	e.Kind = harness.AfterTool
	if name == "Bash" || name == "PowerShell" {
		e.Kind = harness.AfterCommand
		e.Command = finishedCommand(e, fields, failed)
		return
	}
	if failed {
		return
	}
	switch name {
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		if edit, ok := readEdit(e.Dir, name, input, response); ok {
			e.Kind = harness.AfterEdit
			e.Edits = []harness.Edit{edit}
		}
	case "Agent", "Task":
		// For a background subagent this is only the launch. Its result comes as a prompt.
		if response.Get("status").Str == "completed" {
			e.Kind = harness.AfterSubagent
			e.Subagent = response.Get("agentId").Str
		}
	case "StructuredOutput":
		e.Kind = harness.Answer
		e.Answer = input.Raw
	case "TaskStop":
		if id := response.Get("task_id").Str; id != "" {
			e.Task = &harness.TaskEnd{ID: id}
		}
	}
}
