package journal

import (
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
	"github.com/byline-dev/byline/state"
)

var (
	// ErrDeleted refuses a note for an account whose deletion has begun.
	ErrDeleted = errors.New("this agent's account has been deleted: call scrobble again to post under a new one")
	// ErrResolved tells the loser of a review that the draft is no longer held.
	ErrResolved = errors.New("not held for review")
)

// AddNote journals a stamped note and fixes its time and record key. The same
// stamp again returns the same note. One that lacks its DID or its known parent's waits for [Journal.AssignNotes].
func (j *Journal) AddNote(ctx context.Context, s *stamp.Stamp, code note.CodeState, hold bool) (posted Entry, err error) {
	code.MaskNames(j.mask)
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if posted, err = entry(ctx, tx, s.ID()); !errors.Is(err, ErrNotFound) {
			return err
		}
		if posted, err = newNote(ctx, tx, s, code); err != nil {
			return err
		}
		if !hold {
			return insert(ctx, tx, posted, code)
		}
		posted.Status = Held
		if err := insert(ctx, tx, posted, code); err != nil {
			return err
		}
		return emit(ctx, tx, noteEvent(config.ScrobbleHeld, posted))
	})
	return posted, err
}

// newNote returns the entry for a stamp, as it is to be queued.
func newNote(ctx context.Context, tx *sqlite.Tx, s *stamp.Stamp, code note.CodeState) (Entry, error) {
	author, err := authorOf(ctx, tx, s)
	if err != nil {
		return Entry{}, err
	}
	at, err := nextNoteTime(ctx, tx, author)
	if err != nil {
		return Entry{}, err
	}
	e := Entry{
		ID:           s.ID(),
		Kind:         Note,
		Agent:        author,
		DID:          s.DID,
		RKey:         syntax.NewTID(at, 0).String(),
		CreatedAt:    time.UnixMicro(at).UTC(),
		Status:       Queued,
		Text:         s.Text,
		Emoji:        s.Emoji,
		Model:        s.Model,
		Effort:       s.Effort,
		AgentType:    s.AgentType,
		Parent:       s.Parent,
		Turn:         s.Turn,
		Verification: s.Verification,
	}
	// The stamp does not say what a stale status was. The code state does, if it is of the same moment.
	if seen := code.Evidence; seen != nil && seen.Verification.SameInStamp(s.Verification) {
		e.Verification = &seen.Verification
	}
	hasParent, err := sqlite.One[bool](tx.QueryRow(ctx, `SELECT parent != '' FROM agents WHERE key = ?`, author.String()))
	if err != nil {
		return Entry{}, err
	}
	// A note cannot be given its parent once a server may have it. So it waits as one with no DID does.
	if hasParent && s.Parent == "" {
		e.DID = ""
	}
	return e, nil
}

// authorOf returns the agent of a stamp, unless that cannot post under it.
func authorOf(ctx context.Context, tx *sqlite.Tx, s *stamp.Stamp) (state.Key, error) {
	if s.DID == "" {
		author, err := scanKey(tx.QueryRow(ctx, `SELECT key FROM agents WHERE key = ?`, s.Agent))
		return author, notFound(err)
	}
	account, err := scanAccount(tx.QueryRow(ctx, selectAccounts+` WHERE did = ?`, s.DID))
	if err == nil && account.isGone() {
		err = ErrDeleted
	}
	return account.Agent, err
}

// nextNoteTime returns the time of a new note, from which its key is made. Keys
// rise within a repository, and among the notes that have none yet, even if the clock is set back.
func nextNoteTime(ctx context.Context, tx *sqlite.Tx, author state.Key) (int64, error) {
	last, err := sqlite.One[string](tx.QueryRow(ctx, `SELECT coalesce(max((SELECT max(rkey) FROM entries WHERE kind = 'note' AND did = own.did)), '')
		FROM (SELECT did FROM accounts WHERE agent = ? UNION ALL SELECT '') own`, author.String()))
	at := time.Now().UnixMicro()
	if last != "" {
		at = max(at, syntax.TID(last).Time().UnixMicro()+1)
	}
	return at, err
}

