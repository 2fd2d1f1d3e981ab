package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// How much one write stores.
const (
	requestBatch = 10
	answerBytes  = 64 << 10
	rowOverhead  = 500 // an answer with no text takes about as long as this many bytes
)

// PastSession is what a session's transcripts add to the journal. Its texts have been masked.
type PastSession struct {
	Agents   []PastAgent // in the order in which they began
	Answers  []PastAnswer
	Hooked   []string // the ids of the other answers, which the hook has kept
	Requests []ModelRequest
	Costs    []Cost
	// Read is zero if a later import may take more from the same files.
	Read Reading
}

// PastAgent is an agent in a transcript.
type PastAgent struct {
	state.Agent
	Title, Branch string // of a main agent's session
}

// PastAnswer is a final answer in a transcript.
type PastAnswer struct {
	Entry Entry
	Code  note.CodeState
}

// ModelRequest is one request to a model.
type ModelRequest struct {
	ID     int64
	Agent  state.Key
	Model  string
	At     time.Time
	Tokens harness.Tokens
}

// Cost is a cost that a harness recorded.
type Cost struct {
	ID    string
	Agent state.Key
	Model string
	At    time.Time
	harness.Cost
}

// Reading is a row of the table transcripts.
type Reading struct{ ID, Files string }

// HasRead reports whether AddPast has been given a reading.
func (j *Journal) HasRead(ctx context.Context, r Reading) (bool, error) {
	return sqlite.One[bool](j.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM transcripts WHERE id = ? AND files = ?)`, r.ID, r.Files))
}

// HasAnswer reports whether the journal has had the answer that has an id in a transcript.
func (j *Journal) HasAnswer(ctx context.Context, id string) (bool, error) {
	return sqlite.One[bool](j.db.QueryRow(ctx,
		`SELECT EXISTS (SELECT 1 FROM entries WHERE id = ?1) OR EXISTS (SELECT 1 FROM hooked_answers WHERE id = ?1)`, id))
}

// HookedAgent is what the hook has recorded of an agent.
type HookedAgent struct {
	Key     state.Key // under which it was first seen
	Running bool
	Answers []Entry // with only their text and time
}

// Hooked returns what the hook has recorded of an agent in a transcript, or ErrNotFound.
func (j *Journal) Hooked(ctx context.Context, k state.Key) (a HookedAgent, err error) {
	// A subagent that outlived /clear has its key from an earlier session.
	err = j.db.QueryRow(ctx, `SELECT key, running FROM agents WHERE key = ?1 AND NOT imported
		UNION ALL SELECT key, running FROM agents WHERE ?3 != '' AND agent_id = ?3 AND +session_id = ?2 AND NOT imported`,
		k.String(), k.Session(), k.Agent()).Scan(key{&a.Key}, &a.Running)
	if err != nil {
		return a, notFound(err)
	}
	scan := func(row sqlite.Row) (e Entry, err error) {
		err = row.Scan(&e.Text, instant{&e.CreatedAt})
		return e, err
	}
	a.Answers, err = sqlite.All(ctx, j.db, scan, `SELECT text, created_at FROM entries WHERE agent = ? AND kind = 'answer' AND NOT imported`, a.Key.String())
	return a, err
}

// HookedTranscript is the transcript of an agent that the hook has seen.
type HookedTranscript struct {
	Harness harness.Name
	Agent   state.Key
	Path    string
}

// HookedTranscripts lists those of all such agents, by session.
func (j *Journal) HookedTranscripts(ctx context.Context) ([]HookedTranscript, error) {
	scan := func(row sqlite.Row) (t HookedTranscript, err error) {
		err = row.Scan(&t.Harness, key{&t.Agent}, &t.Path)
		t.Harness = ownHarness(t.Harness)
		return t, err
	}
	return sqlite.All(ctx, j.db, scan, `SELECT harness, key, transcript FROM agents WHERE transcript != '' AND NOT imported ORDER BY began_in`)
}

// write is a small part of a long job.
type write func(context.Context, *sqlite.Tx) error

func statement(query string, args ...any) write {
	return func(ctx context.Context, tx *sqlite.Tx) error {
		_, err := tx.Exec(ctx, query, args...)
		return err
	}
}

// AddPast stores sessions in short transactions, so that no note waits long. Storing
// one twice changes nothing, and it counts as read only once all of it is stored.
func (j *Journal) AddPast(ctx context.Context, sessions []*PastSession) error {
	var first, last []write
	var answers []PastAnswer
	var requests []ModelRequest
	for _, s := range sessions {
		first = append(first, s.firstWrites()...)
		answers = append(answers, s.Answers...)
		requests = append(requests, s.Requests...)
		last = append(last, s.lastWrites()...)
	}
	writes := slices.Concat(first, answerWrites(answers), requestWrites(requests), last)
	return sqlite.ForEach(ctx, j.db, writes, func(tx *sqlite.Tx, w write) error { return w(ctx, tx) })
}

func (s *PastSession) firstWrites() (writes []write) {
	for _, a := range s.Agents {
		writes = append(writes, a.add)
	}
	for _, id := range s.Hooked {
		writes = append(writes, statement(`INSERT OR IGNORE INTO hooked_answers VALUES (?)`, id))
	}
	for _, c := range s.Costs {
		writes = append(writes, statement(`INSERT OR IGNORE INTO costs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			c.ID, c.Agent.String(), c.Model, c.At.UnixMicro(), c.Series, c.Total, c.Added, c.Origin, c.ForkedAt.UnixMicro()))
	}
	return writes
}

