package journal

import (
	"context"
	"time"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// TeamBatch collects changes to the copy of a team's server. They are written in
// order, a few to a transaction, so that no note waits long. Each can be
// repeated: put last whatever says that the others are done.
type TeamBatch struct {
	db     *sqlite.DB
	server string
	writes []func(context.Context, *sqlite.Tx) error
}

// NewTeamBatch returns an empty batch.
func (j *Journal) NewTeamBatch(server string) *TeamBatch { return &TeamBatch{db: j.db, server: server} }

// Write stores the changes, and empties the batch.
func (b *TeamBatch) Write(ctx context.Context) error {
	writes := b.writes
	b.writes = nil
	return sqlite.ForEach(ctx, b.db, writes, func(tx *sqlite.Tx, write func(context.Context, *sqlite.Tx) error) error { return write(ctx, tx) })
}

// Append moves another batch's changes to the end of this one.
func (b *TeamBatch) Append(other *TeamBatch) {
	b.writes, other.writes = append(b.writes, other.writes...), nil
}

func (b *TeamBatch) add(statement string, args ...any) {
	b.writes = append(b.writes, func(ctx context.Context, tx *sqlite.Tx) error {
		_, err := tx.Exec(ctx, statement, args...)
		return err
	})
}

// Restart sets the cursor, and records that the repositories must be listed.
func (b *TeamBatch) Restart(cursor int64) {
	b.add(`INSERT INTO team_servers (server, cursor) VALUES (?, ?) ON CONFLICT DO UPDATE SET cursor = excluded.cursor, listed = 0`, b.server, cursor)
}

// MarkListed records that each repository is known, or is marked as stale.
func (b *TeamBatch) MarkListed() {
	b.add(`UPDATE team_servers SET listed = 1 WHERE server = ?`, b.server)
}

// Advance records that the events through a cursor are handled.
func (b *TeamBatch) Advance(cursor int64) {
	b.add(`UPDATE team_servers SET cursor = max(cursor, ?), read_at = ? WHERE server = ?`, cursor, time.Now().UnixMicro(), b.server)
}

// Skip counts something that could not be believed.
func (b *TeamBatch) Skip(why string) {
	b.add(`UPDATE team_servers SET skipped = skipped + 1, why = ? WHERE server = ?`, why, b.server)
}

// PutRepo stores how far a repository has been read.
func (b *TeamBatch) PutRepo(r TeamRepo) {
	b.add(`INSERT INTO team_repos (server, did, own, stale, behind, active, handle, key, rev) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET own = excluded.own, stale = excluded.stale, behind = excluded.behind,
			active = excluded.active, handle = excluded.handle, key = excluded.key, rev = excluded.rev`,
		b.server, r.DID, r.Own, r.Stale, r.Behind, r.Active, r.Handle, r.Key, r.Rev)
}

// DropRepo removes a repository and all its records.
func (b *TeamBatch) DropRepo(did note.DID) {
	b.add(`DELETE FROM team_repos WHERE did = ? AND server = ?`, did, b.server)
}

// DropRecord removes the record at a path, if one is stored.
func (b *TeamBatch) DropRecord(did note.DID, path string) {
	if path == bundle.AgentPath {
		b.putSelf(did, bundle.Self{})
		return
	}
	b.add(`DELETE FROM team_entries WHERE did = ? AND server = ? AND path = ?`, did, b.server, path)
	b.add(`DELETE FROM team_vouches WHERE did = ? AND server = ? AND path = ?`, did, b.server, path)
}

// PutRecord stores a record in place of any other at its path.
func (b *TeamBatch) PutRecord(did note.DID, path, hash string, record bundle.Record) {
	switch {
	case record.Self != nil:
		b.putSelf(did, *record.Self)
	case record.Statement != nil:
		b.putEntry(path, hash, *record.Statement)
	default:
		b.add(`INSERT OR REPLACE INTO team_vouches (server, did, path, hash, agent) VALUES (?, ?, ?, ?, ?)`, b.server, did, path, hash, record.VouchFor)
	}
}

func (b *TeamBatch) putSelf(did note.DID, self bundle.Self) {
	b.add(`UPDATE team_repos SET harness = ?, type = ?, started_by = ?, operator = ?, project = ?, started_at = ?, verdicts = ?, heard_at = max(heard_at, ?) WHERE did = ? AND server = ?`,
		self.Harness, self.Type, self.Parent, self.Operator, self.Project, max(self.Started.UnixMicro(), 0), self.SharesVerdicts, heardAt(self.Started), did, b.server)
}

// heardAt keeps a time that lies in the future from making an agent recent for ever.
func heardAt(t time.Time) int64 { return min(t.UnixMicro(), time.Now().UnixMicro()) }

// putEntry gives a note the id that it has in its author's home, so that people
// can pass ids around. If another entry has that, the id derives from its place.
func (b *TeamBatch) putEntry(path, hash string, s bundle.Statement) {
	byPlace := stamp.NewID("team", b.server, s.URI)
	id := byPlace
	if s.Turn != "" && s.Kind == string(Note) {
		id = (&stamp.Stamp{DID: s.DID, Turn: s.Turn, Text: s.Text, Emoji: s.Emoji}).ID()
	}
	claim := teamClaim(s)
	words := fold.Text(s.Text)
	b.writes = append(b.writes, func(ctx context.Context, tx *sqlite.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM team_entries WHERE did = ? AND server = ? AND path = ? AND hash != ?`, s.DID, b.server, path, hash); err != nil {
			return err
		}
		added, err := tx.Exec(ctx, `INSERT INTO team_entries (id, server, did, path, hash, kind, created_at, emoji, model, effort, agent_type, parent, turn, verification, claim, tree, text)
			VALUES (iif(EXISTS (SELECT 1 FROM team_entries WHERE id = ?1), ?2, ?1), ?3, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			id, byPlace, b.server, s.DID, path, hash, s.Kind, s.CreatedAt.UnixMicro(), s.Emoji, s.Model, s.Effort, s.AgentType, s.Parent, s.Turn,
			sqlite.JSON(s.Verification), claim, s.Tree, s.Text)
		if added == 0 {
			return err
		}
		if _, err := tx.Exec(ctx, `INSERT INTO team_words (rowid, text) VALUES (last_insert_rowid(), ?)`, words); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE team_repos SET heard_at = max(heard_at, ?, 1) WHERE did = ? AND server = ?`, heardAt(s.CreatedAt), s.DID, b.server)
		return err
	})
}

// teamClaim returns the verdict on a teammate's claim. Its author saw every check, so
// a signed verdict stands, but never as backed beside a verification that has no current result.
func teamClaim(s bundle.Statement) note.Claim {
	judged := (&Entry{Text: s.Text, Verification: s.Verification}).Verdict(note.CodeState{}).Claim
	if s.IsVerdict() {
		judged = note.Unclear // it has no text to judge
	}
	switch {
	case judged == "":
		return ""
	case s.Claim.Doubtful(), s.Claim == note.Unclear:
		return s.Claim
	case s.Claim == note.Backed && judged != note.Contradicted && isCurrent(s.Verification):
		return s.Claim
	}
	return judged
}

// isCurrent reports whether a verification has a result for the code that it is about.
func isCurrent(v *note.Verification) bool {
	if v == nil {
		return false
	}
	return v.Status == note.Passed || v.Status == note.Failed || v.ProseOnly
}
