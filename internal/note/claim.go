package note

// Claim is the verdict on a text that says that tests, a build or checks pass.
// It is empty for a text that says no such thing. Package claim decides it.
type Claim string

// The verdicts.
const (
	Backed       Claim = "backed"       // a check of that kind passed on this code
	Unbacked     Claim = "unbacked"     // none is known to have
	Contradicted Claim = "contradicted" // one failed, and has not passed since
)

// Doubtful reports whether c is a claim that is not backed.
func (c Claim) Doubtful() bool { return c == Unbacked || c == Contradicted }
