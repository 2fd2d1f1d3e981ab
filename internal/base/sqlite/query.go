package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"iter"

	engine "modernc.org/sqlite"
)

// Querier is a DB or a Tx. Statements are prepared once per query text, so
// values go in arguments and never in the text.
type Querier interface {
	statement(ctx context.Context, query string) (*sql.Stmt, error)
	QueryRow(ctx context.Context, query string, args ...any) Row
}

// Row is one row of a result.
type Row interface{ Scan(dest ...any) error }

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

// Tx is an open transaction.
type Tx struct {
	db *DB
	tx *sql.Tx
	// ownStatements is set in a migration, whose statements name tables that
	// the pool's other connections cannot see yet.
	ownStatements map[string]*sql.Stmt
}

func (db *DB) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := db.stmts.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := db.pool.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	first, alreadyPrepared := db.stmts.LoadOrStore(query, stmt)
	if alreadyPrepared {
		stmt.Close()
	}
	return first.(*sql.Stmt), nil
}

func (tx *Tx) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if tx.ownStatements != nil {
		return tx.ownStatement(ctx, query)
	}
	stmt, err := tx.db.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return tx.tx.StmtContext(ctx, stmt), nil
}

func (tx *Tx) ownStatement(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := tx.ownStatements[query]; ok {
		return stmt, nil
	}
	stmt, err := tx.tx.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	tx.ownStatements[query] = stmt
	return stmt, nil
}

// QueryRow runs a query; Scan gives sql.ErrNoRows if it selects nothing.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Row {
	return queryRow(ctx, db, query, args)
}

// QueryRow is DB.QueryRow inside the transaction.
func (tx *Tx) QueryRow(ctx context.Context, query string, args ...any) Row {
	return queryRow(ctx, tx, query, args)
}

func queryRow(ctx context.Context, q Querier, query string, args []any) Row {
	stmt, err := q.statement(ctx, query)
	if err != nil {
		return failedRow{err}
	}
	return stmt.QueryRowContext(ctx, args...)
}

// Exec runs one statement and returns the number of rows that it changed.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	stmt, err := tx.statement(ctx, query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Exec runs one statement as a Write of its own.
func (db *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		changed, err = tx.Exec(ctx, query, args...)
		return err
	})
	return changed, err
}

// Each yields a query's rows as scan decodes them, and stops after an error.
// Do not run the same query text inside the loop of one transaction.
func Each[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		stmt, err := q.statement(ctx, query)
		if err != nil {
			yield(zero, err)
			return
		}
		rows, err := stmt.QueryContext(ctx, args...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			v, err := scan(rows)
			if !yield(v, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// All is Each, collected.
func All[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	for v, err := range Each(ctx, q, scan, query, args...) {
		if err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, nil
}

// Map is All for rows that each give a key and its value.
func Map[K comparable, V any](ctx context.Context, q Querier, scan func(Row) (K, V, error), query string, args ...any) (map[K]V, error) {
	all := map[K]V{}
	for row, err := range Each(ctx, q, func(row Row) (Row, error) { return row, nil }, query, args...) {
		if err != nil {
			return nil, err
		}
		key, value, err := scan(row)
		if err != nil {
			return nil, err
		}
		all[key] = value
	}
	return all, nil
}

// Two is Map's scan function for a row of two columns.
func Two[K, V any](row Row) (key K, value V, err error) {
	err = row.Scan(&key, &value)
	return key, value, err
}

// One is the scan function for a row of one column.
func One[T any](row Row) (v T, err error) {
	err = row.Scan(&v)
	return v, err
}

// DefineTest gives queries a function of two texts. Call it before any database is opened.
func DefineTest(name string, test func(a, b string) bool) {
	engine.MustRegisterDeterministicScalarFunction(name, 2, func(_ *engine.FunctionContext, args []driver.Value) (driver.Value, error) {
		a, _ := args[0].(string)
		b, _ := args[1].(string)
		return test(a, b), nil
	})
}
