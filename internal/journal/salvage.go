package journal

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/journal/fold"
	"github.com/byline-dev/byline/state"
)

// Salvage replaces a damaged journal by what can still be read of it, and moves
// the damaged one into the folder aside. onFile returns an agent's state.
//
// The journal may be of any released version, so only remakeDerived names what the first lacks.
func Salvage(ctx context.Context, path, aside string, onFile func(state.Key) state.Agent) (sqlite.Losses, error) {
	return sqlite.Salvage(ctx, path, aside, Schema(), func(losses sqlite.Losses) sqlite.Step {
		return func(ctx context.Context, tx *sqlite.Tx) error { return finishSalvage(ctx, tx, losses, onFile) }
	})
}

func finishSalvage(ctx context.Context, tx *sqlite.Tx, losses sqlite.Losses, onFile func(state.Key) state.Agent) error {
	if err := addLostAgents(ctx, tx, onFile); err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, useSmallPages); err != nil {
		return err
	}
	if err := indexAll(ctx, tx, "words", `entries WHERE agent IN (SELECT key FROM agents)`); err != nil {
		return err
	}
	isVersion1, err := sqlite.One[bool](tx.QueryRow(ctx, `SELECT user_version = 1 FROM pragma_user_version`))
	if err != nil {
		return err
	}
	if !isVersion1 {
		return remakeDerived(ctx, tx, losses)
	}
	if losses.In("entries", "accounts") {
		// With this counter, the upgrade would take the gap that the lost rows leave for a pruning.
		_, err = tx.Exec(ctx, `DELETE FROM sqlite_sequence WHERE name = 'entries'`)
	}
	return err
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

// remakeDerived makes the rows again that follow from others, or that every journal has.
func remakeDerived(ctx context.Context, tx *sqlite.Tx, losses sqlite.Losses) error {
	script := []string{
		`INSERT INTO changes SELECT 0 WHERE NOT EXISTS (SELECT 1 FROM changes)`,
		// While no entry is lost, each missing one was pruned.
		fmt.Sprintf(`INSERT INTO pruned SELECT %d WHERE NOT EXISTS (SELECT 1 FROM pruned)`, time.Now().UnixMicro()),
		addSessions + ` AND key NOT IN (SELECT id FROM sessions)`,
	}
	if losses.In("entries", "accounts") {
		// Those that were pruned can no longer be told from those that were lost.
		script = append(script, `UPDATE pruned SET before = 0`)
	}
	if losses.In("team_repos", "team_entries", "team_vouches") {
		script = append(script, `UPDATE team_servers SET listed = 0`, `UPDATE team_repos SET stale = 1, rev = '' WHERE NOT own`)
	}
	if err := sqlite.SQL(strings.Join(script, ";\n"))(ctx, tx); err != nil {
		return err
	}
	if losses.In("edit_keys") {
		if err := indexAllEdits(ctx, tx); err != nil {
			return err
		}
	}
	return indexAll(ctx, tx, "team_words", `team_entries WHERE (did, server) IN (SELECT did, server FROM team_repos JOIN team_servers USING (server))`)
}

func indexAllEdits(ctx context.Context, tx *sqlite.Tx) error {
	type storedEdit struct {
		id, path string
		change   []byte
	}
	scan := func(row sqlite.Row) (e storedEdit, err error) {
		err = row.Scan(&e.id, &e.path, &e.change)
		return e, err
	}
	for e, err := range sqlite.Each(ctx, tx, scan, `SELECT id, path, change FROM edits`) {
		if err != nil {
			return err
		}
		change, err := authorship.Decode(e.change)
		if err != nil {
			continue // it is garbled, and so leads to no line
		}
		if err := indexEdit(ctx, tx, e.id, &authorship.Edit{Path: e.path, Change: change}); err != nil {
			return err
		}
	}
	return nil
}

// indexAll fills an empty search index with the text of some rows.
func indexAll(ctx context.Context, tx *sqlite.Tx, index, rows string) error {
	type entryText struct {
		seq  int64
		text string
	}
	scan := func(row sqlite.Row) (e entryText, err error) {
		err = row.Scan(&e.seq, &e.text)
		return e, err
	}
	for e, err := range sqlite.Each(ctx, tx, scan, `SELECT seq, text FROM `+rows) {
		if err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `INSERT INTO `+index+` (rowid, text) VALUES (?, ?)`, e.seq, fold.Text(e.text)); err != nil {
			return err
		}
	}
	return nil
}
