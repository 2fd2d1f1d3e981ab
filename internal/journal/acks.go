package journal

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// Item is one thing that needs the person, and that they can acknowledge.
type Item struct {
	Need    note.Need
	Subject string    // the id of an entry, a session or a commit
	Since   time.Time // when the need began
}

// String returns the form that ParseItem reads.
func (i Item) String() string {
	return fmt.Sprintf("%s:%d:%s", i.Need, i.Since.UnixMicro(), i.Subject)
}

// ParseItem reads what String returns.
func ParseItem(text string) (Item, error) {
	need, rest, _ := strings.Cut(text, ":")
	since, subject, _ := strings.Cut(rest, ":")
	micros, err := strconv.ParseInt(since, 10, 64)
	if err != nil || need == "" || subject == "" {
		return Item{}, fmt.Errorf("%.80q is not an item: want NEED:MICROSECONDS:ID", text)
	}
	return Item{Need: note.Need(need), Subject: subject, Since: time.UnixMicro(micros).UTC()}, nil
}

// Acknowledge records that the person has dealt with some items. Doing so again changes nothing.
func (j *Journal) Acknowledge(ctx context.Context, items ...Item) error {
	now := time.Now().UnixMicro()
	return sqlite.ForEach(ctx, j.db, items, func(tx *sqlite.Tx, item Item) error {
		_, err := tx.Exec(ctx, `INSERT INTO acks (subject, need, since, at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
			item.Subject, item.Need, item.Since.UnixMicro(), now)
		return err
	})
}

// Unacknowledge undoes Acknowledge.
func (j *Journal) Unacknowledge(ctx context.Context, items ...Item) error {
	return sqlite.ForEach(ctx, j.db, items, func(tx *sqlite.Tx, item Item) error {
		_, err := tx.Exec(ctx, `DELETE FROM acks WHERE subject = ? AND need = ? AND since >= ?`, item.Subject, item.Need, item.Since.UnixMicro())
		if err != nil {
			return err
		}
		return catchUp(ctx, tx, item.Subject)
	})
}

// AcknowledgedAt returns when the person acknowledged an item, or the zero time if they have not.
func (j *Journal) AcknowledgedAt(ctx context.Context, item Item) (at time.Time, err error) {
	err = j.db.QueryRow(ctx, `SELECT coalesce(min(at), 0) FROM acks WHERE subject = ? AND need = ? AND since >= ?`,
		item.Subject, item.Need, item.Since.UnixMicro()).Scan(instant{&at})
	return at, err
}
