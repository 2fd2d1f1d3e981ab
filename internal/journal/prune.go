package journal

import (
	"context"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/state"
)

// finished selects agents, as a, that pruning may touch: not running, and with
// no account that is pinned, open or on its way anywhere.
const finished = `NOT a.running AND NOT EXISTS (SELECT 1 FROM accounts c WHERE c.agent = a.key AND (c.pinned OR c.status IN ('pending', 'open') OR c.doing != ''
	OR c.did IN (SELECT did FROM withdrawals)))`

// prunable selects entries before ?1.
const prunable = `created_at < ?1 AND status NOT IN ('queued', 'held') AND EXISTS (SELECT 1 FROM agents a WHERE a.key = entries.agent AND ` + finished + `)`

// Prunable counts the notes and answers that PruneEntries would remove.
func (j *Journal) Prunable(ctx context.Context, before time.Time) (notes, answers int, err error) {
	err = j.db.QueryRow(ctx, `SELECT count(*) FILTER (WHERE kind = 'note'), count(*) FILTER (WHERE kind = 'answer') FROM entries WHERE `+prunable,
		before.UnixMicro()).Scan(&notes, &answers)
	return notes, answers, err
}

// PruneEntries removes finished agents' entries from before a time, except
// queued and held notes, and the copies of teammates'. It works in batches, so that no poster waits long.
func (j *Journal) PruneEntries(ctx context.Context, before time.Time) error {
	if err := j.notePruning(ctx, before); err != nil {
		return err
	}
	if err := j.pruneTeamEntries(ctx, before); err != nil {
		return err
	}
	seqs, err := sqlite.All(ctx, j.db, sqlite.One[int64], `SELECT seq FROM entries WHERE `+prunable+` ORDER BY seq`, before.UnixMicro())
	if err != nil {
		return err
	}
	// The test is made again, since the agent may have been resumed or pinned by now.
	return sqlite.ForEach(ctx, j.db, slices.Collect(slices.Chunk(seqs, pruneBatch)), func(tx *sqlite.Tx, batch []int64) error {
		_, err := tx.Exec(ctx, `DELETE FROM entries WHERE seq BETWEEN ?2 AND ?3 AND +`+prunable, before.UnixMicro(), batch[0], batch[len(batch)-1])
		return err
	})
}

// pruneBatch is how many entries one statement removes.
const pruneBatch = 2000

// PrunableAgents lists the finished agents of which nothing is left once the entries
// before a time are pruned, and whose accounts all closed before it.
func (j *Journal) PrunableAgents(ctx context.Context, before time.Time) ([]state.Key, error) {
	return sqlite.All(ctx, j.db, scanKey, `SELECT key FROM agents a WHERE started_at < ?1 AND `+finished+`
		AND NOT EXISTS (SELECT 1 FROM accounts c WHERE c.agent = a.key AND c.closed_at >= ?1)
		AND NOT EXISTS (SELECT 1 FROM entries e WHERE e.agent = a.key AND (e.created_at >= ?1 OR e.status IN ('queued', 'held')))
		ORDER BY started_at DESC`, before.UnixMicro())
}

// Children lists the agents that an agent started.
func (j *Journal) Children(ctx context.Context, k state.Key) ([]state.Key, error) {
	return sqlite.All(ctx, j.db, scanKey, `SELECT key FROM agents WHERE parent = ?`, k.String())
}

// Forget removes those of the agents that are finished and have no entries, with
// their accounts, and returns them.
func (j *Journal) Forget(ctx context.Context, keys []state.Key) (forgotten []state.Key, err error) {
	err = sqlite.ForEach(ctx, j.db, keys, func(tx *sqlite.Tx, k state.Key) error {
		n, err := tx.Exec(ctx, `DELETE FROM agents AS a WHERE key = ? AND `+finished+` AND NOT EXISTS (SELECT 1 FROM entries WHERE agent = a.key)`, k.String())
		if n == 1 {
			forgotten = append(forgotten, k)
		}
		return err
	})
	return forgotten, err
}

// Compact gives back the space of what was pruned.
func (j *Journal) Compact(ctx context.Context) error {
	if err := j.rewriteIndexes(ctx); err != nil {
		return err
	}
	// A backup from an upgrade has all that was just pruned.
	if err := j.db.RemoveBackups(); err != nil {
		return err
	}
	return j.db.Shrink(ctx)
}
