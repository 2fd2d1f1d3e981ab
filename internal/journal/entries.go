package journal

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

// Kind is a kind of Entry.
type Kind string

// The kinds of Entry.
const (
	Note   Kind = "note"
	Answer Kind = "answer"
	// VerdictOnly is the verdict on a teammate's final answer, which was published without the text.
	VerdictOnly Kind = "verdict"
)

// Status is how far an entry has come on its way to a server. An answer has none
// unless a person has published it.
type Status string

// The statuses of a note.
const (
	Queued    Status = "queued"
	Held      Status = "held"
	Published Status = "published"
	Discarded Status = "discarded"
	Failed    Status = "failed"
	Retracted Status = "retracted" // a person took it back, and it has no text
)

// Entry is something that an agent said. Its JSON is that of `byline log --json`.
type Entry struct {
	ID           string             `json:"id"`
	Kind         Kind               `json:"kind"`
	URI          string             `json:"uri,omitempty"`
	DID          note.DID           `json:"did,omitempty"`
	Text         string             `json:"text"`
	Emoji        string             `json:"emoji,omitempty"`
	Harness      harness.Name       `json:"harness"`
	Model        string             `json:"model,omitempty"`
	Effort       string             `json:"effort,omitempty"`
	AgentType    string             `json:"agent_type,omitempty"`
	Parent       note.DID           `json:"parent,omitempty"`
	Turn         string             `json:"turn,omitempty"`
	CreatedAt    time.Time          `json:"created_at"`
	Status       Status             `json:"status,omitempty"`
	Failure      string             `json:"failure,omitempty"`
	Review       *Review            `json:"review,omitempty"`
	Verification *note.Verification `json:"verification,omitempty"`
	Tree         string             `json:"tree,omitempty"` // the git tree id of the code that Verification is about
	Claim        note.Claim         `json:"claim,omitempty"`
	Weakened     []note.Weakening   `json:"weakened,omitempty"` // never published
	Branch       string             `json:"branch,omitempty"`   // never published
	Project      string             `json:"project,omitempty"`  // the label that its agent published
	Imported     bool               `json:"imported,omitempty"` // from a transcript
	Owner

	Agent state.Key `json:"-"`
	RKey  string    `json:"-"`
}

// Review is how a draft was resolved.
type Review struct {
	Resolution string    `json:"resolution"`
	Via        string    `json:"via"`
	At         time.Time `json:"at"`
}

// Record returns an entry as it is published, with or without review.
func (e *Entry) Record() scrobble.Record {
	record := scrobble.Note(&stamp.Stamp{
		Text: e.Text, Emoji: e.Emoji, Turn: e.Turn, Model: e.Model, Effort: e.Effort,
		AgentType: e.AgentType, Parent: e.Parent, Verification: e.Verification,
	}, e.CreatedAt)
	scrobble.SetTree(record, e.Tree)
	scrobble.SetClaim(record, string(e.Claim))
	if e.Kind == Answer {
		return scrobble.Answer(record)
	}
	return record
}

// uri is empty for an entry that has no place in a repository yet.
func (e *Entry) uri() string {
	if e.DID == "" || e.RKey == "" {
		return ""
	}
	return "at://" + string(e.DID) + "/" + e.Collection() + "/" + e.RKey
}

// selectEntries and selectTeamEntries give the same columns, line for line, which scanEntry reads.
const (
	selectEntries = `SELECT seq, FALSE AS team, id, kind, agent, did, rkey, created_at,
		status, failure, coalesce(resolution, ''), coalesce(resolved_via, ''), resolved_at,
		emoji, model, effort, agent_type, parent, turn,
		verification, tree, claim, branch, imported, weakened,
		(SELECT harness FROM agents WHERE key = entries.agent),
		coalesce((SELECT project FROM accounts WHERE did = entries.did), ''),
		coalesce((SELECT operator FROM accounts WHERE did = entries.did), ''),
		coalesce((SELECT o.handle FROM accounts c JOIN operators o ON o.did = c.operator WHERE c.did = entries.did), ''),
		text
		FROM entries`

	selectTeamEntries = `SELECT seq, TRUE AS team, id, kind, '', did, substr(path, instr(path, '/') + 1), created_at,
		'published', '', '', '', NULL,
		emoji, model, effort, agent_type, iif(kind = 'note', parent, r.started_by), turn,
		verification, tree, claim, '', FALSE, NULL,
		r.harness,
		r.project,
		r.operator,
		` + vouchedBy + `,
		text
		FROM team_entries CROSS JOIN team_repos r USING (did, server)`
)

