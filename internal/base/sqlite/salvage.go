package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// Losses is what Salvage could not read.
type Losses struct {
	// Everything is set if no table could be found.
	Everything bool
	// Rows counts the lost rows of each table that lost any, or is Uncounted.
	Rows map[string]int
}

// In reports whether any of some tables has lost rows.
func (l Losses) In(tables ...string) bool {
	return slices.ContainsFunc(tables, func(table string) bool { return l.Rows[table] != 0 })
}

// Uncounted stands for a number of lost rows that the damaged file no longer tells.
const Uncounted = -1

// companions are the endings of the files that make up one database.
var companions = []string{"", "-wal", "-shm"}

// Salvage replaces the damaged file at path by one that holds every row that can
// still be read, and moves the damaged one into the folder aside.
//
// The new file has the old one's version or, if its schema is damaged, the current
// one. Its virtual tables are empty. finish runs on it once the rows are in, and any
// row that then refers to a lost one is dropped.
func Salvage(ctx context.Context, path, aside string, schema Schema, finish func(Losses) Step) (Losses, error) {
	lock, err := disk.WaitLock(ctx, path+".lock", busyTimeout)
	if err != nil {
		return Losses{}, err
	}
	defer lock.Unlock()

	damaged, release, err := openDamaged(ctx, path)
	if err != nil {
		return Losses{}, explainFull(path, err)
	}
	defer release()

	fresh := path + ".salvage"
	work := path + ".salvage-source"
	for _, temporary := range []string{fresh, work} {
		removeDatabase(temporary)
		defer removeDatabase(temporary)
	}
	from := source{pool: damaged}
	if from.layout, err = readLayout(ctx, damaged); err != nil || !from.layout.usable() {
		if from, err = readableCopy(ctx, path, work, schema); err != nil {
			return Losses{}, explainFull(path, err)
		}
		defer from.pool.Close()
	}
	losses, err := from.copyTo(ctx, fresh, finish)
	if err != nil {
		return losses, err
	}

	if runtime.GOOS == "windows" { // where an open file cannot be moved, whoever has it open
		release()
	}
	if err := moveDatabase(path, aside); err != nil || losses.Everything {
		return losses, err
	}
	return losses, os.Rename(fresh, path)
}

// openLeniently lets SQLite read a file whose end has been cut off, and change its schema.
func openLeniently(path string) (*sql.DB, error) {
	settings := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_pragma": {waitWhenBusy, "writable_schema(on)"}}
	return sql.Open("sqlite", fileURI(path, settings))
}

// openDamaged keeps writers out until release is called, so that no row is added behind the copy.
func openDamaged(ctx context.Context, path string) (damaged *sql.DB, release func(), err error) {
	if damaged, err = openLeniently(path); err != nil {
		return nil, nil, err
	}
	writing, err := damaged.BeginTx(ctx, nil)
	if IsDamage(err) { // then no other process can write to it either
		return damaged, func() { damaged.Close() }, nil
	} else if err != nil {
		damaged.Close()
		return nil, nil, err
	}
	return damaged, func() {
		_ = writing.Rollback()
		damaged.Close()
	}, nil
}

func removeDatabase(path string) {
	for _, ending := range append(companions, ".lock") {
		os.Remove(path + ending)
	}
}

func moveDatabase(path, folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	for _, ending := range companions {
		err := os.Rename(path+ending, filepath.Join(folder, filepath.Base(path)+ending))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// layout is what a file says of its own schema.
type layout struct {
	version  int
	create   []string // the tables, indexes and views
	triggers []string
	tables   []string // the names of the ordinary tables
}

func (l layout) usable() bool { return l.version > 0 && len(l.tables) > 0 }

func readLayout(ctx context.Context, pool *sql.DB) (l layout, err error) {
	if l.version, err = One[int](pool.QueryRowContext(ctx, "PRAGMA user_version")); err != nil {
		return l, err
	}
	rows, err := pool.QueryContext(ctx, `SELECT s.type, s.name, s.sql, coalesce(t.type, '')
		FROM sqlite_schema s LEFT JOIN pragma_table_list t ON t.name = s.name
		WHERE s.name NOT GLOB 'sqlite_*' AND t.type IS NOT 'shadow' ORDER BY s.rowid`)
	if err != nil {
		return l, err
	}
	defer rows.Close()
	for rows.Next() {
		var kind, name, definition, tableKind string
		if err := rows.Scan(&kind, &name, &definition, &tableKind); err != nil {
			return l, err
		}
		if kind == "trigger" {
			l.triggers = append(l.triggers, definition)
			continue
		}
		l.create = append(l.create, definition)
		if tableKind == "table" {
			l.tables = append(l.tables, name)
		}
	}
	return l, rows.Err()
}

// source is a damaged file, or a copy of one that SQLite can read.
type source struct {
	pool    *sql.DB
	layout  layout   // of the file that is to replace it
	unfound []string // the tables that may have had rows, and cannot be found
}

// copyTo makes the file fresh from what the source still holds.
func (s source) copyTo(ctx context.Context, fresh string, finish func(Losses) Step) (Losses, error) {
	l := s.layout
	if !l.usable() {
		return Losses{Everything: true}, nil
	}
	db, err := Open(ctx, fresh, Schema{Create: strings.Join(l.create, ";\n"), Upgrades: make([]Step, l.version-1)})
	if err != nil {
		return Losses{}, err
	}
	losses := Losses{Rows: map[string]int{}}
	err = db.Write(ctx, func(tx *Tx) error {
		if err := SQL("PRAGMA defer_foreign_keys = on")(ctx, tx); err != nil {
			return err
		}
		for _, table := range l.tables {
			lost, err := salvageTable(ctx, s.pool, tx, table)
			if err != nil {
				return fmt.Errorf("cannot copy the rows of %s: %w", table, err)
			}
			if slices.Contains(s.unfound, table) {
				lost = Uncounted
			}
			if lost != 0 {
				losses.Rows[table] = lost
			}
		}
		if err := finish(losses)(ctx, tx); err != nil {
			return err
		}
		if err := dropOrphans(ctx, tx, l.tables); err != nil {
			return err
		}
		return SQL(strings.Join(l.triggers, ";\n"))(ctx, tx)
	})
	// Closing moves the write-ahead log into the file, which is all that is renamed.
	closeErr := db.Close()
	return losses, errors.Join(err, closeErr)
}

// dropOrphans deletes the rows that refer to a row that does not exist.
func dropOrphans(ctx context.Context, tx *Tx, tables []string) error {
	scan := func(row Row) (statement string, err error) {
		var table, columns, parent, key string
		err = row.Scan(&table, &columns, &parent, &key)
		return fmt.Sprintf("DELETE FROM %s WHERE (%s) NOT IN (SELECT %s FROM %s)", quote(table), columns, key, quote(parent)), err
	}
	// A foreign key may have several columns, and one that names none of its parent's means the primary key.
	const foreignKeys = `SELECT ?1, group_concat(format('"%w"', f."from") ORDER BY f.seq), f."table",
		group_concat(format('"%w"', coalesce(f."to", (SELECT name FROM pragma_table_info(f."table") WHERE pk = f.seq + 1))) ORDER BY f.seq)
		FROM pragma_foreign_key_list(?1) f GROUP BY f.id`
	for _, table := range tables {
		statements, err := All(ctx, tx, scan, foreignKeys, table)
		if err != nil {
			return err
		}
		if err := SQL(strings.Join(statements, ";\n"))(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}
