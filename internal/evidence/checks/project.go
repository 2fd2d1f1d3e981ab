package checks

import (
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
)

// modulePath returns the name of the Go module in the folder.
func (s site) modulePath() string {
	for line := range strings.Lines(s.read("go.mod")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			return strings.Trim(words[1], `"`)
		}
	}
	return ""
}

// hasOtherMembers reports whether cargo, by default, leaves out some of the workspace in the folder.
func (s site) hasOtherMembers() bool {
	text := s.read(runners.Rust.Files)
	return strings.Contains(text, "[workspace]") && containsAny(text, "[package]", "default-members")
}

// hasOnlyReferences reports whether the folder's tsconfig.json names no file of its own.
func (s site) hasOnlyReferences() bool {
	text := strings.Join(strings.Fields(s.read("tsconfig.json")), "") // it may have comments, so it is not parsed
	none := containsAny(text, `"files":[]`, `"include":[]`)
	return none && !containsAny(text, `"files":["`, `"include":["`)
}
