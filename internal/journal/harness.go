package journal

import (
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
)

// ownHarness returns the harness of an agent of this home. A row from before
// byline knew more than one has none, and reads as the default.
func ownHarness(stored harness.Name) harness.Name { return adapters.Of(stored).Name() }

// agentHarness is ownHarness in SQL, for an agent as a.
const agentHarness = `coalesce(nullif(a.harness, ''), '` + string(harness.ClaudeCode) + `')`
