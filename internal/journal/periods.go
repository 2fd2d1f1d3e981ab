package journal

import (
	"context"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// TakePeriod reports whether no timer has done a kind of work for the home within
// a period, and if so records that the caller does.
func (j *Journal) TakePeriod(ctx context.Context, work string, period time.Duration) (taken bool, err error) {
	isFree := func(q sqlite.Querier) (bool, error) {
		// With abs, a clock that is set back holds up no work.
		return sqlite.One[bool](q.QueryRow(ctx, `SELECT NOT EXISTS (SELECT 1 FROM periods WHERE work = ? AND abs(? - taken_at) < ?)`,
			work, time.Now().UnixMicro(), period.Microseconds()))
	}
	// Reading first spares most timers the write lock.
	if free, err := isFree(j.db); !free {
		return false, err
	}
	err = j.db.WriteSoon(ctx, func(tx *sqlite.Tx) error {
		if taken, err = isFree(tx); !taken {
			return err
		}
		_, err := tx.Exec(ctx, `INSERT OR REPLACE INTO periods VALUES (?, ?)`, work, time.Now().UnixMicro())
		return err
	})
	return taken && err == nil, err
}
