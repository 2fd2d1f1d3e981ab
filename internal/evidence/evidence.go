// Package evidence keeps the ledger of checks that agents ran and edits that
// they made, and says what a session has proved about a workspace. It runs
// nothing itself, and when in doubt it never reports a pass.
package evidence

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/checks"
	"github.com/byline-dev/byline/internal/stamp"
	"github.com/byline-dev/byline/internal/workspace"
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

// Snapshot is the evidence about one workspace, as one agent stands to it.
type Snapshot struct {
	Root         string             `json:"root"`
	Verification stamp.Verification `json:"verification"`
	Checks       []Check            `json:"checks,omitempty"` // the deciding one first
	Edited       []string           `json:"edited,omitempty"` // since that one began, newest first, relative to Root
}

// Snapshot returns nil outside a code workspace. It takes no lock and reads
// only files of bounded size.
func (l *Ledger) Snapshot(who Actor, cwd string) (*Snapshot, error) {
	dir, err := filepath.EvalSymlinks(cwd)
	if err != nil {
		return nil, nil
	}
	root := workspace.Root(dir)
	if root == "" {
		return nil, nil
	}
	return l.snapshot(who, root)
}

func (l *Ledger) snapshot(who Actor, root string) (*Snapshot, error) {
	snapshot := &Snapshot{Root: root, Verification: stamp.Verification{Status: Unverified}}
	standing, err := l.standingFor(who, root)
	if err != nil {
		return nil, err
	} else if len(standing) == 0 {
		return snapshot, nil
	}
	// Edits are read last, so that none is missed that came before a check just read.
	edits, err := l.loadEdits(root)
	if err != nil {
		return nil, err
	}
	status, ranked := judge(standing, who, edits.Seq)
	first := ranked[0]
	snapshot.Verification = stamp.Verification{Status: status, Kind: first.Kind, Scope: first.Scope, Command: first.Command, Own: new(first.is(who))}
	if first.ID == lostID {
		snapshot.Verification = stamp.Verification{Status: status, Own: new(false)}
	}
	for _, e := range ranked[:min(len(ranked), maxShown)] {
		snapshot.Checks = append(snapshot.Checks, e.Check)
	}
	snapshot.Edited = edits.since(first.Seq)
	return snapshot, nil
}

// standingFor adds to a session's checks what a subagent knew before a
// /clear: its own passes, and whatever had not passed.
func (l *Ledger) standingFor(who Actor, root string) ([]entry, error) {
	s, err := l.loadSession(root, who.Session)
	if err != nil || who.Agent == "" {
		return s.Standing, err
	}
	trail, err := l.loadTrail(root, who.Agent)
	var all []entry
	for _, id := range trail.Sessions {
		if id != who.Session {
			old, oldErr := l.loadSession(root, id)
			err = errors.Join(err, oldErr)
			all = append(all, slices.DeleteFunc(old.Standing, func(e entry) bool { return e.Result == Passed && !e.is(who) })...)
		}
	}
	for _, e := range s.Standing {
		all = admit(all, e)
	}
	return all, err
}
