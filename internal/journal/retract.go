package journal

import (
	"context"
	"errors"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// Withdrawal is a record that is to be deleted from an account.
type Withdrawal struct {
	DID              note.DID
	Collection, RKey string
}

// Path returns the record's place in its repository.
func (w Withdrawal) Path() string { return w.Collection + "/" + w.RKey }

// URI returns the record's at:// URI.
func (w Withdrawal) URI() string { return "at://" + string(w.DID) + "/" + w.Path() }

// Withdrawal returns the record that a server may have of an entry. That includes
// one that is queued or failed, since the server's reply may have been lost.
func (e *Entry) Withdrawal() (w Withdrawal, sent bool) {
	sent = e.Status == Published || e.Status == Queued || e.Status == Failed
	return Withdrawal{DID: e.DID, Collection: e.Collection(), RKey: e.RKey}, sent
}

// Retract removes an entry's words, and records that its record is to be deleted
// and that the databases are to be scrubbed. Doing so again changes nothing.
func (j *Journal) Retract(ctx context.Context, ids ...string) error {
	return sqlite.ForEach(ctx, j.db, ids, func(tx *sqlite.Tx, id string) error {
		e, err := entry(ctx, tx, id)
		if err != nil || e.Status == Retracted {
			return err
		}
		if w, sent := e.Withdrawal(); sent {
			if err := addWithdrawal(ctx, tx, w); err != nil {
				return err
			}
		}
		if err := withdrawVerdict(ctx, tx, e); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `DELETE FROM words WHERE rowid = (SELECT seq FROM entries WHERE id = ?)`, id); err != nil {
			return err
		}
		// A verdict repeats the names that its entry gave.
		const retract = `UPDATE entries SET status = 'retracted', text = '', emoji = '', claim = '', failure = '',
			scene = json_remove(scene, '$.verdict') WHERE id = ?`
		if _, err := tx.Exec(ctx, retract, id); err != nil {
			return err
		}
		return oweScrub(ctx, tx)
	})
}

// Withdraw records that records are to be deleted, and retracts the entries
// that they came from.
func (j *Journal) Withdraw(ctx context.Context, records ...Withdrawal) error {
	var ids []string
	for _, w := range records {
		if e, err := j.EntryAt(ctx, w.URI()); err == nil {
			ids = append(ids, e.ID)
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	if err := j.Retract(ctx, ids...); err != nil {
		return err
	}
	return sqlite.ForEach(ctx, j.db, records, func(tx *sqlite.Tx, w Withdrawal) error { return addWithdrawal(ctx, tx, w) })
}

func addWithdrawal(ctx context.Context, tx *sqlite.Tx, w Withdrawal) error {
	_, err := tx.Exec(ctx, `INSERT OR IGNORE INTO withdrawals SELECT did, ?, ? FROM accounts WHERE did = ?`, w.Collection, w.RKey, w.DID)
	return err
}

// Withdrawals lists the records that are still to be deleted from an account or,
// if did is empty, from any.
func (j *Journal) Withdrawals(ctx context.Context, did note.DID) ([]Withdrawal, error) {
	scan := func(row sqlite.Row) (w Withdrawal, err error) {
		err = row.Scan(&w.DID, &w.Collection, &w.RKey)
		return w, err
	}
	return sqlite.All(ctx, j.db, scan, `SELECT did, collection, rkey FROM withdrawals WHERE ? IN ('', did) ORDER BY did, collection, rkey`, did)
}

// MarkWithdrawn records that neither a server nor an archive has these records.
// The embedded server's file may, so another scrub is owed.
func (j *Journal) MarkWithdrawn(ctx context.Context, records ...Withdrawal) error {
	return sqlite.ForEach(ctx, j.db, records, func(tx *sqlite.Tx, w Withdrawal) error {
		if _, err := tx.Exec(ctx, `DELETE FROM withdrawals WHERE did = ? AND collection = ? AND rkey = ?`, w.DID, w.Collection, w.RKey); err != nil {
			return err
		}
		// An account's own records are then written anew.
		if _, err := tx.Exec(ctx, `UPDATE accounts SET described = '' WHERE did = ? AND ? = 'self'`, w.DID, w.RKey); err != nil {
			return err
		}
		return oweScrub(ctx, tx)
	})
}
