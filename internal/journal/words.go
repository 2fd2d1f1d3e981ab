package journal

import (
	"context"
	"fmt"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// A search index is a set of segments. Deleting an entry only marks its words as
// dead, and they are dropped when their segment is next merged with others.

// useSmallPages is a setting of the index of notes. Now and then a note's commit
// also merges a fixed number of the index's pages, and small ones keep that wait short.
const useSmallPages = `INSERT INTO words (words, rank) VALUES ('pgsz', 1000);`

// mergePages is about how many pages one step of a merge writes.
const mergePages = 32

// mergeIndexes merges the segments that are due for it, which include those
// that are a tenth dead. With all, it then merges every segment into one.
func (j *Journal) mergeIndexes(ctx context.Context, all bool) error {
	indexes, err := sqlite.All(ctx, j.db, sqlite.One[string], `SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'`)
	for _, index := range indexes {
		if err == nil {
			err = j.merge(ctx, index, mergePages)
		}
		if err == nil && all {
			err = j.merge(ctx, index, -mergePages)
		}
	}
	return err
}

// merge repeats FTS5's merge command until it has nothing to do. A negative
// number of pages in the first command makes every segment due.
func (j *Journal) merge(ctx context.Context, index string, pages int) error {
	command := fmt.Sprintf(`INSERT INTO %[1]s (%[1]s, rank) VALUES ('merge', ?)`, index)
	return j.db.Gradually(ctx, func(tx *sqlite.Tx) (bool, error) {
		before, err := totalChanges(ctx, tx)
		if err != nil {
			return false, err
		}
		if _, err := tx.Exec(ctx, command, pages); err != nil {
			return false, err
		}
		pages = mergePages
		after, err := totalChanges(ctx, tx)
		return after-before < 2, err // the command itself counts as one
	})
}

func totalChanges(ctx context.Context, tx *sqlite.Tx) (int64, error) {
	return sqlite.One[int64](tx.QueryRow(ctx, `SELECT total_changes()`))
}

// withoutMerging runs a bulk deletion from a search index. FTS5 would otherwise
// merge at the commit, in proportion to the rows deleted, and so keep other writers
// out for seconds. Compact does that merging in small steps.
func withoutMerging(ctx context.Context, tx *sqlite.Tx, index string, remove func() error) error {
	const off, usual = 0, 4
	setAutomerge := fmt.Sprintf(`INSERT INTO %[1]s (%[1]s, rank) VALUES ('automerge', ?)`, index)
	if _, err := tx.Exec(ctx, setAutomerge, off); err != nil {
		return err
	}
	if err := remove(); err != nil {
		return err
	}
	// This first writes out the deletions, under the old setting.
	_, err := tx.Exec(ctx, setAutomerge, usual)
	return err
}
