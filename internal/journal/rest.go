package journal

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/state"
)

// Rest says that no account had work to do, and for how long that can be believed.
type Rest struct {
	Seen      string          // it holds while this is the same,
	Processes []state.Process // these are running
	Until     time.Time       // and this time has not come
}

// Rest returns the last Rest that was stored, or one that is long over.
func (j *Journal) Rest(ctx context.Context) (r Rest, err error) {
	var processes []byte
	err = notFound(j.db.QueryRow(ctx, `SELECT seen, processes, until FROM rest`).Scan(&r.Seen, &processes, instant{&r.Until}))
	if errors.Is(err, ErrNotFound) || err == nil && json.Unmarshal(processes, &r.Processes) != nil {
		return Rest{}, nil
	}
	return r, err
}

// SetRest stores a Rest in place of the last.
func (j *Journal) SetRest(ctx context.Context, r Rest) error {
	processes, err := json.Marshal(r.Processes)
	if err != nil {
		return err
	}
	return j.db.WriteSoon(ctx, func(tx *sqlite.Tx) error {
		_, err := tx.Exec(ctx, `INSERT OR REPLACE INTO rest VALUES (1, ?, ?, ?)`, r.Seen, string(processes), r.Until.UnixMicro())
		return err
	})
}

// Orders returns a text that changes when the journal gives an account new work.
// It reads only what is waiting, and no account that is simply open or closed.
func (j *Journal) Orders(ctx context.Context) (string, error) {
	return sqlite.One[string](j.db.QueryRow(ctx, `SELECT json_array(
		(SELECT max(seq) FROM entries), (SELECT n FROM changes), (SELECT count(*) FROM withdrawals),
		(SELECT count(*) FROM entries WHERE `+waiting+`status = 'held'),
		(SELECT count(*) FROM entries WHERE `+waiting+`status = 'queued'),
		(SELECT count(*) FROM accounts INDEXED BY accounts_busy WHERE status = 'pending' OR doing != ''),
		(SELECT count(*) FROM accounts INDEXED BY accounts_unvouched WHERE unvouched AND status != 'deleted'))`))
}

// ClaimSweep reports whether no timer has swept the home within a period, and if
// so records that the caller does.
func (j *Journal) ClaimSweep(ctx context.Context, period time.Duration) (bool, error) {
	const overdue = `abs(?1 - at) >= ?2`
	now := time.Now().UnixMicro()
	// Reading first spares an idle home the write lock.
	if due, err := sqlite.One[bool](j.db.QueryRow(ctx, `SELECT `+overdue+` FROM sweeps`, now, period.Microseconds())); !due {
		return false, err
	}
	n, err := j.db.Exec(ctx, `UPDATE sweeps SET at = ?1 WHERE `+overdue, now, period.Microseconds())
	return n == 1, err
}
