package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/app/standin"
)

// Coder is an agent whose editing tools really change files, and report that to
// the hook as Claude Code's do. Paths are from the agent's folder.
type Coder struct{ *standin.Agent }

// In returns the same agent, working in another folder.
func (c Coder) In(dir string) Coder {
	moved := *c.Agent
	moved.Cwd = dir
	return Coder{&moved}
}

// WriteFile is a call to the Write tool.
func (c Coder) WriteFile(name, content string) { Must(c.Write(name, content)) }

// Replace is a call to the Edit tool. The file must hold from exactly once.
func (c Coder) Replace(name, from, to string) { Must(c.Feed(c.ReplaceQuietly(name, from, to))) }

// ReplaceQuietly changes a file as Replace does, and returns the payload that
// would tell the hook.
func (c Coder) ReplaceQuietly(name, from, to string) []byte {
	path := filepath.Join(c.Cwd, name)
	original := string(Must(os.ReadFile(path)))
	if n := strings.Count(original, from); n != 1 {
		panic(fmt.Sprintf("%s holds %q %d times", name, from, n))
	}
	Check(os.WriteFile(path, []byte(strings.Replace(original, from, to, 1)), 0o600))
	return c.Payload("PostToolUse", standin.Fields{
		"tool_name": "Edit", "tool_use_id": standin.NewTurn(),
		"tool_input":    standin.Fields{"file_path": path, "old_string": from, "new_string": to},
		"tool_response": standin.Fields{"filePath": path, "oldString": from, "newString": to, "originalFile": original},
	})
}

// RunCheck reports the start and the end of a Bash command. It runs nothing.
func (c Coder) RunCheck(command string, exit int) {
	call := standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": command}, "tool_use_id": standin.NewTurn()}
	Must(c.Send("PreToolUse", call))
	call["duration_ms"] = 0
	if exit != 0 {
		call["error"] = fmt.Sprintf("Exit code %d\nFAIL", exit)
		Must(c.Send("PostToolUseFailure", call))
		return
	}
	call["tool_response"] = standin.Fields{"stdout": "ok", "stderr": "", "interrupted": false}
	Must(c.Send("PostToolUse", call))
}
