package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strings"

	codes "modernc.org/sqlite/lib"
)

// maxUnreadable is how many row ids in a row may be unreadable before the rest
// of a table is read from its other end instead.
const maxUnreadable = 5000

// rowCopier copies one table out of a damaged file.
type rowCopier struct {
	from    *sql.DB
	to      *Tx
	table   string   // quoted, as are the columns
	columns []string // without the generated ones
}

// salvageTable copies every row that can be read, and returns how many could not.
func salvageTable(ctx context.Context, from *sql.DB, to *Tx, table string) (lost int, err error) {
	c := rowCopier{from: from, to: to, table: quote(table)}
	if c.columns, err = sharedColumns(ctx, from, to, table); err != nil || len(c.columns) == 0 {
		return 0, err
	}
	// Only a table without row ids is kept in the order of its key.
	key, err := quotedNames(ctx, to, `SELECT name FROM pragma_table_info(?1) WHERE pk AND (SELECT wr FROM pragma_table_list(?1)) ORDER BY pk`, table)
	if err != nil {
		return 0, err
	}
	var whole bool
	if len(key) > 0 {
		whole, err = c.copyFromBothEnds(ctx, key)
	} else {
		whole, err = c.copyByRowID(ctx)
	}
	if err != nil {
		return 0, err
	}

	count := "SELECT count(*) FROM " + c.table
	copied, err := One[int](to.QueryRow(ctx, count))
	if err != nil {
		return 0, err
	}
	// SQLite counts in an index if it can, and that may be sound when the table is not.
	had, err := One[int](from.QueryRowContext(ctx, count))
	switch {
	case err == nil && had >= copied:
		return had - copied, nil
	case whole:
		return 0, nil
	}
	return Uncounted, nil
}

// sharedColumns returns those that a table has in both files, quoted. They differ
// if the damaged file was of an older version and has lost its schema.
func sharedColumns(ctx context.Context, from *sql.DB, to *Tx, table string) ([]string, error) {
	had, err := One[string](from.QueryRowContext(ctx, `SELECT json_group_array(name) FROM pragma_table_info(?)`, table))
	if err != nil {
		return nil, err
	}
	return quotedNames(ctx, to, `SELECT name FROM pragma_table_info(?) WHERE name IN (SELECT value FROM json_each(?))`, table, had)
}

func quotedNames(ctx context.Context, tx *Tx, query string, args ...any) ([]string, error) {
	names, err := All(ctx, tx, One[string], query, args...)
	for i, name := range names {
		names[i] = quote(name)
	}
	return names, err
}

// copyFromBothEnds reads up to the first damaged page, and back to the last.
func (c rowCopier) copyFromBothEnds(ctx context.Context, key []string) (whole bool, err error) {
	_, whole, err = c.copy(ctx, "0", "ORDER BY "+strings.Join(key, ", "))
	if whole || err != nil {
		return whole, err
	}
	_, _, err = c.copy(ctx, "0", "ORDER BY "+strings.Join(key, " DESC, ")+" DESC")
	return false, err
}

// copyByRowID steps over each damaged stretch, one row id at a time.
func (c rowCopier) copyByRowID(ctx context.Context) (whole bool, err error) {
	last, whole, err := c.copy(ctx, "rowid", "ORDER BY rowid")
	if whole || err != nil {
		return whole, err
	}
	next := max(last, 0) + 1
	for unreadable := 0; unreadable < maxUnreadable; unreadable++ {
		last, reachedEnd, err := c.copy(ctx, "rowid", "WHERE rowid >= ? ORDER BY rowid", next)
		if reachedEnd || err != nil {
			return false, err
		}
		if last >= next {
			next = last
			unreadable = 0
		}
		next++
	}
	_, _, err = c.copy(ctx, "rowid", "WHERE rowid >= ? ORDER BY rowid DESC", next)
	return false, err
}

// copy copies the rows that a clause selects, until it meets damage. It returns
// the value of the expression id in the last row that it read.
func (c rowCopier) copy(ctx context.Context, id, clause string, args ...any) (last int64, reachedEnd bool, err error) {
	last = math.MinInt64
	columns := strings.Join(c.columns, ", ")
	rows, err := c.from.QueryContext(ctx, fmt.Sprintf("SELECT %s, %s FROM %s NOT INDEXED %s", id, columns, c.table, clause), args...)
	if err != nil {
		return last, false, unlessDamage(err)
	}
	defer rows.Close()

	insert := fmt.Sprintf("INSERT OR IGNORE INTO %s (%s) VALUES (?%s)", c.table, columns, strings.Repeat(", ?", len(c.columns)-1))
	values := make([]any, len(c.columns))
	targets := []any{&last}
	for i := range values {
		targets = append(targets, &values[i])
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return last, false, err
		}
		if _, err := c.to.Exec(ctx, insert, values...); err != nil && !isBadRow(err) {
			return last, false, err
		}
	}
	return last, rows.Err() == nil, unlessDamage(rows.Err())
}

func unlessDamage(err error) error {
	if IsDamage(err) {
		return nil
	}
	return err
}

// isBadRow reports whether a row was refused for its values, as a garbled one is.
func isBadRow(err error) bool {
	code := primaryCode(err)
	return code == codes.SQLITE_CONSTRAINT || code == codes.SQLITE_MISMATCH || code == codes.SQLITE_ERROR
}
