package sqlite

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Cell is one text or blob in one row.
type Cell struct {
	Table, Column string
	Value         string
	Key           []any // the row's primary key, or else its rowid

	keyColumns string
	blob       bool
}

// CellsWith returns every value that contains one of parts, in any column of any
// ordinary table. It reads the schema, so it cannot miss a table that is added later.
func (db *DB) CellsWith(ctx context.Context, parts ...string) ([]Cell, error) {
	tables, err := All(ctx, db, One[string], `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`)
	if err != nil {
		return nil, err
	}
	var cells []Cell
	for _, table := range tables {
		found, err := db.cellsOfTable(ctx, table, parts)
		if err != nil {
			return nil, fmt.Errorf("cannot search %s in %s: %w", table, db.path, err)
		}
		cells = append(cells, found...)
	}
	return cells, nil
}

func (db *DB) cellsOfTable(ctx context.Context, table string, parts []string) ([]Cell, error) {
	// table_info leaves out generated columns, which follow those that they are made from.
	columns, err := All(ctx, db, One[string], `SELECT name FROM pragma_table_info(?) WHERE type NOT IN ('INTEGER', 'REAL')`, table)
	if err != nil || len(columns) == 0 {
		return nil, err
	}
	key, err := All(ctx, db, One[string], `SELECT '"' || name || '"' FROM pragma_table_info(?) WHERE pk ORDER BY pk`, table)
	if err != nil {
		return nil, err
	}
	if len(key) == 0 {
		key = []string{"rowid"}
	}
	var quoted, tests []string
	for _, column := range columns {
		quoted = append(quoted, quote(column))
		for n := range parts {
			tests = append(tests, fmt.Sprintf("instr(CAST(%s AS BLOB), ?%d)", quote(column), n+1))
		}
	}
	var args []any
	for _, part := range parts {
		args = append(args, []byte(part))
	}
	keyColumns := strings.Join(key, ", ")
	query := fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s", keyColumns, strings.Join(quoted, ", "), quote(table), strings.Join(tests, " OR "))

	var cells []Cell
	for values, err := range Each(ctx, db, scanValues(len(key)+len(columns)), query, args...) {
		if err != nil {
			return nil, err
		}
		for i, column := range columns {
			text, _ := values[len(key)+i].(string)
			data, blob := values[len(key)+i].([]byte)
			if blob {
				text = string(data)
			}
			if slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) }) {
				cells = append(cells, Cell{Table: table, Column: column, Value: text, Key: values[:len(key)], keyColumns: keyColumns, blob: blob})
			}
		}
	}
	return cells, nil
}

func scanValues(count int) func(Row) ([]any, error) {
	return func(row Row) ([]any, error) {
		values := make([]any, count)
		targets := make([]any, count)
		for i := range values {
			targets[i] = &values[i]
		}
		return values, row.Scan(targets...)
	}
}

// Replace gives a cell a new value, unless it has changed since it was read. A
// row that would then have the same unique key as another takes its place.
func (tx *Tx) Replace(ctx context.Context, c Cell, value string) (replaced bool, err error) {
	query := fmt.Sprintf("UPDATE OR REPLACE %s SET %s = ? WHERE %[2]s = ? AND (%s) = (?%s)",
		quote(c.Table), quote(c.Column), c.keyColumns, strings.Repeat(", ?", len(c.Key)-1))
	args := []any{value, c.Value}
	if c.blob {
		args = []any{[]byte(value), []byte(c.Value)}
	}
	n, err := tx.Exec(ctx, query, append(args, c.Key...)...)
	return n > 0, err
}
