package state

import (
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
)

const maxID = 100

// Key names an agent for good: by the session in which it was first seen and,
// for a subagent, its id. Both become file names, so a Key comes only from
// NewKey or ParseKey. The zero Key names no agent.
type Key struct{ session, agent string }

// NewKey checks ids from the harness. An empty agent is the main agent.
func NewKey(session, agent string) (Key, error) {
	if !validID(session) {
		return Key{}, badID("session_id", session)
	}
	if agent != "" && !validID(agent) {
		return Key{}, badID("agent_id", agent)
	}
	return Key{session, agent}, nil
}

// ParseKey is the inverse of Key.String.
func ParseKey(s string) (Key, error) {
	session, agent, _ := strings.Cut(s, "+")
	return NewKey(session, agent)
}

func validID(id string) bool {
	if id == "" || len(id) > maxID {
		return false
	}
	if id[0] == '.' || id[0] == '-' {
		return false
	}
	return plain.IsWord(id, "-_.@")
}

func badID(name, id string) error {
	return fmt.Errorf("%s %.40q is not an id: want 1 to %d letters, digits and -_.@, not starting with . or -", name, id, maxID)
}

// Session is the id of the session in which the agent was first seen.
func (k Key) Session() string { return k.session }

// Agent is a subagent's id, or empty for a main agent.
func (k Key) Agent() string { return k.agent }

// Main is the main agent of k's session.
func (k Key) Main() Key { return Key{session: k.session} }

// IsZero reports whether k names no agent.
func (k Key) IsZero() bool { return k == Key{} }

func (k Key) String() string {
	if k.agent == "" {
		return k.session
	}
	return k.session + "+" + k.agent
}

// MarshalText implements encoding.TextMarshaler.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (k *Key) UnmarshalText(text []byte) (err error) {
	*k, err = ParseKey(string(text))
	return err
}
