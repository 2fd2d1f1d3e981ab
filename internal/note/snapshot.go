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
	// Verdict is what the judge said of the agent's words. It is nil if they claim nothing.
	Verdict *Verdict `json:"verdict,omitempty"`
	// LeftFailing is the agent's own run that fails on the code that its turn changed, if
	// its final answer does not say so and the tests were not seen failing before its first edit.
	LeftFailing *Run `json:"left_failing,omitempty"`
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
	Checks []Run `json:"checks,omitempty"`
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
		Raw("checks", jsontext.List(s.Checks, Run.JSON)).
		Raw("edited", jsontext.List(s.Edited, jsontext.Quote)).
		Text("tree", s.Tree).
		Raw("uncommitted", jsontext.List(s.Uncommitted, jsontext.Quote)).
		Text("unseen", s.Unseen).
		End()
}

// JSON encodes c.
func (c Run) JSON() string {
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
