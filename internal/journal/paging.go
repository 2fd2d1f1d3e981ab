package journal

import (
	"context"
	"encoding/json"
	"iter"
	"slices"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

const (
	// pageSize is how many entries a listing holds in memory.
	pageSize = 100
	// A listing finds the places of many pages at once, and more each time, because
	// finding them can mean sorting all that its filter selects.
	windowGrowth = 16
)

// place is where an entry stands in a listing.
type place struct{ createdAt, seq int64 }

// listing is a query of a table that has the columns seq and created_at.
type listing struct {
	table     string
	selectAll string // SELECT … FROM table
	scan      func(sqlite.Row) (Entry, error)
	where     where
	order     Order
}

// entries yields what the listing selects, with no transaction open. Its caller
// may be writing to a pager, and while a transaction is open the write-ahead log only grows.
func (l listing) entries(ctx context.Context, db *sqlite.DB) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		var last *place
		for window := pageSize; ; window *= windowGrowth {
			places, err := l.placesAfter(ctx, db, last, window)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for page := range slices.Chunk(places, pageSize) {
				entries, err := l.read(ctx, db, page)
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
			if len(places) < window {
				return
			}
			last = &places[window-1]
		}
	}
}

func (l listing) placesAfter(ctx context.Context, db *sqlite.DB, last *place, limit int) ([]place, error) {
	w := where{slices.Clone(l.where.terms), slices.Clone(l.where.args)}
	switch {
	case last == nil:
	case l.order == OldestFirst:
		w.add(`(created_at, seq) > (?, ?)`, last.createdAt, last.seq)
	case l.order == NewestFirst:
		w.add(`(created_at, seq) < (?, ?)`, last.createdAt, last.seq)
	default:
		w.add(`seq > ?`, last.seq)
	}
	scan := func(row sqlite.Row) (p place, err error) {
		err = row.Scan(&p.createdAt, &p.seq)
		return p, err
	}
	return sqlite.All(ctx, db, scan, `SELECT created_at, seq FROM `+l.table+w.sql()+` ORDER BY `+string(l.order)+` LIMIT ?`, append(w.args, limit)...)
}

func (l listing) read(ctx context.Context, db *sqlite.DB, page []place) ([]Entry, error) {
	seqs := make([]int64, len(page))
	for i, p := range page {
		seqs[i] = p.seq
	}
	list, err := json.Marshal(seqs)
	if err != nil {
		return nil, err
	}
	return sqlite.All(ctx, db, l.scan, l.selectAll+` WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY `+string(l.order), string(list))
}

// interleave yields two listings that have the same order as one. AsWritten has
// no meaning between two tables, so there the older entry goes first.
func interleave(first, second iter.Seq2[Entry, error], order Order) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		next, stop := iter.Pull2(second)
		defer stop()
		other, otherErr, more := next()
		for e, err := range first {
			for ; more && (otherErr != nil || other.CreatedAt.Before(e.CreatedAt) != (order == NewestFirst)); other, otherErr, more = next() {
				if !yield(other, otherErr) {
					return
				}
			}
			if !yield(e, err) {
				return
			}
		}
		for more && yield(other, otherErr) {
			other, otherErr, more = next()
		}
	}
}