func scanEntry(row sqlite.Row) (e Entry, err error) {
	var seq int64 // it is selected only to order the rows
	var review Review
	var verification, weakened []byte
	err = row.Scan(&seq, &e.Team, &e.ID, &e.Kind, key{&e.Agent}, &e.DID, &e.RKey, instant{&e.CreatedAt},
		&e.Status, &e.Failure, &review.Resolution, &review.Via, instant{&review.At},
		&e.Emoji, &e.Model, &e.Effort, &e.AgentType, &e.Parent, &e.Turn,
		&verification, &e.Tree, &e.Claim, &e.Branch, &e.Imported, &weakened,
		&e.Harness,
		&e.Project,
		&e.OperatorDID,
		&e.Operator,
		&e.Text)
	if err != nil {
		return e, notFound(err)
	}
	if e.Team {
		e.confirm()
	} else {
		e.Harness = ownHarness(e.Harness)
	}
	if review.Resolution != "" {
		e.Review = &review
	}
	if len(weakened) > 0 {
		if err := json.Unmarshal(weakened, &e.Weakened); err != nil {
			return e, err
		}
		e.Weakened = note.Facts(e.Weakened)
	}
	e.URI = e.uri()
	return e, json.Unmarshal(verification, &e.Verification)
}

func entry(ctx context.Context, q sqlite.Querier, id string) (Entry, error) {
	return scanEntry(q.QueryRow(ctx, selectEntries+` WHERE id = ?`, id))
}

// Entry returns the entry that has an id.
func (j *Journal) Entry(ctx context.Context, id string) (Entry, error) { return entry(ctx, j.db, id) }

// EntryAt returns the entry that has an at:// URI.
func (j *Journal) EntryAt(ctx context.Context, uri string) (Entry, error) {
	path := strings.TrimPrefix(uri, "at://")
	if did, rkey, found := strings.Cut(path, "/"+scrobble.Answers+"/"); found {
		return scanEntry(j.db.QueryRow(ctx, selectEntries+` WHERE kind = 'answer' AND rkey != '' AND did = ? AND rkey = ?`, did, rkey))
	}
	did, rkey, _ := strings.Cut(path, "/"+scrobble.Notes+"/")
	return scanEntry(j.db.QueryRow(ctx, selectEntries+` WHERE kind = 'note' AND did = ? AND rkey = ?`, did, rkey))
}

// EntriesByPrefix returns up to limit entries whose id starts with prefix.
func (j *Journal) EntriesByPrefix(ctx context.Context, prefix string, limit int) ([]Entry, error) {
	return sqlite.All(ctx, j.db, scanEntry, selectEntries+` WHERE id BETWEEN ?1 AND ?1 || '~' LIMIT ?2`, prefix, limit)
}

// CodeState returns the code and the evidence as they stood at an entry.
func (j *Journal) CodeState(ctx context.Context, id string) (code note.CodeState, err error) {
	frozen, err := sqlite.One[[]byte](j.db.QueryRow(ctx, `SELECT scene FROM entries WHERE id = ?`, id))
	if err != nil {
		return code, notFound(err)
	}
	return code, json.Unmarshal(frozen, &code)
}

// LastSeq returns the number of the entry that was journalled last, or zero.
func (j *Journal) LastSeq(ctx context.Context) (int64, error) {
	return sqlite.One[int64](j.db.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM entries`))
}
