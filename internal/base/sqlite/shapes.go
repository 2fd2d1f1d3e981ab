package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// This file tells the tables whose names are lost by the number and types of the values in their rows.

// sample is the first row of a table or an index whose name is lost.
type sample struct {
	root       int64
	unreadable bool
	hasRowID   bool
	types      []string // of its values; none if there is no row
}

func takeSample(ctx context.Context, pool *sql.DB, root int64) (sample, error) {
	// A column gives its default if the row ends before it.
	const maxColumns, pastTheEnd = 64, "-1.25e-300"
	var columns, types []string
	for i := range maxColumns {
		columns = append(columns, fmt.Sprintf("c%d DEFAULT %s", i, pastTheEnd))
		types = append(types, fmt.Sprintf("iif(c%[1]d IS %[2]s, NULL, typeof(c%[1]d))", i, pastTheEnd))
	}
	// SQLite takes a page of the other kind for a damaged one.
	for _, hasRowID := range []bool{true, false} {
		create := "CREATE TABLE sample (" + strings.Join(columns, ", ") + ")"
		if !hasRowID {
			create = "CREATE TABLE sample (" + strings.Join(columns, ", ") + ", PRIMARY KEY (c0)) WITHOUT ROWID"
		}
		if err := declare(ctx, pool, []definition{{name: "sample", root: root, sql: create}}); err != nil {
			return sample{}, err
		}
		row, err := One[string](pool.QueryRowContext(ctx, "SELECT concat_ws(' ', "+strings.Join(types, ", ")+") FROM sample LIMIT 1"))
		if err == nil || errors.Is(err, sql.ErrNoRows) {
			return sample{root: root, hasRowID: hasRowID, types: strings.Fields(row)}, nil
		}
		if !IsDamage(err) {
			return sample{}, err
		}
	}
	return sample{root: root, unreadable: true}, nil
}

// fits reports whether a sample could be a row of the table.
func (t table) fits(s sample) bool {
	return t.hasRowID == s.hasRowID && slices.EqualFunc(t.types, s.types, slices.Contains)
}

// matchTables gives each table the root whose rows are its own. It guesses nothing:
// unsure has the names of the tables that may have had rows which it cannot place.
func matchTables(tables []table, samples []sample) (matched []definition, unsure []string) {
	// A file that was never upgraded or rewritten has its tables where a new one has.
	var moved []table
	for _, t := range tables {
		i := slices.IndexFunc(samples, func(s sample) bool { return s.root == t.root && t.fits(s) })
		if i < 0 {
			moved = append(moved, t)
			continue
		}
		matched = append(matched, t.definition)
		samples = slices.Delete(samples, i, i+1)
	}

	// These are the rows of a table that is damaged too, or that an older version had.
	hasStrayRows := slices.ContainsFunc(samples, func(s sample) bool {
		if s.unreadable {
			return true
		}
		return s.hasRowID && len(s.types) > 0 && countFitting(moved, s) == 0
	})
	for _, t := range moved {
		fitting := slices.DeleteFunc(slices.Clone(samples), func(s sample) bool { return !t.fits(s) })
		// An index looks like a table without row ids, so the shape alone does not tell those.
		if len(fitting) == 1 && t.hasRowID && countFitting(moved, fitting[0]) == 1 {
			t.root = fitting[0].root
			matched = append(matched, t.definition)
		} else if len(fitting) > 0 || hasStrayRows {
			unsure = append(unsure, t.name)
		}
	}
	return matched, unsure
}

func countFitting(tables []table, s sample) (n int) {
	for _, t := range tables {
		if t.fits(s) {
			n++
		}
	}
	return n
}
