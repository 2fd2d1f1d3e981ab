package bundle

import (
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

// Statement is a signed note or final answer. Its JSON is that of `byline verify
// --json`. Its text is as it was signed, and is not safe to print.
type Statement struct {
	URI          string             `json:"uri"`
	Kind         string             `json:"kind"` // "note", "answer" or "verdict"
	DID          note.DID           `json:"did"`
	Text         string             `json:"text"`
	Emoji        string             `json:"emoji,omitempty"`
	Model        string             `json:"model,omitempty"`
	AgentType    string             `json:"agent_type,omitempty"`
	Parent       note.DID           `json:"parent,omitempty"`
	CreatedAt    time.Time          `json:"created_at,omitzero"`
	Verification *note.Verification `json:"verification,omitempty"`
	Tree         string             `json:"tree,omitempty"`
	Claim        note.Claim         `json:"claim,omitempty"` // as its author judged it
	Turn         string             `json:"-"`
	Effort       string             `json:"-"`

	// These are its agent's, as in a RepoReport.
	Operator    string `json:"operator,omitempty"`
	Unconfirmed bool   `json:"operator_unconfirmed,omitempty"`
	Project     string `json:"project,omitempty"`
}

// IsAnswer reports whether s is a final answer that a person published.
func (s Statement) IsAnswer() bool { return s.Kind == "answer" }

// IsVerdict reports whether s is the verdict on a final answer, without its text.
func (s Statement) IsVerdict() bool { return s.Kind == "verdict" }

// readStatement reads a record that anyone may have written. A member of the
// wrong type counts as absent.
func readStatement(did, path string, record map[string]any) Statement {
	ours := member[map[string]any](record, "byline")
	s := Statement{
		URI:       "at://" + did + "/" + path,
		Kind:      "note",
		DID:       note.DID(did),
		Text:      member[string](record, "text"),
		Emoji:     member[string](record, "emoji"),
		Model:     member[string](record, "model"),
		AgentType: member[string](record, "agentType"),
		Parent:    note.DID(member[string](record, "parent")),
		Tree:      member[string](ours, "tree"),
		Claim:     note.Claim(member[string](ours, "claim")),
		Turn:      member[string](ours, "turn"),
		Effort:    member[string](ours, "effort"),
	}
	if strings.HasPrefix(path, answerPrefix) {
		s.Kind = "answer"
	}
	if strings.HasPrefix(path, verdictPrefix) {
		s.Kind = "verdict"
		s.Text = ""
		s.Emoji = ""
	}
	if created, err := time.Parse(time.RFC3339Nano, member[string](record, "createdAt")); err == nil {
		s.CreatedAt = created
	}
	if checked := member[map[string]any](ours, "verification"); checked != nil {
		s.Verification = readVerification(checked)
	}
	return s
}

func readVerification(checked map[string]any) *note.Verification {
	v := &note.Verification{
		Status:    note.Status(member[string](checked, "status")),
		Kind:      note.Kind(member[string](checked, "kind")),
		Scope:     note.Scope(member[string](checked, "scope")),
		Command:   member[string](checked, "command"),
		Was:       note.Status(member[string](checked, "was")),
		ProseOnly: member[bool](checked, "proseOnly"),
		Tests:     member[bool](checked, "tests"),
		Weakened:  member[bool](checked, "weakened"),
	}
	if own, known := checked["own"].(bool); known {
		v.Own = &own
	}
	return v
}

func member[T any](object map[string]any, key string) T {
	value, _ := object[key].(T)
	return value
}

// Statements returns what the sound repositories hold, oldest first.
func (r *Report) Statements() []Statement {
	var all []Statement
	for _, repo := range r.Repos {
		if len(repo.Problems) == 0 {
			all = append(all, repo.Statements...)
		}
	}
	slices.SortStableFunc(all, func(a, b Statement) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return all
}

// Proof is what signed statements say of one tree.
type Proof struct {
	// Pass is the latest full test or check that passed on it.
	Pass *Statement
	// Failure is a failure on it that did not come before that pass.
	Failure *Statement
	// Weakened is the latest pass, if it came after tests were removed or skipped.
	Weakened *Statement
}

// Holds reports whether the tree has a signed pass that no failure follows.
func (p Proof) Holds() bool { return p.Pass != nil && p.Failure == nil }

// Prove looks through statements, oldest first, for those about a tree.
func Prove(statements []Statement, tree string) Proof {
	var proof Proof
	for i := range statements {
		s := &statements[i]
		switch {
		case s.Tree != tree || s.Verification == nil:
		case s.Verification.Status == note.Failed:
			proof.Failure = s
		case s.Verification.Status == note.Passed && s.Verification.Weakened:
			proof.Pass = nil
			proof.Weakened = s
		case s.Verification.ProvesTests():
			proof.Pass = s
			proof.Weakened = nil
			// Of two at the same moment, or of unknown order, the failure counts.
			if f := proof.Failure; f != nil && !f.CreatedAt.IsZero() && f.CreatedAt.Before(s.CreatedAt) {
				proof.Failure = nil
			}
		}
	}
	return proof
}
