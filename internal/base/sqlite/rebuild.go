package sqlite

import (
	"context"
	"fmt"
	"strings"
)

// oldPrefix starts the name of a table whose rows are being copied out of it.
const oldPrefix = "old_"

// Rebuild returns a step that replaces the whole schema by the one that the
// script create makes, so that the result cannot differ from a new file's.
//
// Each table keeps its rows, in the columns that it has in both schemas. The
// backfills then run, with no trigger in place, and can still read the old
// tables as old_NAME. A virtual table is left alone if the script defines it
// in the same words; otherwise it starts empty.
func Rebuild(create string, backfills ...Step) Step {
	return func(ctx context.Context, tx *Tx) error {
		if _, err := dropAll(ctx, tx, "trigger", "view", "index"); err != nil {
			return err
		}
		oldTables, script, err := moveTablesAside(ctx, tx, create)
		if err != nil {
			return err
		}
		if err := SQL(script)(ctx, tx); err != nil {
			return err
		}
		triggers, err := dropAll(ctx, tx, "trigger")
		if err != nil {
			return err
		}

		var steps []Step
		for _, table := range oldTables {
			steps = append(steps, copyRows(table))
		}
		steps = append(steps, backfills...)
		for _, table := range oldTables {
			steps = append(steps, SQL("DROP TABLE "+quote(oldPrefix+table)))
		}
		for _, trigger := range triggers {
			steps = append(steps, SQL(trigger.sql))
		}
		for _, step := range steps {
			if err := step(ctx, tx); err != nil {
				return err
			}
		}
		return nil
	}
}

// object is a table, index, trigger or view.
type object struct{ name, sql string }

// objects lists those of one kind, without the ones that SQLite makes for itself.
func objects(ctx context.Context, tx *Tx, kind string) ([]object, error) {
	scan := func(row Row) (o object, err error) {
		err = row.Scan(&o.name, &o.sql)
		return o, err
	}
	return All(ctx, tx, scan, `SELECT name, sql FROM sqlite_schema WHERE type = ? AND name NOT GLOB 'sqlite_*'
		AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid`, kind)
}

// dropAll drops every object of the given kinds, and returns them.
func dropAll(ctx context.Context, tx *Tx, kinds ...string) ([]object, error) {
	var dropped []object
	for _, kind := range kinds {
		found, err := objects(ctx, tx, kind)
		if err != nil {
			return nil, err
		}
		for _, o := range found {
			if err := SQL("DROP "+kind+" "+quote(o.name))(ctx, tx); err != nil {
				return nil, err
			}
		}
		dropped = append(dropped, found...)
	}
	return dropped, nil
}

// moveTablesAside frees the tables' names for the script. It returns the names
// of those that it renamed, and the script without the virtual tables that stay.
func moveTablesAside(ctx context.Context, tx *Tx, script string) (moved []string, rest string, err error) {
	tables, err := objects(ctx, tx, "table")
	if err != nil {
		return nil, "", err
	}
	for _, table := range tables {
		switch {
		case !strings.HasPrefix(table.sql, "CREATE VIRTUAL TABLE"):
			moved = append(moved, table.name)
			err = SQL("ALTER TABLE "+quote(table.name)+" RENAME TO "+quote(oldPrefix+table.name))(ctx, tx)
		case strings.Contains(script, table.sql):
			script = strings.Replace(script, table.sql, "", 1)
		default:
			err = SQL("DROP TABLE "+quote(table.name))(ctx, tx)
		}
		if err != nil {
			return nil, "", err
		}
	}
	return moved, script, nil
}

// copyRows fills a table from its old self, in place of any rows that the script put there.
func copyRows(table string) Step {
	return func(ctx context.Context, tx *Tx) error {
		old := oldPrefix + table
		columns, err := All(ctx, tx, One[string], `SELECT name FROM pragma_table_info(?) WHERE name IN (SELECT name FROM pragma_table_info(?))`, table, old)
		if err != nil || len(columns) == 0 {
			return err
		}
		for i, column := range columns {
			columns[i] = quote(column)
		}
		script := fmt.Sprintf("DELETE FROM %[1]s; INSERT INTO %[1]s (%[2]s) SELECT %[2]s FROM %[3]s", quote(table), strings.Join(columns, ", "), quote(old))
		if err := SQL(script)(ctx, tx); err != nil {
			return fmt.Errorf("cannot copy the rows of %s: %w", table, err)
		}
		return keepSequence(ctx, tx, table, old)
	}
}

// keepSequence carries over an AUTOINCREMENT counter, so that the ids of deleted rows stay unused.
func keepSequence(ctx context.Context, tx *Tx, table, old string) error {
	counted, err := One[bool](tx.QueryRow(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'sqlite_sequence'`))
	if err != nil || !counted {
		return err
	}
	if _, err := tx.Exec(ctx, `DELETE FROM sqlite_sequence WHERE name = ?`, table); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `UPDATE sqlite_sequence SET name = ? WHERE name = ?`, table, old)
	return err
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
