package journal

import (
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
)

// harnessName scans the name of a harness. A row from before byline knew more
// than one has none, and reads as the default.
type harnessName struct{ *harness.Name }

func (n harnessName) Scan(value any) error {
	stored, _ := value.(string)
	*n.Name = adapters.Of(harness.Name(stored)).Name()
	return nil
}
