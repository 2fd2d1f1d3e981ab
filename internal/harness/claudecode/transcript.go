package claudecode

import (
	"strings"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/transcript"
)

// Model implements harness.Adapter.
func (Adapter) Model(e *harness.Event) (model, effort string) {
	model = e.Model
	if model == "" || model == "<synthetic>" {
		path := e.Transcript
		if e.IsSubagent() && path != "" {
			path = locate(path)
		}
		model = transcript.Model(path, e.Key.Agent())
	}
	if len(model) > harness.MaxFact {
		return "", e.Effort
	}
	return strings.TrimSuffix(model, "[1m]"), e.Effort
}
