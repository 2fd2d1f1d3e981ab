package journal

import (
	"context"

	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// This file is the queue of verdicts that are published without their answers.

// verdictQueued is worded for the index entries_verdicts_queued.
const verdictQueued = `shared = 'queued'`

// queueVerdict hands an answer's verdict to the reconciler, if it has one and an account can still sign it.
func queueVerdict(ctx context.Context, tx *sqlite.Tx, id string) error {
	_, err := tx.Exec(ctx, `UPDATE entries SET shared = 'queued' WHERE id = ? AND claim != '' AND shared = ''
		AND NOT EXISTS (SELECT 1 FROM accounts c WHERE c.did = entries.did AND (c.status = 'deleted' OR c.doing = 'delete'))`, id)
	return err
}

// AnswerKey returns the record key of an answer, and of its verdict.
func (e *Entry) AnswerKey() string { return syntax.NewTID(e.CreatedAt.UnixMicro(), 0).String() }

// NextVerdict returns the oldest answer whose verdict waits to be published under a DID.
func (j *Journal) NextVerdict(ctx context.Context, did note.DID) (Entry, error) {
	return scanEntry(j.db.QueryRow(ctx, selectEntries+` WHERE `+verdictQueued+` AND did = ? ORDER BY +created_at LIMIT 1`, did))
}

// EndVerdict takes an answer's verdict off the queue, whether it was published or not.
func (j *Journal) EndVerdict(ctx context.Context, answer Entry) error {
	_, err := j.db.Exec(ctx, `UPDATE entries SET shared = 'done' WHERE id = ?`, answer.ID)
	return err
}

// SharedVerdict returns the record that a server may have of an answer's verdict.
func (j *Journal) SharedVerdict(ctx context.Context, answer Entry) (w Withdrawal, sent bool, err error) {
	return sharedVerdict(ctx, j.db, answer)
}

func sharedVerdict(ctx context.Context, q sqlite.Querier, answer Entry) (w Withdrawal, sent bool, err error) {
	sent, err = sqlite.One[bool](q.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM entries WHERE id = ? AND shared != '')`, answer.ID))
	return Withdrawal{DID: answer.DID, Collection: scrobble.Verdicts, RKey: answer.AnswerKey()}, sent, err
}

// withdrawVerdict records that the verdict of an answer that is being retracted is to be deleted too.
func withdrawVerdict(ctx context.Context, tx *sqlite.Tx, answer Entry) error {
	record, sent, err := sharedVerdict(ctx, tx, answer)
	if !sent {
		return err
	}
	if _, err := tx.Exec(ctx, `UPDATE entries SET shared = 'done' WHERE id = ?`, answer.ID); err != nil {
		return err
	}
	return addWithdrawal(ctx, tx, record)
}
