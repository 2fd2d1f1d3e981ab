package journal

import (
	"context"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// PrunedBefore returns the time before which entries may have been pruned, or zero.
func (j *Journal) PrunedBefore(ctx context.Context) (before time.Time, err error) {
	err = j.db.QueryRow(ctx, `SELECT coalesce(max(before), 0) FROM pruned`).Scan(instant{&before})
	return before, err
}

// notePruning comes before any entry is pruned.
func (j *Journal) notePruning(ctx context.Context, before time.Time) error {
	_, err := j.db.Exec(ctx, `UPDATE pruned SET before = max(before, min(?, ?))`, before.UnixMicro(), time.Now().UnixMicro())
	return err
}

// assumeOldEntriesPruned upgrades a journal that did not record its prunings.
// It has had one only if a row was ever deleted, which leaves a gap in the numbers.
func assumeOldEntriesPruned(ctx context.Context, tx *sqlite.Tx) error {
	_, err := tx.Exec(ctx, `UPDATE pruned SET before = ?
		WHERE (SELECT count(*) FROM entries) < (SELECT seq FROM sqlite_sequence WHERE name = 'entries')`, time.Now().UnixMicro())
	return err
}

// AllAccounts returns every account that has a DID, deleted ones too.
func (j *Journal) AllAccounts(ctx context.Context) ([]Account, error) {
	return sqlite.All(ctx, j.db, scanAccount, selectAccounts+` WHERE did IS NOT NULL ORDER BY id`)
}

// RecordedEntries returns the entries that have a record key under a DID, whatever their status.
func (j *Journal) RecordedEntries(ctx context.Context, did note.DID) ([]Entry, error) {
	return sqlite.All(ctx, j.db, scanEntry, selectEntries+` WHERE seq IN (
		SELECT seq FROM entries WHERE kind = 'note' AND did = ?1 UNION ALL
		SELECT seq FROM entries WHERE kind = 'answer' AND rkey != '' AND did = ?1)`, did)
}

// RestoreAccount stores an account that the journal had lost, and makes no event
// of it. It does nothing if the agent has another on that server by now.
func (j *Journal) RestoreAccount(ctx context.Context, c Account, document []byte) error {
	p := c.Policy
	_, err := j.db.Exec(ctx, `INSERT OR IGNORE INTO accounts (agent, server, realm, handle, did, status, doing, parent, closed_at, dir, checkout, root, teardown, retention, document, unvouched)
		VALUES (?1, ?2, ?2, ?3, ?4, ?5, ?6, ?7, max(?8, 0), ?9, ?10, ?11, ?12, ?13, ?14, ?15)`,
		c.Agent.String(), c.Server, c.Handle, c.DID, c.Status, c.Doing, c.Parent, c.ClosedAt.UnixMicro(), p.Dir, p.Checkout, p.Root, p.Teardown, p.Retention, document, c.Unvouched)
	return err
}

// RestoreEntries stores published entries that the journal had lost or garbled,
// and makes no event of them. Of the code, only what was signed is known.
func (j *Journal) RestoreEntries(ctx context.Context, entries []Entry) error {
	return sqlite.ForEach(ctx, j.db, entries, func(tx *sqlite.Tx, e Entry) error { return restoreEntry(ctx, tx, e) })
}

func restoreEntry(ctx context.Context, tx *sqlite.Tx, e Entry) error {
	if _, err := tx.Exec(ctx, `DELETE FROM entries WHERE id = ? AND status = 'published'`, e.ID); err != nil {
		return err
	}
	var code note.CodeState
	if e.Verification != nil {
		code.Evidence = &note.Snapshot{Verification: *e.Verification, Tree: e.Tree}
	}
	e.Status = Published
	if err := insert(ctx, tx, e, code); err != nil {
		return err
	}
	// Its workspace is not known, so no run could clear it, and it may have cleared long ago.
	_, err := tx.Exec(ctx, `DELETE FROM alarms WHERE entry = ? AND root = ''`, e.ID)
	return err
}

// PublishAgain queues published entries that an account's repository has lost,
// and has its own records written again too.
func (j *Journal) PublishAgain(ctx context.Context, c Account, entries []Entry) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		for _, e := range entries {
			if _, err := tx.Exec(ctx, `UPDATE entries SET status = 'queued' WHERE id = ? AND status = 'published'`, e.ID); err != nil {
				return err
			}
		}
		_, err := tx.Exec(ctx, `UPDATE accounts SET described = '' WHERE id = ?`, c.ID)
		return err
	})
}

// VouchAgain has the config's operator vouch for an account once more.
func (j *Journal) VouchAgain(ctx context.Context, c Account) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET unvouched = 1 WHERE id = ?`, c.ID)
	return err
}

// CloseAgain has a closed account closed once more, which archives it afresh.
func (j *Journal) CloseAgain(ctx context.Context, c Account) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET doing = 'close' WHERE id = ? AND status = 'closed' AND doing = ''`, c.ID)
	return err
}
