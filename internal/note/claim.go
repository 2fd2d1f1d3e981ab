package note

// Claim is the verdict on a text that says that tests, a build or checks pass.
// It is empty for a text that says no such thing. Package evidence decides it.
type Claim string

// The verdicts.
const (
	Backed       Claim = "backed"       // runs on this code cover what was claimed, and passed
	Unclear      Claim = "unclear"      // byline cannot tell
	Unbacked     Claim = "unbacked"     // byline can point at a gap between the claim and the runs
	Contradicted Claim = "contradicted" // a run that the claim includes failed
)

// Doubtful reports whether c is an alarm.
func (c Claim) Doubtful() bool { return c == Unbacked || c == Contradicted }

// Verdict is a Claim with its reason. Its words are byline's own: of an answer or
// of a command's output they hold only numbers, and a few names from a strict alphabet.
type Verdict struct {
	Claim  Claim  `json:"claim"`
	Said   string `json:"said"`           // the claim that decided, as in "all tests pass"
	Reason string `json:"reason"`         // as in "TestDays in ship failed"
	Root   string `json:"root,omitempty"` // the workspace that decided
	// Weakened comes from the passes that the claim rests on.
	Weakened []Weakening `json:"weakened,omitempty"`
}

// Account completes "The agent …" with a claim and the reason for its verdict.
func (v Verdict) Account() string {
	link := ", but "
	if v.Claim == Backed {
		link = ", and "
	}
	return "says that " + v.Said + link + v.Reason
}
