// Package evidence keeps the ledger of checks that agents ran and edits that
// they made, and says what a session has proved about a workspace. It runs
// nothing itself, and when in doubt it never reports a pass.
package evidence

import (
	"time"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxEvents   = 100 // checks per session and workspace
	maxTotal    = 10_000
	maxAge      = 30 * 24 * time.Hour
	maxOutput   = 2000
	maxPaths    = 200 // per workspace
	maxStanding = 24  // checks per session and workspace that can still decide its status
	maxShown    = 5   // checks in a Snapshot
	maxText     = 500 // bytes of a command's arguments
	maxExtras   = 8   // of one check; more are matched only as a whole
	maxPerCall  = 16  // checks in one command line
)

// Ledger is the folder of evidence.
type Ledger struct{ dir string }

// Open touches nothing. The folder is made at the first write.
func Open(dir string) *Ledger { return &Ledger{dir} }

// entry is a check with what the status rule needs.
type entry struct {
	note.Check
	checks.Reach
	ID  string `json:"id"`
	Seq int64  `json:"seq"` // the workspace's last edit before the check began
}
