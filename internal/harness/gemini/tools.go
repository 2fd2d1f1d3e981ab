package gemini

import (
	"cmp"
	"crypto/rand"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

const (
	shellTool  = "run_shell_command"
	spawnTool  = "invoke_agent"
	finishTool = "complete_task" // a subagent's last call, which holds its answer
)

// readTool reads an event before or after a tool, and returns the caller's id.
func readTool(e *harness.Event, s session, fields harness.Fields) (agentID string) {
	name := e.Text(fields, "tool_name")
	input := fields["tool_input"]
	if e.Name == "BeforeTool" {
		beforeTool(e, name, input)
	} else {
		afterTool(e, name, input, fields["tool_response"])
	}
	if e.Kind == harness.Other {
		return ""
	}
	c, err := s.callerOfTool(name, input)
	if err != nil {
		e.Unidentified = err
		return harness.UnknownAgent
	}
	c.describe(e)
	switch e.Kind {
	case harness.BeforeCall:
		// The same words twice in one message match the same call in the transcript,
		// and must still be two notes. A fresh id also fits no stamp that the model has seen.
		e.CallID = "call_" + rand.Text()
	case harness.Stop:
		e.TurnID = c.message.id
		e.Continued = triedToFinish(c.transcript)
		e.Unannounced = true
	}
	return c.agentID
}

func beforeTool(e *harness.Event, name string, input gjson.Result) {
	if tool, ok := strings.CutPrefix(name, Profile.ToolPrefix); ok {
		e.SetCall(tool, input)
		e.Arguments = Profile.ToolArguments(e.Arguments)
		return
	}
	switch name {
	case shellTool:
		e.Kind = harness.BeforeCommand
		e.Command = newCommand(e.Dir, input)
	case finishTool: // refusing this call is what sends a subagent back
		e.Kind = harness.Stop
		e.Answer = answerOf(input)
	}
}

func afterTool(e *harness.Event, name string, input, response gjson.Result) {
	e.Kind = harness.AfterTool
	switch name {
	case shellTool:
		e.Kind = harness.AfterCommand
		e.Command = finishedCommand(e.Dir, input, response)
	case "write_file", "replace":
		if edit, ok := readEdit(e.Dir, input, response); ok {
			e.Kind = harness.AfterEdit
			e.Edits = []harness.Edit{edit}
		}
	case finishTool: // the subagent has stopped, and this must not start it again
		e.Kind = harness.Other
	}
}

// answerOf returns a subagent's answer: the one text in its result, or else the
// whole result, whose shape the subagent's definition chooses.
func answerOf(result gjson.Result) string {
	members := harness.Members(result)
	delete(members, Profile.OwnArgument)
	if len(members) == 1 {
		for _, only := range members {
			return answerOf(only)
		}
	}
	return result.String()
}

// readEdit reads a call to an editing tool, and reports whether it changed a file.
func readEdit(dir string, input, response gjson.Result) (harness.Edit, bool) {
	shown := harness.Members(response.Get("returnDisplay"))
	path := cmp.Or(shown["filePath"].Str, input.Get("file_path").Str)
	if path == "" || response.Get("error").Exists() {
		return harness.Edit{}, false
	}
	edit := harness.Edit{Path: harness.Abs(dir, path)}
	byPerson := input.Get("modified_by_user").Bool() ||
		shown["diffStat"].Get("user_added_lines").Int()+shown["diffStat"].Get("user_removed_lines").Int() > 0
	if after := shown["newContent"]; after.Type == gjson.String && !byPerson {
		edit.Old = shown["originalContent"].Str
		edit.New = after.Str
		edit.Whole = true
	}
	return edit, true
}