func (s *PastSession) lastWrites() (writes []write) {
	for _, a := range slices.Backward(s.Agents) {
		writes = append(writes, statement(dropCopiedAgent, a.Key.String()))
	}
	if s.Read.ID != "" {
		writes = append(writes, statement(`INSERT OR REPLACE INTO transcripts VALUES (?, ?)`, s.Read.ID, s.Read.Files))
	}
	return writes
}

// dropCopiedAgent removes an imported agent that has nothing of its own, such as a fork's copy of a subagent.
const dropCopiedAgent = `DELETE FROM agents WHERE key = ?1 AND imported
	AND NOT EXISTS (SELECT 1 FROM requests WHERE agent = ?1)
	AND NOT EXISTS (SELECT 1 FROM entries WHERE agent = ?1)
	AND NOT EXISTS (SELECT 1 FROM costs WHERE agent = ?1)
	AND NOT EXISTS (SELECT 1 FROM agents child WHERE child.parent = ?1)`

// add leaves an agent that the journal has as it is, so that nothing redacted comes back.
// Its revision is zero, so that its state file takes over if its session is ever resumed.
func (a PastAgent) add(ctx context.Context, tx *sqlite.Tx) error {
	added, err := tx.Exec(ctx, `INSERT OR IGNORE INTO agents (key, revision, began_in, session_id, agent_id, type, parent, task,
			transcript, dir, checkout, project, running, started_at, harness, imported)
		VALUES (?1, 0, ?2, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, FALSE, ?11, ?12, TRUE)`,
		a.Key.String(), a.Key.Session(), a.Key.Agent(), a.Type, a.Parent.String(), a.Task,
		a.Transcript, a.Origin.Dir, a.Origin.Checkout, a.Origin.Project, a.Started.UnixMicro(), a.Harness)
	if added == 0 || a.Key.Agent() != "" {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE sessions SET title = ?2, titled_at = iif(?2 = '', 0, ?3), branch = ?4 WHERE id = ?1`,
		a.Key.String(), plain.Start(a.Title, titleLength), a.Started.UnixMicro(), a.Branch)
	return err
}

// answerWrites stores answers some at a time, because each statement that adds
// to the search index writes a segment of its own.
func answerWrites(answers []PastAnswer) (writes []write) {
	for len(answers) > 0 {
		n := 0
		for size := 0; n < len(answers) && size < answerBytes; n++ {
			size += len(answers[n].Entry.Text) + rowOverhead
		}
		batch := answers[:n]
		answers = answers[n:]
		writes = append(writes, func(ctx context.Context, tx *sqlite.Tx) error { return addAnswers(ctx, tx, batch) })
	}
	return writes
}

// addAnswers gives them no DID and no tree, and raises no alarm. So nothing can
// sign one, count it for a commit, or ask a person to look at it.
func addAnswers(ctx context.Context, tx *sqlite.Tx, answers []PastAnswer) error {
	words := [][]any{}
	for _, a := range answers {
		e := a.Entry
		scene, err := json.Marshal(a.Code)
		if err != nil {
			return err
		}
		seq, err := sqlite.One[int64](tx.QueryRow(ctx, `INSERT INTO entries (id, kind, imported, agent, created_at, model, effort, agent_type, claim, text, scene,
				did, rkey, status, drafted, emoji, parent, turn, verification)
			VALUES (?, 'answer', TRUE, ?, ?, ?, ?, ?, ?, ?, ?, '', '', '', FALSE, '', '', '', 'null') ON CONFLICT (id) DO NOTHING RETURNING seq`,
			e.ID, e.Agent.String(), e.CreatedAt.UnixMicro(), e.Model, e.Effort, e.AgentType, e.Claim, e.Text, string(scene)))
		if errors.Is(err, sql.ErrNoRows) {
			continue // another import has just stored it
		} else if err != nil {
			return err
		}
		words = append(words, []any{seq, fold.Text(e.Text)})
	}
	list, err := json.Marshal(words)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO words (rowid, text) SELECT value ->> 0, value ->> 1 FROM json_each(?)`, string(list))
	return err
}

// requestWrites stores requests in the order of their ids, so that a transaction touches few pages.
func requestWrites(requests []ModelRequest) (writes []write) {
	slices.SortStableFunc(requests, func(a, b ModelRequest) int { return cmp.Compare(a.ID, b.ID) })
	for batch := range slices.Chunk(requests, requestBatch) {
		writes = append(writes, func(ctx context.Context, tx *sqlite.Tx) error {
			var args []any
			for _, r := range batch {
				args = append(args, r.ID, r.Agent.String(), r.Model, r.At.UnixMicro(), r.Tokens.Input, r.Tokens.Cached, r.Tokens.Output)
			}
			// A reply that was still being written at the last reading has more output now.
			_, err := tx.Exec(ctx, `INSERT INTO requests VALUES `+strings.Repeat(`, (?, ?, ?, ?, ?, ?, ?)`, len(batch))[1:]+`
				ON CONFLICT DO UPDATE SET output = excluded.output WHERE excluded.output > output`, args...)
			return err
		})
	}
	return writes
}
