// Package evidence keeps the ledger of checks that agents ran and edits that
// they made, and says what a session has proved about a workspace. It runs
// nothing itself, and when in doubt it never reports a pass.
package evidence

import (
	"time"

	"github.com/byline-dev/byline/internal/evidence/checks"
)

// The statuses. The first three are also the results of a check.
const (
	Passed       = "passed"
	Failed       = "failed"
	Inconclusive = "inconclusive"
	Stale        = "stale"
	Unverified   = "unverified"
)

// The scopes.
const (
	Full     = "full"
	Targeted = "targeted"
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

// Actor is one agent.
type Actor struct {
	Session string `json:"session_id"`
	Agent   string `json:"agent_id,omitempty"` // empty for the main agent
}

// is allows for a subagent that outlived /clear, and so has a new session.
func (a Actor) is(b Actor) bool {
	return a.Agent == b.Agent && (a.Agent != "" || a.Session == b.Session)
}

// Check is one run of a check.
type Check struct {
	Actor
	Kind    string    `json:"kind"`
	Scope   string    `json:"scope"`
	Command string    `json:"command,omitempty"` // canonical; an ad hoc script has none
	Result  string    `json:"result"`
	Reason  string    `json:"reason,omitempty"` // why it is inconclusive
	Exit    *int      `json:"exit,omitempty"`   // of the whole command line
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
}

// entry is a check with what the status rule needs.
type entry struct {
	Check
	checks.Reach
	ID  string `json:"id"`
	Seq int64  `json:"seq"` // the workspace's last edit before the check began
}
