package note

import (
	"strconv"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/jsontext"
)

// The JSON methods in this file give what encoding/json would decode as the
// same value. The hook uses them because that package's first use of a type
// costs about a tenth of the hook's whole time.

// CodeState is the code and the evidence as they stood when an agent spoke.
type CodeState struct {
	Git      git.Info  `json:"git,omitzero"`
	Evidence *Snapshot `json:"evidence,omitempty"`
}

// JSON encodes s.
func (s CodeState) JSON() string {
	git := jsontext.Object().
		Text("repo", s.Git.Repo).
		Text("worktree", s.Git.Worktree).
		Text("branch", s.Git.Branch).
		Text("head", s.Git.Head)
	return jsontext.Object().Raw("git", git.End()).Raw("evidence", s.Evidence.JSON()).End()
}

// Snapshot is the evidence about one workspace, as it applies to one agent.
type Snapshot struct {
	Root         string       `json:"root"`
	Verification Verification `json:"verification"`
	// Checks holds every check that still stands, the deciding one first. A
	// failure that has passed since is left out, and so is a pass that a later
	// failure or unknown result has overruled.
	Checks []Check `json:"checks,omitempty"`
	// Edited holds the paths that have changed since the deciding check, relative to Root.
	Edited []string `json:"edited,omitempty"`
	// Tree is the git tree id of the code. It is empty if there is no check to judge.
	Tree string `json:"tree,omitempty"`
	// Uncommitted holds the paths in which Tree differs from the current commit.
	Uncommitted []string `json:"uncommitted,omitempty"`
	// Unseen says why byline could not compare the code with what the deciding check ran on.
	Unseen string `json:"unseen,omitempty"`
}

// JSON encodes s, or returns "" for nil.
func (s *Snapshot) JSON() string {
	if s == nil {
		return ""
	}
	return jsontext.Object().
		Text("root", s.Root).
		Raw("verification", s.Verification.JSON()).
		Raw("checks", jsontext.List(s.Checks, Check.JSON)).
		Raw("edited", jsontext.List(s.Edited, jsontext.Quote)).
		Text("tree", s.Tree).
		Raw("uncommitted", jsontext.List(s.Uncommitted, jsontext.Quote)).
		Text("unseen", s.Unseen).
		End()
}

// Check is one run of a check.
type Check struct {
	Actor
	Kind    Kind      `json:"kind"`
	Scope   Scope     `json:"scope"`
	Command string    `json:"command,omitempty"` // canonical; an ad hoc script has none
	Result  Status    `json:"result"`
	Reason  string    `json:"reason,omitempty"` // why it is inconclusive
	Exit    *int      `json:"exit,omitempty"`   // of the whole command line
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	Basis   Basis     `json:"basis,omitempty"`
	Tree    string    `json:"tree,omitempty"` // the git tree id of the code that it ran on, if that is known
	// Tests is set only for a general check, such as `make check`, whose commands could be read.
	Tests Testing `json:"tests,omitempty"`
	// Freshness is set only in a Snapshot.
	Freshness Freshness `json:"freshness,omitempty"`
}

// Testing says whether a general check runs tests.
type Testing string

// The answers, where there is one.
const (
	WithTests    Testing = "included"
	WithoutTests Testing = "none"
)

// Basis is what a check's result was read from.
type Basis string

// The bases. A result that is not known has none.
const (
	FromExit   Basis = "exit"   // the command line's exit status
	FromOutput Basis = "output" // the runner's own words
)

// Freshness compares the code as it is with the code that a check ran on.
type Freshness string

// The degrees of freshness.
const (
	Fresh     Freshness = "fresh"
	ProseOnly Freshness = "prose_only" // it differs only in prose that the check is not known to read
	Outdated  Freshness = "stale"
)

// JSON encodes c.
func (c Check) JSON() string {
	object := jsontext.Object().
		Text("session_id", c.Session).
		Text("agent_id", c.Agent).
		Text("kind", string(c.Kind)).
		Text("scope", string(c.Scope)).
		Text("command", c.Command).
		Text("result", string(c.Result)).
		Text("reason", c.Reason).
		Text("began", c.Began.Format(time.RFC3339Nano)).
		Text("ended", c.Ended.Format(time.RFC3339Nano)).
		Text("basis", string(c.Basis)).
		Text("tree", c.Tree).
		Text("tests", string(c.Tests)).
		Text("freshness", string(c.Freshness))
	if c.Exit != nil {
		object = object.Raw("exit", strconv.Itoa(*c.Exit))
	}
	return object.End()
}
