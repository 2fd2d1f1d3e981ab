package note

import (
	"github.com/byline-dev/byline/internal/base/git"
)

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

// MaskNames changes, in place, each text that came from a command, its output or an answer.
func (c CodeState) MaskNames(mask func(string) string) {
	if c.Evidence != nil {
		for _, run := range c.Evidence.Checks {
			run.maskNames(mask)
		}
	}
	if c.LeftFailing != nil {
		c.LeftFailing.maskNames(mask)
	}
	if c.Verdict != nil {
		c.Verdict.Said = mask(c.Verdict.Said)
		c.Verdict.Reason = mask(c.Verdict.Reason)
		maskTests(c.Verdict.Weakened, mask)
	}
}

func (r Run) maskNames(mask func(string) string) {
	lists := [][]string{r.Paths, r.Failing, r.FailingCases, r.FailingIn, r.PassingIn}
	for _, part := range r.Parts {
		lists = append(lists, part.Paths)
	}
	for _, names := range lists {
		for i, name := range names {
			names[i] = mask(name)
		}
	}
	maskTests(r.Weakened, mask)
}

func maskTests(findings []Weakening, mask func(string) string) {
	for i := range findings {
		findings[i].Test = mask(findings[i].Test)
	}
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
