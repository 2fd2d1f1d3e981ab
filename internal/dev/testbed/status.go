package testbed

import "strings"

// Session is a line of `byline status --json`.
type Session struct {
	SessionID string `json:"session_id"`

	DID, Harness, Project, Branch, Title, Activity, Detail string
	Attention, Needs                                       []string
}

// Status lists the recent sessions.
func (b *Bed) Status() []Session { b.T.Helper(); return Lines[Session](b, "status", "--json") }

// Needs returns the sessions that need the person, in their order, as "s1: waiting claim; s2: died".
func (b *Bed) Needs() string {
	b.T.Helper()
	var needy []string
	for _, s := range b.Status() {
		if len(s.Needs) > 0 {
			needy = append(needy, s.SessionID+": "+strings.Join(s.Needs, " "))
		}
	}
	return strings.Join(needy, "; ")
}
