package journal

import (
	"context"
	"encoding/json"

	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// The end of a wait reaches its session in two steps. One hook claims the
// message for a harness process, which queues it. The prompt that then shows the
// message to the model is the receipt, after which the wait is told.

// Untold returns the waits, ended or not, whose sessions have yet to hear of their end.
func (j *Journal) Untold(ctx context.Context) ([]Wait, error) {
	return sqlite.All(ctx, j.db, scanWait, selectWaits+`INDEXED BY waits_open WHERE NOT told ORDER BY id`)
}

// IsUnsent reports whether an untold wait has a message that nobody has claimed.
func (w Wait) IsUnsent() bool { return w.Status != note.RunWaiting && w.sentTo == "" }

// SentTo returns the harness process for which the wait's message was claimed.
func (w Wait) SentTo() (harness process.ID, sent bool) {
	_ = json.Unmarshal([]byte(w.sentTo), &harness) // what cannot be read is an unknown process
	return harness, w.sentTo != ""
}

// ClaimMessages records that a harness process has been handed the messages of these waits.
func (j *Journal) ClaimMessages(ctx context.Context, waits []Wait, harness process.ID) error {
	holder, err := json.Marshal(harness)
	if err != nil {
		return err
	}
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		for _, w := range waits {
			if _, err := tx.Exec(ctx, `UPDATE waits SET sent_to = ?2 WHERE id = ?1`, w.Seq, string(holder)); err != nil {
				return err
			}
		}
		return nil
	})
}

// MarkTold records that a session has heard how its wait ended.
func (j *Journal) MarkTold(ctx context.Context, w Wait) error {
	_, err := j.db.Exec(ctx, `UPDATE waits SET told = 1 WHERE id = ? AND status != 'waiting'`, w.Seq)
	return err
}

// SetListener changes the session that is to hear of a wait's end.
func (j *Journal) SetListener(ctx context.Context, w Wait, session string) error {
	_, err := j.db.Exec(ctx, `UPDATE waits SET listener = ? WHERE id = ?`, session, w.Seq)
	return err
}
