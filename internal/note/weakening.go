package note

// Weakening is one change to the tests between a failure and the pass that followed it.
type Weakening struct {
	Path string `json:"path"`           // the test file or the setting, relative to the workspace
	Test string `json:"test,omitempty"` // empty if only the counts show it
	How  How    `json:"how"`
	// From and To are the numbers of tests that ran before and after, where only the counts show it.
	From int `json:"from,omitempty"`
	To   int `json:"to,omitempty"`
}

// How is a way to weaken a test.
type How string

// The ways.
const (
	Removed How = "removed"
	Skipped How = "skipped"
	Changed How = "changed" // its expectations were rewritten, which is usually right
)

// IsGap reports whether a pass that followed this change fails to show that the test passes.
func (w Weakening) IsGap() bool { return w.How != Changed }
