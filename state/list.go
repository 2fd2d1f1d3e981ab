package state

import (
	"path/filepath"
	"strings"
)

// All lists every agent that is on file. Its cost grows with their number, unlike Live's.
func (s *Store) All() []Key {
	keys := keysIn(filepath.Join(s.dir, "sessions"), "")
	subagents := filepath.Join(s.dir, "subagents")
	for _, agent := range names(subagents) {
		keys = append(keys, keysIn(filepath.Join(subagents, agent), agent)...)
	}
	return keys
}

func keysIn(dir, agent string) (keys []Key) {
	for _, name := range names(dir) {
		session, isAgentFile := strings.CutSuffix(name, ".json")
		if k, err := NewKey(session, agent); isAgentFile && err == nil {
			keys = append(keys, k)
		}
	}
	return keys
}
