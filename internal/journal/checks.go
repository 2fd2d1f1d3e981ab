package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

func importCheck(ctx context.Context, tx *sqlite.Tx, item home.SpoolItem) error {
	var run evidence.Finished
	if err := json.Unmarshal(item.Data, &run); err != nil {
		return fmt.Errorf("%w: the check %s: %w", home.ErrDamagedSpool, item.ID, err)
	}
	fullPass := run.Result == note.Passed && note.IsFullTest(run.Kind, run.Scope)
	_, err := tx.Exec(ctx, `INSERT INTO checks (id, session_id, agent_id, at, project, tree, full_pass, run)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING`,
		item.ID, run.Session, run.Agent, run.Ended.UnixMicro(), item.Code.Git.Repo, run.Tree, fullPass, string(item.Data))
	return err
}

func scanCheck(row sqlite.Row) (run evidence.Finished, err error) {
	stored, err := sqlite.One[[]byte](row)
	if err != nil {
		return run, err
	}
	err = json.Unmarshal(stored, &run)
	return run, err
}

// ChecksOn returns the checks that ran on a tree, in any project or session, oldest first.
func (j *Journal) ChecksOn(ctx context.Context, tree string) ([]evidence.Finished, error) {
	return sqlite.All(ctx, j.db, scanCheck, `SELECT run FROM checks WHERE tree = ? ORDER BY at, id`, tree)
}

// FullPasses returns the last full tests or checks that passed in a project
// before a time, newest first.
func (j *Journal) FullPasses(ctx context.Context, project string, before time.Time, limit int) ([]evidence.Finished, error) {
	return sqlite.All(ctx, j.db, scanCheck, `SELECT run FROM checks WHERE full_pass AND project = ? AND at < ? ORDER BY at DESC LIMIT ?`,
		project, before.UnixMicro(), limit)
}

// EntriesOn returns what agents said while the code was a certain tree, oldest first.
func (j *Journal) EntriesOn(ctx context.Context, tree string) ([]Entry, error) {
	return sqlite.All(ctx, j.db, scanEntry, selectEntries+` WHERE tree = ? AND tree != '' ORDER BY +created_at`, tree)
}

// LastClaim returns an agent's last claim about a tree. Failing that, it returns
// its last claim since a time or, if it made none, the last thing that it said.
func (j *Journal) LastClaim(ctx context.Context, agent state.Key, tree string, since time.Time) (Entry, error) {
	return scanEntry(j.db.QueryRow(ctx, selectEntries+` WHERE seq = (SELECT seq FROM entries
		WHERE agent = ? AND created_at >= ? AND status NOT IN ('discarded', 'retracted')
		ORDER BY claim != '' DESC, tree = ? DESC, created_at DESC LIMIT 1)`, agent.String(), since.UnixMicro(), tree))
}
