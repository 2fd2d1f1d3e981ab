package standin

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// Form is the harness whose payloads the stand-in imitates, by the name that
// `--harness` takes. The stand-in shares no code with the adapters that it tests.
type Form string

// The forms.
const (
	ClaudeCode Form = "claude-code"
	Codex      Form = "codex"
	Gemini     Form = "gemini"
)

// ToolIn returns the scrobble tool's name in a harness.
func ToolIn(name Form) string {
	if name == Gemini {
		return "mcp_vibescrobble_scrobble"
	}
	return Tool
}

// StampPayload returns the event before a scrobble call, and writes what the
// harness has put in the agent's transcript by then.
func (a *Agent) StampPayload(turn string, arguments any) ([]byte, error) {
	call := Fields{"tool_name": ToolIn(a.Name), "tool_input": arguments}
	if a.Name == Gemini {
		return a.Payload("BeforeTool", call), a.schedule(turn, call)
	}
	call["tool_use_id"] = turn
	call["effort"] = Fields{"level": "medium"}
	return a.Payload("PreToolUse", call), nil
}

// schedule writes a call into the transcript, as Gemini CLI does before it makes one.
func (a *Agent) schedule(id string, call Fields) error {
	scheduled := Fields{"id": id, "name": call["tool_name"], "args": call["tool_input"], "status": "scheduled"}
	return a.appendRow(Fields{"id": id, "type": "gemini", "timestamp": time.Now(), "model": a.Model, "toolCalls": []Fields{scheduled}})
}

func (a *Agent) appendRow(row Fields) error {
	f, err := os.OpenFile(a.Transcript(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	err = json.NewEncoder(f).Encode(row)
	return errors.Join(err, f.Close())
}

// beforeCommand returns the event before a shell command, and writes what the
// harness has put in the agent's transcript by then.
func (a *Agent) beforeCommand(id, command string) ([]byte, error) {
	input := Fields{"command": command}
	if a.Name == Gemini {
		call := Fields{"tool_name": "run_shell_command", "tool_input": input}
		return a.Payload("BeforeTool", call), a.schedule(id, call)
	}
	return a.Payload("PreToolUse", Fields{"tool_name": "Bash", "tool_input": input, "tool_use_id": id}), nil
}

// RanPayload returns the event after a shell command, and writes what the harness
// has put in the agent's transcript by then.
func (a *Agent) RanPayload(command string, exit int, output string) ([]byte, error) {
	return a.afterCommand(NewTurn(), command, exit, output)
}

func (a *Agent) afterCommand(id, command string, exit int, output string) ([]byte, error) {
	call := Fields{"tool_name": "Bash", "tool_input": Fields{"command": command}, "tool_use_id": id}
	switch a.Name {
	case Codex:
		item := Fields{"type": "CommandExecution", "id": id, "status": "completed", "exit_code": exit, "aggregated_output": output}
		if exit != 0 {
			item["status"] = "failed"
		}
		call["tool_response"] = output
		return a.Payload("PostToolUse", call), a.appendRow(Fields{"type": "event_msg", "payload": Fields{"item": item}})
	case Gemini:
		report := "Output: " + output
		if exit != 0 {
			report += fmt.Sprint("\nExit Code: ", exit)
		}
		delete(call, "tool_use_id")
		call["tool_name"] = "run_shell_command"
		call["tool_response"] = Fields{"llmContent": report + "\nProcess Group PGID: 55", "returnDisplay": output}
		return a.Payload("AfterTool", call), a.schedule(id, call)
	}
	call["duration_ms"] = 0
	if exit != 0 {
		call["error"] = fmt.Sprintf("Exit code %d\n%s", exit, output)
		return a.Payload("PostToolUseFailure", call), nil
	}
	call["tool_response"] = Fields{"stdout": output, "stderr": "", "interrupted": false}
	return a.Payload("PostToolUse", call), nil
}

// StopPayload returns the event at the end of the main agent's turn.
func (a *Agent) StopPayload(answer string) []byte {
	switch a.Name {
	case Codex:
		return a.Payload("Stop", Fields{"turn_id": NewTurn(), "last_assistant_message": answer})
	case Gemini:
		return a.Payload("AfterAgent", Fields{"prompt_response": answer})
	}
	return a.Payload("Stop", Fields{"prompt_id": NewTurn(), "last_assistant_message": answer})
}
