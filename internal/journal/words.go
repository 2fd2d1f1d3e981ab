package journal

import (
	"context"
	"fmt"
)

// useSmallPages is a setting of the index of notes. Now and then a note's commit
// also merges a fixed number of the index's pages, and small ones keep that wait short.
const useSmallPages = `INSERT INTO words (words, rank) VALUES ('pgsz', 1000);`

// rewriteIndexes drops the words of removed entries from the search indexes.
// Deleting an entry only marks them as dead.
func (j *Journal) rewriteIndexes(ctx context.Context) error {
	for _, index := range searchIndexes {
		if err := j.db.Rewrite(ctx, fmt.Sprintf(`INSERT INTO %[1]s (%[1]s) VALUES ('optimize')`, index)); err != nil {
			return err
		}
	}
	return nil
}
