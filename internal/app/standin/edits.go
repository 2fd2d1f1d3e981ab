package standin

import (
	"os"
	"path/filepath"
)

// Write is a call to the Write tool: it writes a file, whose name is from the
// agent's folder, and reports that.
func (a *Agent) Write(name, content string) (Reply, error) {
	path := filepath.Join(a.Cwd, name)
	response := Fields{"type": "create", "filePath": path, "content": content, "originalFile": nil}
	if original, err := os.ReadFile(path); err == nil {
		response["type"] = "update"
		response["originalFile"] = string(original)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return Reply{}, err
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return Reply{}, err
	}
	return a.Send("PostToolUse", Fields{
		"tool_name": "Write", "tool_use_id": NewTurn(), "tool_response": response,
		"tool_input": Fields{"file_path": path, "content": content},
	})
}
