package note

import (
	"reflect"
	"strconv"
)

// Status is what the evidence says of a workspace, or the result of one check.
type Status string

// The statuses. Only the first three can be the result of a check.
const (
	Passed       Status = "passed"
	Failed       Status = "failed"
	Inconclusive Status = "inconclusive"
	Stale        Status = "stale"
	Unverified   Status = "unverified"
)

// Kind is what a check examines.
type Kind string

// The kinds of check.
const (
	Test      Kind = "test"
	Lint      Kind = "lint"
	Typecheck Kind = "typecheck"
	Build     Kind = "build"
	Format    Kind = "format"
	General   Kind = "check" // such as `make check`, which may do any of the others
	AdHoc     Kind = "ad_hoc"
	Hosted    Kind = "ci" // what a hosted CI service reported, which speaks only to a claim about CI
)

// Scope is how much of a workspace a check covers.
type Scope string

// The scopes.
const (
	Full     Scope = "full"
	Targeted Scope = "targeted"
)

// Verification is what the evidence ledger says of an agent's workspace, in
// the form that may be published.
type Verification struct {
	Status  Status `json:"status"`
	Kind    Kind   `json:"kind,omitempty"`
	Scope   Scope  `json:"scope,omitempty"`
	Command string `json:"command,omitempty"`
	Own     *bool  `json:"own,omitempty"` // nil when no check was run

	// These are published, but are no part of the stamp.
	Was       Status `json:"was,omitempty"`        // for a stale status, the result of the deciding check
	ProseOnly bool   `json:"prose_only,omitempty"` // for a stale status, only prose has changed since
	Tests     bool   `json:"tests,omitempty"`      // a general check is known to have run tests
	Weakened  bool   `json:"weakened,omitempty"`   // the pass came after a failing test was removed or skipped
}

// InStamp returns the part of v that a stamp carries, or nil for nil.
func (v *Verification) InStamp() *Verification {
	if v == nil {
		return nil
	}
	return &Verification{Status: v.Status, Kind: v.Kind, Scope: v.Scope, Command: v.Command, Own: v.Own}
}

// SameInStamp reports whether a stamp would carry the same for v and other. Either may be nil.
func (v *Verification) SameInStamp(other *Verification) bool {
	return reflect.DeepEqual(v.InStamp(), other.InStamp())
}

// OwnText returns "true", "false" or, when no check was run, "".
func (v *Verification) OwnText() string {
	if v.Own == nil {
		return ""
	}
	return strconv.FormatBool(*v.Own)
}
