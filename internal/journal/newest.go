package journal

import (
	"context"
	"iter"
	"math"
	"strings"
	"time"
)

const (
	// firstStretch is how many of the latest entries Newest looks through by themselves.
	firstStretch = 400
	// A filter that selects fewer than this in a stretch is taken to select few in all.
	fewMatches = 4
)

// Newest is Entries, newest first, for a caller that stops early. Its search also
// finds ids and agents' types.
//
// A search, a project or a type makes SQLite sort all that it selects. So Newest
// goes back a stretch of time at once, for as long as that finds much.
func (j *Journal) Newest(ctx context.Context, f Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		rest, err := j.withNames(ctx, f)
		if err != nil {
			yield(Entry{}, err)
			return
		}
		for size, dense := firstStretch, f.maySelectMany(); ; {
			part := rest
			if dense {
				if part, err = j.latestStretch(ctx, rest, size); err != nil {
					yield(Entry{}, err)
					return
				}
			}
			found := 0
			for e, err := range j.Entries(ctx, part, NewestFirst) {
				if !yield(e, err) || err != nil {
					return
				}
				found++
			}
			if part.floor == 0 {
				return
			}
			rest.Until = part.Since
			dense = found >= fewMatches
			size = max(size, size*pageSize/max(found, 1))
		}
	}
}

func (f Filter) maySelectMany() bool {
	few := f.Session != "" || !f.Key.IsZero() || strings.HasPrefix(f.Agent, "did:")
	return !few && (f.Project != "" || f.Text != "" || f.Agent != "")
}

// latestStretch narrows f to the time of the last size entries before its Until.
// If it spans no more than that, it is left as it is.
func (j *Journal) latestStretch(ctx context.Context, f Filter, size int) (Filter, error) {
	until := int64(math.MaxInt64)
	if !f.Until.IsZero() {
		until = f.Until.UnixMicro()
	}
	var start time.Time
	var floor int64
	err := j.db.QueryRow(ctx, `SELECT start, coalesce((SELECT min(+seq) FROM entries WHERE created_at >= start AND created_at < ?1), 0)
		FROM (SELECT (SELECT created_at FROM entries WHERE created_at < ?1 ORDER BY created_at DESC LIMIT 1 OFFSET ?2) AS start)`,
		until, size).Scan(instant{&start}, &floor)
	if start.After(f.Since) {
		f.Since, f.floor = start, floor
	}
	return f, err
}
