package history

import (
	"context"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// sequelOf says in a sentence what has happened since an entry raised an alarm, or "" if it raised none.
func sequelOf(ctx context.Context, j *journal.Journal, entryID string, need note.Need) (string, error) {
	s, err := j.SequelOf(ctx, entryID, need)
	if errors.Is(err, journal.ErrNotFound) {
		return "", nil
	}
	switch {
	case s.ClearedBy == journal.ByRun:
		return "It has been mended since: a run passed at " + s.ClearedAt.Local().Format(time.DateTime) + ".", err
	case s.ClearedBy == journal.ByWithdrawal:
		return "The agent took it back at " + s.ClearedAt.Local().Format(time.DateTime) + ".", err
	case s.ClearedBy == journal.ByRemoval:
		return "The work has been thrown away since.", err
	case !s.AcknowledgedAt.IsZero():
		return "You acknowledged it at " + s.AcknowledgedAt.Local().Format(time.DateTime) + ".", err
	case s.Runs > 0:
		return "No later run has settled it.", err
	}
	return "Nothing has run there since.", err
}
