package journal

import (
	"context"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/state"
)

// Salvage replaces a damaged journal by what can still be read of it, and moves
// the damaged one into the folder aside. onFile returns an agent's state.
//
// The journal may be of any released version, so the SQL here names only what all have.
func Salvage(ctx context.Context, path, aside string, onFile func(state.Key) state.Agent) (sqlite.Losses, error) {
	return sqlite.Salvage(ctx, path, aside, func(losses sqlite.Losses) sqlite.Step {
		return func(ctx context.Context, tx *sqlite.Tx) error {
			if err := addLostAgents(ctx, tx, onFile); err != nil {
				return err
			}
			if losses.Rows["entries"] != 0 || losses.Rows["accounts"] != 0 {
				if err := forgetPruning(ctx, tx); err != nil {
					return err
				}
			}
			return indexAllWords(ctx, tx)
		}
	})
}

// addLostAgents gives entries and accounts their agent back. Its revision is
// zero, so that the next import fills in the rest from the state file.
func addLostAgents(ctx context.Context, tx *sqlite.Tx, onFile func(state.Key) state.Agent) error {
	lost, err := sqlite.All(ctx, tx, sqlite.One[string], `SELECT agent FROM entries UNION SELECT agent FROM accounts EXCEPT SELECT key FROM agents`)
	if err != nil {
		return err
	}
	for _, text := range lost {
		k, err := state.ParseKey(text)
		if err != nil {
			continue // its rows are garbled, and are dropped
		}
		a := onFile(k)
		_, err = tx.Exec(ctx, `INSERT INTO agents (key, revision, began_in, session_id, agent_id, type, parent, task, transcript, dir, checkout, project, running, started_at)
			VALUES (?1, 0, ?2, ?2, ?3, '', '', '', '', '', '', '', 0, max(?4, 0))`, text, k.Session(), k.Agent(), a.Started.UnixMicro())
		if err != nil {
			return err
		}
	}
	return nil
}

// forgetPruning makes every missing entry count as lost, since those that were
// pruned can no longer be told from those that were.
func forgetPruning(ctx context.Context, tx *sqlite.Tx) error {
	kept, err := sqlite.One[bool](tx.QueryRow(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'pruned'`))
	if err != nil || !kept {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE pruned SET before = 0`)
	return err
}

func indexAllWords(ctx context.Context, tx *sqlite.Tx) error {
	type entryText struct {
		seq  int64
		text string
	}
	scan := func(row sqlite.Row) (e entryText, err error) {
		err = row.Scan(&e.seq, &e.text)
		return e, err
	}
	for e, err := range sqlite.Each(ctx, tx, scan, `SELECT seq, text FROM entries WHERE agent IN (SELECT key FROM agents)`) {
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `INSERT INTO words (rowid, text) VALUES (?, ?)`, e.seq, fold.Text(e.text)); err != nil {
			return err
		}
	}
	return nil
}