// unassigned selects the notes of the agent ?1 that have no DID. It is worded for the index entries_record.
const unassigned = `kind = 'note' AND did = '' AND +agent = ?1`

// Unassigned reports whether an agent has notes with no DID, and whether one of those, or a verdict, is queued.
func (j *Journal) Unassigned(ctx context.Context, agent state.Key) (some, queued bool, err error) {
	err = j.db.QueryRow(ctx, `SELECT count(*) > 0, count(*) FILTER (WHERE +status = 'queued') > 0
		OR EXISTS (SELECT 1 FROM entries WHERE `+verdictQueued+` AND did = '' AND +agent = ?1)
		FROM entries WHERE `+unassigned, agent.String()).Scan(&some, &queued)
	return some, queued, err
}

// AssignNotes gives an account's DID and parent to its agent's notes that have no DID.
func (j *Journal) AssignNotes(ctx context.Context, c Account) error {
	_, err := j.db.Exec(ctx, `UPDATE entries SET did = ?2, parent = ?3 WHERE `+unassigned, c.Agent.String(), c.DID, c.Parent)
	return err
}

func insert(ctx context.Context, tx *sqlite.Tx, e Entry, code note.CodeState) error {
	e.Claim = e.Verdict(code).Claim
	added, err := tx.Exec(ctx, `INSERT INTO entries (id, kind, agent, did, rkey, created_at, status, drafted, emoji, model, effort, agent_type, parent, turn, verification, claim, text, scene)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		e.ID, e.Kind, e.Agent.String(), e.DID, e.RKey, e.CreatedAt.UnixMicro(), e.Status, e.Status == Held,
		e.Emoji, e.Model, e.Effort, e.AgentType, e.Parent, e.Turn, sqlite.JSON(e.Verification), e.Claim, e.Text, sqlite.JSON(code))
	if added == 0 {
		return err
	}
	if _, err := tx.Exec(ctx, `INSERT INTO words (rowid, text) VALUES (last_insert_rowid(), ?)`, fold.Text(e.Text)); err != nil {
		return err
	}
	return raiseAlarms(ctx, tx, e, code)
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
	status := Discarded
	resolution := "discarded"
	if approve {
		status = Queued
		resolution = "approved"
	}
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		won, err := tx.Exec(ctx, `UPDATE entries SET status = ?, resolution = ?, resolved_via = ?, resolved_at = ? WHERE id = ? AND status = 'held'`,
			status, resolution, via, time.Now().UnixMicro(), id)
		if err != nil {
			return err
		}
		if posted, err = entry(ctx, tx, id); err != nil {
			return err
		}
		if won == 0 {
			return fmt.Errorf("%s is %w: %s", id, ErrResolved, whyNotHeld(posted))
		}
		if !approve {
			return emit(ctx, tx, noteEvent(config.ScrobbleDiscarded, posted))
		}
		_, err = tx.Exec(ctx, `UPDATE entries SET status = 'failed', failure = ? WHERE id = ?
			AND EXISTS (SELECT 1 FROM accounts c WHERE c.did = entries.did AND c.status = 'deleted')`, accountGone, id)
		return err
	})
	return posted, err
}

func whyNotHeld(e Entry) string {
	switch {
	case e.Status == Retracted:
		return "it was retracted"
	case e.Review != nil:
		return fmt.Sprintf("it was already %s (%s, %s)", e.Review.Resolution, e.Review.Via, e.Review.At.Format(time.RFC3339))
	}
	return "it was never a draft"
}

// Count returns the number of notes that are queued, held, discarded or failed.
func (j *Journal) Count(ctx context.Context, status Status) (int, error) {
	return sqlite.One[int](j.db.QueryRow(ctx, `SELECT count(*) FROM entries WHERE `+waiting+`status = ?`, status))
}
