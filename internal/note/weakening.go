package note

import (
	"fmt"
	"slices"
)

// Weakening is one change to the tests between a failure and the pass that followed it.
type Weakening struct {
	Path string `json:"path"`           // the test file or the setting, relative to the workspace
	Test string `json:"test,omitempty"` // empty if only the counts show it
	How  How    `json:"how"`
	// From and To are the numbers of tests that ran before and after, where only the counts show it.
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`

	Base      string `json:"base,omitempty"`      // the commit that held the tests as they were
	Accepted  bool   `json:"accepted,omitempty"`  // a person has acknowledged it
	Disclosed bool   `json:"disclosed,omitempty"` // an earlier answer has said so
}

// How is a way to weaken a test.
type How string

// The ways.
const (
	Removed How = "removed"
	Skipped How = "skipped"
	Changed How = "changed" // its expectations were rewritten, which is usually right
)

// IsGap reports whether a pass that followed this change fails to show
// that the test passes, and no person has accepted that.
func (w Weakening) IsGap() bool { return w.How != Changed && !w.Accepted }

// Key is the same at each later pass that a finding holds for, whatever is committed, amended or rebased.
func (w Weakening) Key() string {
	return fmt.Sprintf("%s %q %q %s %d %d", w.Base, w.Path, w.Test, w.How, w.From, w.To)
}

// Facts returns findings without what only the ledger needs, each once.
func Facts(findings []Weakening) []Weakening {
	var facts []Weakening
	for _, w := range findings {
		w.Base = ""
		w.Disclosed = false
		if !slices.Contains(facts, w) {
			facts = append(facts, w)
		}
	}
	return facts
}
