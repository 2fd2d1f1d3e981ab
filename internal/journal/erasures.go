package journal

import (
	"context"
	"encoding/hex"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// Redaction is a text that is still to be masked throughout the home.
type Redaction struct {
	ID   int64
	Text string
}

// AddRedaction records that a text is to be masked. The journal keeps the text
// until MarkMasked, so that the work survives a kill.
func (j *Journal) AddRedaction(ctx context.Context, text string) error {
	_, err := j.db.Exec(ctx, `INSERT INTO erasures (pending) VALUES (?)`, hex.AppendEncode(nil, []byte(text)))
	return err
}

// Redactions lists the texts that are still to be masked.
func (j *Journal) Redactions(ctx context.Context) ([]Redaction, error) {
	scan := func(row sqlite.Row) (r Redaction, err error) {
		var encoded string
		if err := row.Scan(&r.ID, &encoded); err != nil {
			return r, err
		}
		text, err := hex.DecodeString(encoded)
		r.Text = string(text)
		return r, err
	}
	return sqlite.All(ctx, j.db, scan, `SELECT id, pending FROM erasures WHERE pending IS NOT NULL ORDER BY id`)
}

// MarkMasked forgets a redaction's text, and leaves a scrub owed.
func (j *Journal) MarkMasked(ctx context.Context, r Redaction) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM erasures WHERE id = ?`, r.ID); err != nil {
			return err
		}
		// A scrub that is under way does not cover the new row, whose id is higher.
		return oweScrub(ctx, tx)
	})
}

func oweScrub(ctx context.Context, tx *sqlite.Tx) error {
	_, err := tx.Exec(ctx, `INSERT INTO erasures DEFAULT VALUES`)
	return err
}

// ScrubOwed reports whether removed text may be left in a database's unused space.
func (j *Journal) ScrubOwed(ctx context.Context) (bool, error) {
	return sqlite.One[bool](j.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM erasures WHERE pending IS NULL)`))
}

// Scrub leaves no trace of removed text in the journal's files. It then calls
// others to do the same elsewhere, and records that no scrub is owed for what
// was removed before it began.
func (j *Journal) Scrub(ctx context.Context, others func(context.Context) error) error {
	through, err := sqlite.One[int64](j.db.QueryRow(ctx, `SELECT coalesce(max(id), 0) FROM erasures WHERE pending IS NULL`))
	if err != nil {
		return err
	}
	// A text could be pieced together from the dead trigrams of a search index.
	if err := j.rewriteIndexes(ctx); err != nil {
		return err
	}
	if err := j.db.Scrub(ctx); err != nil {
		return err
	}
	if err := others(ctx); err != nil {
		return err
	}
	_, err = j.db.Exec(ctx, `DELETE FROM erasures WHERE id <= ? AND pending IS NULL`, through)
	return err
}
