package testbed

// Session is a line of `byline status --json`.
type Session struct {
	SessionID string `json:"session_id"`

	DID, Harness, Project, Branch, Title, Activity, Detail string
	Attention                                              []string
}

// Status lists the recent sessions.
func (b *Bed) Status() []Session { b.T.Helper(); return Lines[Session](b, "status", "--json") }
