package checks

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/regular"
)

const maxProjectFile = 1 << 20

// read returns a project file, or "" if it cannot be read.
func read(dir, name string) string {
	data, _ := regular.Read(filepath.Join(dir, name), maxProjectFile)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
}

func modulePath(dir string) string {
	for line := range strings.Lines(read(dir, "go.mod")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}

// hasOtherMembers reports whether cargo, by default, leaves out some of the workspace in dir.
func hasOtherMembers(dir string) bool {
	text := read(dir, rustFiles)
	return strings.Contains(text, "[workspace]") && (strings.Contains(text, "[package]") || strings.Contains(text, "default-members"))
}

func readScripts(dir string) map[string]string {
	scripts := map[string]string{}
	gjson.Get(read(dir, nodeFiles), "scripts").ForEach(func(name, body gjson.Result) bool {
		if strings.TrimSpace(body.Str) != "" && !strings.Contains(body.Str, "Error: no test specified") { // what `npm init` writes
			scripts[name.Str] = body.Str
		}
		return true
	})
	return scripts
}
