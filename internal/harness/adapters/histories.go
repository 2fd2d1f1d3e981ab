package adapters

import (
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/claudecode"
	"github.com/byline-dev/byline/internal/harness/codex"
	"github.com/byline-dev/byline/internal/harness/gemini"
)

// Histories returns the reader of each harness's past sessions.
func Histories() []harness.History {
	return []harness.History{claudecode.History{}, codex.History{}, gemini.History{}}
}
