package note

import (
	"strconv"
	"time"

	"github.com/byline-dev/byline/internal/base/gitinfo"
	"github.com/byline-dev/byline/internal/base/jsontext"
)

// The JSON methods in this file give what encoding/json would decode as the
// same value. The hook uses them because that package's first use of a type
// costs about a tenth of the hook's whole time.

// CodeState is the code and the evidence as they stood when an agent spoke.
type CodeState struct {
	Git      gitinfo.Info `json:"git,omitzero"`
	Evidence *Snapshot    `json:"evidence,omitempty"`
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
	Checks       []Check      `json:"checks,omitempty"` // the deciding one first
	Edited       []string     `json:"edited,omitempty"` // since that one began, newest first, relative to Root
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
}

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
		Text("ended", c.Ended.Format(time.RFC3339Nano))
	if c.Exit != nil {
		object = object.Raw("exit", strconv.Itoa(*c.Exit))
	}
	return object.End()
}
