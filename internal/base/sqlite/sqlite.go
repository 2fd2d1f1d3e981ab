// Package sqlite opens the versioned, durable SQLite files that many byline
// processes use at once.
package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	_ "modernc.org/sqlite" // the driver, in pure Go
	codes "modernc.org/sqlite/lib"

	"github.com/byline-dev/byline/internal/base/disk"
)

// busyTimeout is how long a process waits for another to finish writing.
const busyTimeout = 30 * time.Second

// waitWhenBusy is that timeout as a setting of a connection.
var waitWhenBusy = fmt.Sprintf("busy_timeout(%d)", busyTimeout.Milliseconds())

// DB is a database in WAL mode whose commits are on disk when they return.
type DB struct {
	pool    *sql.DB
	path    string
	file    os.FileInfo // as it was opened for writing, if it was
	memory  *sql.Conn   // keeps a copy in memory alive, if this is one
	version int
	writer  sync.Mutex // queues this process's writers, sparing them SQLite's sleeping retries
	stmts   sync.Map   // query text to *sql.Stmt
}

// Open opens or creates the file at path, in a folder that must exist. A file
// of an older version is backed up and then upgraded; a newer one is refused.
func Open(ctx context.Context, path string, schema Schema) (*DB, error) {
	pool, err := sql.Open("sqlite", dataSource(path))
	if err != nil {
		return nil, err
	}
	pool.SetMaxIdleConns(8)
	db := &DB{pool: pool, path: path, version: schema.version()}
	if err := db.ensureSchema(ctx, schema); err != nil {
		pool.Close()
		return nil, openError(path, err)
	}
	return db, nil
}

func openError(path string, err error) error {
	if errors.Is(err, disk.ErrNewer) {
		return err // it names the file
	}
	return fmt.Errorf("cannot open %s: %w", path, explainFull(path, err))
}

// dataSource returns the file's name for the driver, with each connection's settings.
func dataSource(path string) string {
	settings := url.Values{
		"mode":    {"rw"},
		"_txlock": {"immediate"},
		"_pragma": {
			waitWhenBusy,
			"synchronous(full)",
			"fullfsync(on)", // on macOS, a plain fsync leaves the data in the drive's cache
			"foreign_keys(on)",
			"secure_delete(fast)",
			"journal_size_limit(8388608)",
		},
	}
	return fileURI(path, settings)
}

func fileURI(path string, settings url.Values) string {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: settings.Encode()}
	return uri.String()
}

func (db *DB) storedVersion(ctx context.Context) (int, error) {
	return db.checkVersion(db.pool.QueryRowContext(ctx, "PRAGMA user_version"))
}

func (db *DB) checkVersion(row Row) (found int, err error) {
	if err := row.Scan(&found); err != nil {
		return 0, err
	}
	// SQLite would go on writing to a file that no longer has a name.
	if db.file != nil && db.replaced() {
		return 0, fmt.Errorf("%s was removed or replaced while in use: restart the session or this command", db.path)
	}
	if found < 0 {
		return 0, fmt.Errorf("its format version is %d, which no byline writes", found)
	}
	return found, disk.CheckFormat(db.path, found, db.version)
}

func (db *DB) replaced() bool {
	now, err := os.Stat(db.path)
	return err != nil || !os.SameFile(db.file, now)
}

// Current fails if a newer byline has upgraded the file since it was opened.
func (db *DB) Current(ctx context.Context) error {
	_, err := db.storedVersion(ctx)
	return err
}

// Close closes the database.
func (db *DB) Close() error {
	if db.memory != nil {
		db.memory.Close()
	}
	return db.pool.Close()
}

// Write runs fn in a transaction that excludes every other writer, and commits
// if fn returns nil. It refuses a file that a newer byline has upgraded.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	db.writer.Lock()
	defer db.writer.Unlock()
	return db.transact(ctx, db.pool, nil, fn)
}

// WriteSoon is Write for a change that would be made again if it were lost. It
// does not wait for the disk, so a power cut before the next Write may undo it.
func (db *DB) WriteSoon(ctx context.Context, fn func(*Tx) error) error {
	db.writer.Lock()
	defer db.writer.Unlock()
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer restore(ctx, conn, "PRAGMA synchronous = full")
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = normal"); err != nil {
		return err
	}
	return db.transact(ctx, conn, nil, fn)
}

// restore puts back a connection's usual setting. If it cannot, it keeps the
// connection from being used again.
func restore(ctx context.Context, conn *sql.Conn, pragma string) {
	if _, err := conn.ExecContext(context.WithoutCancel(ctx), pragma); err != nil {
		_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	}
}

// Read runs fn on one consistent snapshot. It blocks no writer.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.transact(ctx, db.pool, &sql.TxOptions{ReadOnly: true}, fn)
}

// beginner is the pool or one of its connections.
type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

// begin waits for a Rewrite for longer than for any other writer.
func (db *DB) begin(ctx context.Context, on beginner, opts *sql.TxOptions) (*sql.Tx, error) {
	began := time.Now()
	for {
		tx, err := on.BeginTx(ctx, opts)
		if primaryCode(err) != codes.SQLITE_BUSY {
			return tx, err
		}
		if !db.isBeingRewritten() || time.Since(began) > rewritePatience {
			return nil, err
		}
	}
}

func (db *DB) transact(ctx context.Context, on beginner, opts *sql.TxOptions, fn func(*Tx) error) (err error) {
	defer func() { err = explainFull(db.path, err) }()
	inner, err := db.begin(ctx, on, opts)
	if err != nil {
		return err
	}
	defer inner.Rollback() //nolint:errcheck // a no-op after Commit
	tx := &Tx{db: db, tx: inner}
	if _, err := db.checkVersion(tx.QueryRow(ctx, "PRAGMA user_version")); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}
	return inner.Commit()
}
