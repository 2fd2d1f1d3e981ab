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

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the driver, in pure Go

	"github.com/byline-dev/byline/internal/base/format"
)

// patience is how long a process waits for another to finish writing.
const patience = 30 * time.Second

// DB is a database in WAL mode whose commits are on disk when they return.
type DB struct {
	pool    *sql.DB
	path    string
	file    os.FileInfo
	version int
	writer  sync.Mutex // queues this process's writers, sparing them SQLite's sleeping retries
	stmts   sync.Map   // query text to *sql.Stmt
}

// Open opens or creates the file at path, in a folder that must exist. The
// format version is the number of migrations; those not yet applied are run.
func Open(ctx context.Context, path string, migrations ...string) (*DB, error) {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: fmt.Sprintf(
		"mode=rw&_txlock=immediate&_pragma=busy_timeout(%d)&_pragma=synchronous(full)&_pragma=foreign_keys(on)&_pragma=secure_delete(fast)&_pragma=journal_size_limit(8388608)",
		patience.Milliseconds())}
	pool, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxIdleConns(8)
	db := &DB{pool: pool, path: path, version: len(migrations)}
	if err := db.migrate(ctx, migrations); err != nil {
		pool.Close()
		if !errors.Is(err, format.ErrNewer) {
			err = fmt.Errorf("cannot open %s: %w", path, err)
		}
		return nil, err
	}
	return db, nil
}

func (db *DB) migrate(ctx context.Context, migrations []string) error {
	// Nearly every open ends here, so that a stalled process holds up no other.
	var err error
	if db.file, err = os.Stat(db.path); err == nil && db.file.Size() > 0 {
		if found, err := db.storedVersion(ctx); err != nil || found == db.version {
			return err
		}
	}
	// Switching to WAL ignores the busy timeout, so migrations take turns.
	turn := flock.New(db.path + ".lock")
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, err := turn.TryLockContext(waiting, 2*time.Millisecond); err != nil {
		return err
	}
	defer turn.Close()
	// SQLite would create a world-readable file. An existing one is not opened
	// here, because closing it would drop this process's locks on it.
	if f, err := os.OpenFile(db.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		f.Close()
	}
	if db.file, err = os.Stat(db.path); err != nil {
		return err
	}
	found, err := db.storedVersion(ctx)
	if err != nil || found == db.version {
		return err
	}
	if _, err := db.pool.ExecContext(ctx, "PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal"); err != nil {
		return err
	}
	return db.Write(ctx, func(tx *Tx) error {
		_, err := tx.tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA user_version = %d", strings.Join(migrations[found:], ";"), db.version))
		return err
	})
}

func (db *DB) storedVersion(ctx context.Context) (int, error) {
	return db.checkVersion(db.pool.QueryRowContext(ctx, "PRAGMA user_version"))
}

func (db *DB) checkVersion(row Row) (found int, err error) {
	if err := row.Scan(&found); err != nil {
		return 0, err
	}
	// SQLite would go on writing to a file that no longer has a name.
	if now, err := os.Stat(db.path); err != nil || !os.SameFile(db.file, now) {
		return 0, fmt.Errorf("%s was removed or replaced while in use: restart Claude Code or this command", db.path)
	}
	return found, format.Check(db.path, found, db.version)
}

// Current fails if a newer byline has upgraded the file since it was opened.
func (db *DB) Current(ctx context.Context) error {
	_, err := db.storedVersion(ctx)
	return err
}

// Close closes the database.
func (db *DB) Close() error { return db.pool.Close() }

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
	defer func() {
		if _, err := conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous = full"); err != nil {
			_ = conn.Raw(func(any) error { return driver.ErrBadConn }) // no Write may reuse it
		}
	}()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = normal"); err != nil {
		return err
	}
	return db.transact(ctx, conn, nil, fn)
}

// Read runs fn on one consistent snapshot. It blocks no writer.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.transact(ctx, db.pool, &sql.TxOptions{ReadOnly: true}, fn)
}

type beginner interface {
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
}

func (db *DB) transact(ctx context.Context, on beginner, opts *sql.TxOptions, fn func(*Tx) error) error {
	inner, err := on.BeginTx(ctx, opts)
	if err != nil {
		return err
	}
	defer inner.Rollback() //nolint:errcheck // a no-op after Commit
	tx := &Tx{db, inner}
	if _, err := db.checkVersion(tx.QueryRow(ctx, "PRAGMA user_version")); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return err
	}
	return inner.Commit()
}

// Shrink gives the space of deleted rows back to the file system.
func (db *DB) Shrink(ctx context.Context) error {
	_, err := db.pool.ExecContext(ctx, "PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(truncate)")
	return err
}
