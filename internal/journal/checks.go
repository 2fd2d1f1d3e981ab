package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

// importCheck stores a run. One that an upgraded ledger gives again, with its output and with
// no repository, fills in what is missing of the first and counts for no commit by itself.
func importCheck(ctx context.Context, tx *sqlite.Tx, item home.SpoolItem) error {
	var run note.Run
	if err := json.Unmarshal(item.Data, &run); err != nil {
		return fmt.Errorf("%w: the check %s: %w", home.ErrDamagedSpool, item.ID, err)
	}
	tree := ""
	if item.Code.Git.Repo != "" {
		tree = cmp.Or(run.Tree, run.Near)
	}
	// A line's end takes the place of what was known while it ran in the background.
	const running = `DELETE FROM checks WHERE run ->> 'running' AND session_id = ? AND run ->> 'id' LIKE ? || '-%'`
	if !run.Running {
		if _, err := tx.Exec(ctx, running, run.Session, evidence.CallOf(run)); err != nil {
			return err
		}
	}
	fullPass := tree != "" && tree == run.Tree && run.Result == note.Passed && run.IsFullTest()
	_, err := tx.Exec(ctx, `INSERT INTO checks (id, session_id, agent_id, at, project, root, tree, full_pass, run)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
			project = max(project, excluded.project), root = max(root, excluded.root), tree = max(tree, excluded.tree),
			full_pass = max(full_pass, excluded.full_pass), run = json_patch(excluded.run, run)
		WHERE excluded.run ->> 'running' IS NULL`,
		stamp.NewID("check", cmp.Or(run.ID, item.ID)), run.Session, run.Agent, run.Ended.UnixMicro(),
		item.Code.Git.Repo, run.Root, tree, fullPass, string(item.Data))
	if err != nil {
		return err
	}
	return clearByRun(ctx, tx, run)
}

func scanCheck(row sqlite.Row) (run note.Run, err error) {
	stored, err := sqlite.One[[]byte](row)
	if err != nil {
		return run, err
	}
	err = json.Unmarshal(stored, &run)
	return run, err
}

// ChecksOn returns the runs that were on a tree or near it, in any project or session, oldest first.
func (j *Journal) ChecksOn(ctx context.Context, tree string) ([]note.Run, error) {
	return sqlite.All(ctx, j.db, scanCheck, `SELECT run FROM checks WHERE tree = ? AND tree != '' ORDER BY at, rowid`, tree)
}

// ChecksOf returns a session's latest runs in a workspace, oldest first.
func (j *Journal) ChecksOf(ctx context.Context, session, root string, limit int) ([]note.Run, error) {
	return sqlite.All(ctx, j.db, scanCheck, `SELECT run FROM (SELECT run, at, rowid AS seq FROM checks
		WHERE session_id = ? AND root = ? ORDER BY at DESC, rowid DESC LIMIT ?) ORDER BY at, seq`, session, root, limit)
}

// FullPasses returns the last full tests or checks that passed in a project
// before a time, newest first.
func (j *Journal) FullPasses(ctx context.Context, project string, before time.Time, limit int) ([]note.Run, error) {
	return sqlite.All(ctx, j.db, scanCheck, `SELECT run FROM checks WHERE full_pass AND project = ? AND at < ? ORDER BY at DESC LIMIT ?`,
		project, before.UnixMicro(), limit)
}

// TreesThatFailed returns the trees on or near which a project's checks last failed after a time, newest first.
func (j *Journal) TreesThatFailed(ctx context.Context, project string, after time.Time, limit int) ([]string, error) {
	return sqlite.All(ctx, j.db, sqlite.One[string], `SELECT tree FROM checks WHERE at > ? AND project = ? AND tree != ''
		AND run ->> 'result' = 'failed' GROUP BY tree ORDER BY max(at) DESC LIMIT ?`, after.UnixMicro(), project, limit)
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
