package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// A file whose header or schema is damaged may still have all its rows. What is
// lost is the page at which each table starts. This file finds those pages again,
// from the parts of the schema that are left and from the shape of the rows.

// readableCopy copies the file at path to work, and gives the copy a header and a
// schema with which SQLite can read it. The caller closes the source's pool.
func readableCopy(ctx context.Context, path, work string, schema Schema) (source, error) {
	if err := copyWithHeader(path, work); err != nil {
		return source{}, err
	}
	pool, err := openLeniently(work)
	if err != nil {
		return source{}, err
	}
	found, err := readLayout(ctx, pool)
	if err := disk.CheckFormat(path, found.version, schema.version()); err != nil {
		pool.Close()
		return source{}, err
	}
	if err == nil && found.usable() {
		return source{pool: pool, layout: found}, nil
	}
	// Closing moves the write-ahead log into the copy.
	if err := pool.Close(); err != nil {
		return source{}, err
	}
	return withNewSchema(ctx, work, schema)
}

func copyWithHeader(path, work string) error {
	for _, ending := range []string{"", "-wal"} {
		from, err := os.Open(path + ending)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		err = disk.StreamSync(work+ending, 0o600, func(to io.Writer) error {
			_, err := io.Copy(to, from)
			return err
		})
		from.Close()
		if err != nil {
			return err
		}
	}
	return editFile(work, restoreHeader)
}

func editFile(path string, edit func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	editErr := edit(file)
	return errors.Join(editErr, file.Close())
}

// withNewSchema replaces the schema of the file at work by one that lists the tables that it can find.
func withNewSchema(ctx context.Context, work string, schema Schema) (source, error) {
	ours, err := describeNewFile(ctx, work+".new", schema)
	if err != nil {
		return source{}, err
	}
	var roots, schemaPages []int64
	err = editFile(work, func(file *os.File) error {
		roots, schemaPages = readPointerMap(file)
		return clearSchema(file)
	})
	if err != nil {
		return source{}, err
	}
	if len(roots) == 0 {
		roots = ours.roots // they are the first pages, in whatever order
	}
	pool, err := openLeniently(work)
	if err != nil {
		return source{}, err
	}
	pool.SetMaxOpenConns(1) // another connection would not notice that the schema changes
	found, unsure, err := findTables(ctx, pool, ours.tables, roots, schemaPages)
	if err == nil {
		err = declare(ctx, pool, found)
	}
	if err != nil {
		pool.Close()
		return source{}, err
	}
	if len(found) == 0 {
		return source{pool: pool}, nil
	}
	return source{pool: pool, layout: ours.layout, unfound: unsure}, nil
}

// definition is a row of the schema.
type definition struct {
	name string
	root int64 // the page at which its rows start
	sql  string
}

// table is a table as a new file has it.
type table struct {
	definition
	hasRowID bool
	types    [][]string // those that each of its stored values can have
}

// newFile is how a schema lies in a file that has just been made.
type newFile struct {
	layout layout
	tables []table
	roots  []int64 // of its indexes too
}

// describeNewFile makes a file at path for as long as it takes to describe it.
func describeNewFile(ctx context.Context, path string, schema Schema) (described newFile, err error) {
	removeDatabase(path)
	defer removeDatabase(path)
	db, err := Open(ctx, path, schema)
	if err != nil {
		return described, err
	}
	defer db.Close()
	scan := func(row Row) (t table, err error) {
		var types string
		err = row.Scan(&t.name, &t.root, &t.sql, &t.hasRowID, &types)
		for column := range strings.SplitSeq(types, ",") {
			t.types = append(t.types, strings.Fields(column))
		}
		return t, err
	}
	// A row id is stored as null. Without one, a row's key is stored first. A virtual column is not stored.
	described.tables, err = All(ctx, db, scan, `SELECT s.name, s.rootpage, s.sql, NOT l.wr, (
			SELECT group_concat(
				iif(c.type IN ('INTEGER', 'TEXT', 'BLOB'), lower(c.type), 'integer real text blob') || iif(c."notnull" AND NOT c.pk, '', ' null'),
				',' ORDER BY iif(l.wr AND c.pk, c.pk - 1000, c.cid))
			FROM pragma_table_xinfo(s.name) c WHERE c.hidden != 2)
		FROM sqlite_schema s JOIN pragma_table_list l ON l.name = s.name WHERE s.type = 'table' AND s.rootpage > 0`)
	if err != nil {
		return described, err
	}
	described.roots, err = All(ctx, db, One[int64], `SELECT rootpage FROM sqlite_schema WHERE rootpage > 0`)
	if err != nil {
		return described, err
	}
	described.layout, err = readLayout(ctx, db.pool)
	return described, err
}

// findTables returns where the tables start. A table that is in neither result has no rows.
func findTables(ctx context.Context, pool *sql.DB, tables []table, roots, schemaPages []int64) (found []definition, unsure []string, err error) {
	left, err := readDefinitions(ctx, pool, schemaPages)
	if err != nil {
		return nil, nil, err
	}
	var missing []table
	for _, t := range tables {
		i := slices.IndexFunc(left, func(d definition) bool { return d.name == t.name })
		if i < 0 {
			missing = append(missing, t)
		} else {
			found = append(found, left[i])
		}
	}
	var unnamed []sample
	for _, root := range roots {
		if slices.ContainsFunc(left, func(d definition) bool { return d.root == root }) {
			continue
		}
		s, err := takeSample(ctx, pool, root)
		if err != nil {
			return nil, nil, err
		}
		unnamed = append(unnamed, s)
	}
	matched, unsure := matchTables(missing, unnamed)
	return append(found, matched...), unsure, nil
}

// declare replaces the whole schema. SQLite then reads any page as the table that it is said to be.
func declare(ctx context.Context, pool *sql.DB, tables []definition) error {
	if _, err := pool.ExecContext(ctx, `DELETE FROM sqlite_schema`); err != nil {
		return err
	}
	for _, t := range tables {
		if _, err := pool.ExecContext(ctx, `INSERT INTO sqlite_schema VALUES ('table', ?1, ?1, ?2, ?3)`, t.name, t.root, t.sql); err != nil {
			return err
		}
	}
	_, err := pool.ExecContext(ctx, `PRAGMA writable_schema = reset; PRAGMA writable_schema = on`)
	return err
}

// readDefinitions returns the rows that can be read in some pages of a schema.
func readDefinitions(ctx context.Context, pool *sql.DB, pages []int64) ([]definition, error) {
	var definitions []definition
	for _, page := range pages {
		part := definition{name: "part", root: page, sql: `CREATE TABLE part (type, name, tbl_name, rootpage, sql)`}
		if err := declare(ctx, pool, []definition{part}); err != nil {
			return nil, err
		}
		rows, err := pool.QueryContext(ctx, `SELECT name, rootpage, coalesce(sql, '') FROM part
			WHERE typeof(name) = 'text' AND typeof(rootpage) = 'integer'
			AND (type = 'index' OR sql GLOB 'CREATE TABLE *' AND NOT instr(CAST(sql AS BLOB), x'00'))`)
		if IsDamage(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		for rows.Next() {
			var d definition
			if rows.Scan(&d.name, &d.root, &d.sql) == nil {
				definitions = append(definitions, d)
			}
		}
		if err := unlessDamage(rows.Err()); err != nil {
			return nil, err
		}
	}
	return definitions, nil
}
