package journal

import (
	"context"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// oldWork selects rows of edits or checks, as w, from before ?1, unless their
// agent is one that pruning may not touch.
const oldWork = `w.at < ?1 AND NOT EXISTS (SELECT 1 FROM agents a
	WHERE (a.began_in = w.session_id OR a.session_id = w.session_id) AND +a.agent_id = w.agent_id AND NOT (` + finished + `))`

const (
	prunableEdits = `FROM edits w WHERE ` + oldWork
	// The checks on a tree go together or not at all. Otherwise a failure could go
	// and leave a pass that it had overruled.
	prunableChecks = `FROM checks candidate WHERE candidate.at < ?1
		AND NOT EXISTS (SELECT 1 FROM checks w WHERE w.tree = candidate.tree AND candidate.tree != '' AND NOT (` + oldWork + `))
		AND EXISTS (SELECT 1 FROM checks w WHERE w.id = candidate.id AND ` + oldWork + `)`
)

// PrunableCode counts the edits and checks that PruneCode would remove.
func (j *Journal) PrunableCode(ctx context.Context, before time.Time) (edits, checks int, err error) {
	err = j.db.QueryRow(ctx, `SELECT (SELECT count(*) `+prunableEdits+`), (SELECT count(*) `+prunableChecks+`)`,
		before.UnixMicro()).Scan(&edits, &checks)
	return edits, checks, err
}

// PruneCode removes finished agents' edits and checks from before a time. Each
// is tested again as it goes, since its agent may have been resumed or pinned by then.
func (j *Journal) PruneCode(ctx context.Context, before time.Time) error {
	if err := j.pruneEdits(ctx, before.UnixMicro()); err != nil {
		return err
	}
	trees, err := sqlite.All(ctx, j.db, sqlite.One[string], `SELECT DISTINCT tree `+prunableChecks, before.UnixMicro())
	if err != nil {
		return err
	}
	return sqlite.ForEach(ctx, j.db, trees, func(tx *sqlite.Tx, tree string) error {
		_, err := tx.Exec(ctx, `DELETE FROM checks WHERE id IN (SELECT id `+prunableChecks+` AND tree = ?2)`, before.UnixMicro(), tree)
		return err
	})
}

func (j *Journal) pruneEdits(ctx context.Context, before int64) error {
	seqs, err := sqlite.All(ctx, j.db, sqlite.One[int64], `SELECT seq `+prunableEdits, before)
	if err != nil {
		return err
	}
	err = sqlite.ForEach(ctx, j.db, seqs, func(tx *sqlite.Tx, seq int64) error {
		_, err := tx.Exec(ctx, `DELETE FROM edits AS w WHERE seq = ?2 AND `+oldWork, before, seq)
		return err
	})
	if err != nil {
		return err
	}
	_, err = j.db.Exec(ctx, `DELETE FROM repositories WHERE NOT EXISTS (SELECT 1 FROM edits WHERE project = repositories.project)`)
	return err
}
