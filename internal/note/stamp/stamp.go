// Package stamp is the provenance that the hook adds to a scrobble call, and
// the proof by which the MCP server knows that the hook added it.
package stamp

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// A proof starts with a label, and covers it. The label says whether the stamp
// names its author by a DID or by an Agent.
const (
	proofVersion      = "v1"
	agentProofVersion = "v2"
)

// Stamp is a note and what the harness says about its author. An empty field
// is unknown, and absent from the call.
type Stamp struct {
	Text, Emoji string

	DID, Parent                    note.DID
	Turn, Model, Effort, AgentType string
	Verification                   *note.Verification
	Proof                          string

	// Agent is the key of an author that has no DID yet.
	Agent string
}

// field is a reserved argument whose value is a string.
type field struct {
	key   string
	value *string
}

const (
	verificationKey = "_verification"
	proofKey        = "_proof"
	agentKey        = "_agent"
)

func (s *Stamp) facts() []field {
	return []field{
		{"_did", (*string)(&s.DID)}, {"_turn", &s.Turn}, {"_model", &s.Model},
		{"_effort", &s.Effort}, {"_agent_type", &s.AgentType}, {"_parent", (*string)(&s.Parent)},
	}
}

func (s *Stamp) fields() []field {
	return append(s.facts(), field{agentKey, &s.Agent}, field{proofKey, &s.Proof})
}

// Sign sets the proof.
func (s *Stamp) Sign(key []byte) { s.Proof = s.prove(key) }

// Holds reports, in constant time, whether the proof is right for every other field.
func (s *Stamp) Holds(key []byte) bool {
	return hmac.Equal([]byte(s.Proof), []byte(s.prove(key)))
}

func (s *Stamp) prove(key []byte) string {
	parts := []string{proofVersion, s.Text, s.Emoji}
	if s.Agent != "" {
		parts = []string{agentProofVersion, s.Agent, s.Text, s.Emoji}
	}
	for _, f := range s.facts() {
		parts = append(parts, *f.value)
	}
	if v := s.Verification; v != nil {
		parts = append(parts, string(v.Status), string(v.Kind), string(v.Scope), v.Command, v.OwnText())
	}
	sum := digest(hmac.New(sha256.New, key), parts)
	return parts[0] + "." + base64.RawURLEncoding.EncodeToString(sum)
}

// ID names the note. One call has one id, however often it is stamped or sent.
func (s *Stamp) ID() string {
	return NewID("note", cmp.Or(string(s.DID), s.Agent), cmp.Or(s.Turn, s.Proof), s.Text, s.Emoji)
}

// NewID derives the id of a journal entry from what makes that entry unique.
func NewID(parts ...string) string {
	return strings.ToLower(base32.StdEncoding.EncodeToString(digest(sha256.New(), parts)[:10]))
}

// digest hashes each part behind its length, so that no two lists collide.
func digest(h hash.Hash, parts []string) []byte {
	var buf []byte
	for _, p := range parts {
		buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(p))), p...)
	}
	h.Write(buf)
	return h.Sum(nil)
}
