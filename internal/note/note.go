// Package note holds the plain types that travel with a note or a final answer
// from the hook to the journal, and on to every view. It reads and writes no file.
package note

// DID is the atproto identity of an agent's account. The empty DID is unknown.
type DID string

// Actor is one agent, under the ids that its harness uses now.
type Actor struct {
	Session string `json:"session_id"`
	Agent   string `json:"agent_id,omitempty"` // empty for the main agent
}

// Is reports whether a and b are one agent. A subagent that outlives /clear
// has a new session id, and is still the same agent.
func (a Actor) Is(b Actor) bool {
	return a.Agent == b.Agent && (a.Agent != "" || a.Session == b.Session)
}
