package checks

import (
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

const maxProjectFile = 1 << 20

// read returns a project file, or "" if it cannot be read.
func read(dir, name string) string {
	text, _ := readText(filepath.Join(dir, name), maxProjectFile)
	return text
}

func readText(path string, limit int64) (string, error) {
	data, err := disk.Read(path, limit)
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err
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
	text := read(dir, runners.Rust.Files)
	return strings.Contains(text, "[workspace]") && (strings.Contains(text, "[package]") || strings.Contains(text, "default-members"))
}

// hasOnlyReferences reports whether the tsconfig.json in dir names no file of its own.
func hasOnlyReferences(dir string) bool {
	text := strings.Join(strings.Fields(read(dir, "tsconfig.json")), "") // it may have comments, so it is not parsed
	none := containsAny(text, `"files":[]`, `"include":[]`)
	return none && !containsAny(text, `"files":["`, `"include":["`)
}

// readFirst returns the first of the files in names that dir holds.
func readFirst(dir, names string) string { return read(dir, workspace.Holds(dir, names)) }
