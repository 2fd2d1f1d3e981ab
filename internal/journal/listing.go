package journal

import (
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// Order is the order of a listing.
type Order string

// The orders of a listing. Own entries and teammates' are numbered apart, so
// AsWritten keeps the order within each, and says nothing of the order between them.
const (
	OldestFirst Order = "created_at, seq, team"
	NewestFirst Order = "created_at DESC, seq DESC, team DESC"
	AsWritten   Order = "seq, team"
)

const (
	// pageSize is how many entries a listing holds in memory.
	pageSize = 100
	// firstBatch is more entries than most callers read. The rest are found in one
	// query, because each query may have to sort all that the filter selects.
	firstBatch = 200
	noLimit    = -1
)

// position is where an entry stands in a listing.
type position struct {
	createdAt int64
	seq       int64
	team      bool
}

// after returns the term that selects what follows p in an order.
func (p position) after(order Order) (term string, args []any) {
	switch order {
	case OldestFirst:
		return `(created_at, seq, team) > (?, ?, ?)`, []any{p.createdAt, p.seq, p.team}
	case NewestFirst:
		return `(created_at, seq, team) < (?, ?, ?)`, []any{p.createdAt, p.seq, p.team}
	default:
		return `(seq, team) > (?, ?)`, []any{p.seq, p.team}
	}
}

// Entries yields the entries that f selects. Stop early to limit them.
//
// No transaction is open while it yields. Its caller may be writing to a pager,
// and while a transaction is open the write-ahead log only grows.
func (j *Journal) Entries(ctx context.Context, f Filter, order Order) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		for page, err := range j.pages(ctx, f, order) {
			var entries []Entry
			if err == nil {
				entries, err = j.entriesAt(ctx, page, order)
			}
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, e := range entries {
				if !yield(e, nil) {
					return
				}
			}
		}
	}
}

// Newest is Entries, newest first, with a search that also finds ids and agents' types.
func (j *Journal) Newest(ctx context.Context, f Filter) iter.Seq2[Entry, error] {
	f, err := j.withNames(ctx, f)
	if err != nil {
		return func(yield func(Entry, error) bool) { yield(Entry{}, err) }
	}
	return j.Entries(ctx, f, NewestFirst)
}

// Latest returns the last limit entries that f selects, newest first. A limit
// of zero means all.
func (j *Journal) Latest(ctx context.Context, f Filter, limit int) ([]Entry, error) {
	var entries []Entry
	for e, err := range j.Entries(ctx, f, NewestFirst) {
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
		if len(entries) == limit {
			break
		}
	}
	return entries, nil
}

// pages yields the positions of the entries that f selects, a page at a time.
func (j *Journal) pages(ctx context.Context, f Filter, order Order) iter.Seq2[[]position, error] {
	return func(yield func([]position, error) bool) {
		f, err := j.withLabels(ctx, f)
		if err != nil {
			yield(nil, err)
			return
		}
		var last *position
		for _, limit := range []int{firstBatch, noLimit} {
			positions, err := j.positions(ctx, f, order, last, limit)
			if err != nil {
				yield(nil, err)
				return
			}
			for page := range slices.Chunk(positions, pageSize) {
				if !yield(page, nil) {
					return
				}
			}
			if len(positions) < firstBatch {
				return
			}
			last = &positions[len(positions)-1]
		}
	}
}

// positions finds up to limit of the entries that f selects, after last unless that is nil.
func (j *Journal) positions(ctx context.Context, f Filter, order Order, last *position, limit int) ([]position, error) {
	own, team, err := f.clauses()
	if err != nil {
		return nil, err
	}
	if last != nil {
		term, args := last.after(order)
		own.add(term, args...)
		team.add(term, args...)
	}
	query := `SELECT created_at, seq, FALSE AS team FROM entries` + own.sql() + `
		UNION ALL SELECT created_at, seq, TRUE AS team FROM team_entries` + team.sql() + `
		ORDER BY ` + string(order) + ` LIMIT ?`
	scan := func(row sqlite.Row) (p position, err error) {
		err = row.Scan(&p.createdAt, &p.seq, &p.team)
		return p, err
	}
	return sqlite.All(ctx, j.db, scan, query, slices.Concat(own.args, team.args, []any{limit})...)
}

// entriesAt reads the entries at some positions, but for any that has been pruned since.
func (j *Journal) entriesAt(ctx context.Context, page []position, order Order) ([]Entry, error) {
	seqs := map[string][]int64{"own": {}, "team": {}}
	for _, p := range page {
		if p.team {
			seqs["team"] = append(seqs["team"], p.seq)
		} else {
			seqs["own"] = append(seqs["own"], p.seq)
		}
	}
	lists, err := json.Marshal(seqs)
	if err != nil {
		return nil, err
	}
	query := selectEntries + ` WHERE seq IN (SELECT value FROM json_each(?1, '$.own'))
		UNION ALL ` + selectTeamEntries + ` WHERE seq IN (SELECT value FROM json_each(?1, '$.team'))
		ORDER BY ` + string(order)
	return sqlite.All(ctx, j.db, scanEntry, query, string(lists))
}
