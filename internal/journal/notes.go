package journal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

var (
	// ErrDeleted refuses a note for an account whose deletion has begun.
	ErrDeleted = errors.New("this agent's account has been deleted: call scrobble again to post under a new one")
	// ErrResolved tells the loser of a review that the draft is no longer held.
	ErrResolved = errors.New("not held for review")
)

// AddNote journals a stamped note and fixes its time and record key. The same
// stamp again returns the same note.
func (j *Journal) AddNote(ctx context.Context, s *stamp.Stamp, code note.CodeState, hold bool) (posted Entry, err error) {
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if posted, err = entry(ctx, tx, s.ID()); !errors.Is(err, ErrNotFound) {
			return err
		}
		account, err := scanAccount(tx.QueryRow(ctx, selectAccounts+` WHERE did = ?`, s.DID))
		if err != nil {
			return err
		}
		if account.Status == Deleted || account.Doing == Deleting {
			return ErrDeleted
		}
		// Keys rise within a repository, even if the clock is set back.
		last, err := sqlite.One[string](tx.QueryRow(ctx, `SELECT coalesce(max(rkey), '') FROM entries WHERE kind = 'note' AND did = ?`, s.DID))
		if err != nil {
			return err
		}
		at := time.Now().UnixMicro()
		if last != "" {
			at = max(at, syntax.TID(last).Time().UnixMicro()+1)
		}
		posted = Entry{
			ID: s.ID(), Kind: Note, Agent: account.Agent, DID: s.DID, RKey: syntax.NewTID(at, 0).String(), CreatedAt: time.UnixMicro(at).UTC(), Status: Queued,
			Text: s.Text, Emoji: s.Emoji, Model: s.Model, Effort: s.Effort, AgentType: s.AgentType, Parent: s.Parent, Turn: s.Turn, Verification: s.Verification,
		}
		// The stamp does not say what a stale status was. The code state does, if it is of the same moment.
		if seen := code.Evidence; seen != nil && seen.Verification.InStamp().JSON() == s.Verification.JSON() {
			posted.Verification = &seen.Verification
		}
		if !hold {
			return insert(ctx, tx, posted, code)
		}
		posted.Status = Held
		return errors.Join(insert(ctx, tx, posted, code), emit(ctx, tx, noteEvent(config.ScrobbleHeld, posted)))
	})
	return posted, err
}

func insert(ctx context.Context, tx *sqlite.Tx, e Entry, code note.CodeState) error {
	added, err := tx.Exec(ctx, `INSERT INTO entries (id, kind, agent, did, rkey, created_at, status, drafted, emoji, model, effort, agent_type, parent, turn, verification, claim, text, scene)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		e.ID, e.Kind, e.Agent.String(), e.DID, e.RKey, e.CreatedAt.UnixMicro(), e.Status, e.Status == Held,
		e.Emoji, e.Model, e.Effort, e.AgentType, e.Parent, e.Turn, cmp.Or(e.Verification.JSON(), "null"), e.Verdict(code).Claim, e.Text, code.JSON())
	if added == 1 {
		_, err = tx.Exec(ctx, `INSERT INTO words (rowid, text) VALUES (last_insert_rowid(), ?)`, fold.Text(e.Text))
	}
	return err
}

// NextQueued returns the oldest note that waits to be published under a DID.
func (j *Journal) NextQueued(ctx context.Context, did note.DID) (Entry, error) {
	return scanEntry(j.db.QueryRow(ctx, selectEntries+` INDEXED BY entries_waiting WHERE `+waiting+`status = 'queued' AND did = ? ORDER BY rkey LIMIT 1`, did))
}

// MarkPublished records that the server has a queued note. If a power cut
// undoes this, the note is put again, which changes nothing.
func (j *Journal) MarkPublished(ctx context.Context, posted Entry) error {
	return j.db.WriteSoon(ctx, func(tx *sqlite.Tx) error {
		if n, err := tx.Exec(ctx, `UPDATE entries SET status = 'published' WHERE id = ? AND status = 'queued'`, posted.ID); n == 0 {
			return err
		}
		if posted.Kind == Answer {
			return nil // the event is for notes
		}
		return emit(ctx, tx, noteEvent(config.ScrobblePublished, posted))
	})
}

// MarkFailed records that the server has rejected a queued note for good.
func (j *Journal) MarkFailed(ctx context.Context, posted Entry, why error) error {
	_, err := j.db.Exec(ctx, `UPDATE entries SET status = 'failed', failure = ? WHERE id = ? AND status = 'queued'`, why.Error(), posted.ID)
	return err
}

// Resolve approves or discards a held note; via is "cli" or "page". Of
// concurrent calls one wins, and the others get ErrResolved.
func (j *Journal) Resolve(ctx context.Context, id string, approve bool, via string) (posted Entry, err error) {
	status, resolution := Discarded, "discarded"
	if approve {
		status, resolution = Queued, "approved"
	}
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		won, err := tx.Exec(ctx, `UPDATE entries SET status = ?, resolution = ?, resolved_via = ?, resolved_at = ? WHERE id = ? AND status = 'held'`,
			status, resolution, via, time.Now().UnixMicro(), id)
		if err != nil {
			return err
		}
		switch posted, err = entry(ctx, tx, id); {
		case err != nil:
			return err
		case won == 0 && posted.Status == Retracted:
			return fmt.Errorf("%s is %w: it was retracted", id, ErrResolved)
		case won == 0 && posted.Review != nil:
			return fmt.Errorf("%s is %w: it was already %s (%s, %s)", id, ErrResolved, posted.Review.Resolution, posted.Review.Via, posted.Review.At.Format(time.RFC3339))
		case won == 0:
			return fmt.Errorf("%s is %w: it was never a draft", id, ErrResolved)
		case !approve:
			return emit(ctx, tx, noteEvent(config.ScrobbleDiscarded, posted))
		}
		_, err = tx.Exec(ctx, `UPDATE entries SET status = 'failed', failure = ? WHERE id = ?
			AND EXISTS (SELECT 1 FROM accounts c WHERE c.did = entries.did AND c.status = 'deleted')`, accountGone, id)
		return err
	})
	return posted, err
}

// Count returns the number of notes that are queued, held, discarded or failed.
func (j *Journal) Count(ctx context.Context, status Status) (int, error) {
	return sqlite.One[int](j.db.QueryRow(ctx, `SELECT count(*) FROM entries WHERE `+waiting+`status = ?`, status))
}
