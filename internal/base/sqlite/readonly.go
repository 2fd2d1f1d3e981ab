package sqlite

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"runtime"
	"time"

	engine "modernc.org/sqlite"

	"github.com/byline-dev/byline/internal/base/process"
)

// This file reads a database in a folder that cannot be written, while processes
// that can write it come and go. See https://sqlite.org/wal.html#read_only_databases.

const (
	peekAttempts = 20
	peekPause    = 25 * time.Millisecond
)

// Peek calls read with the database at path, which it does not write, create or
// upgrade. It calls read again if a writer may have disturbed what that saw.
func Peek(ctx context.Context, path string, schema Schema, read func(*DB) error) error {
	for attempt := 1; ; attempt++ {
		before, err := filesOf(path)
		if err != nil {
			return err
		}
		err = peekOnce(ctx, path, schema, before, read)
		if after, _ := filesOf(path); !before.locks() && after != before {
			err = fmt.Errorf("cannot read %s, which keeps changing: try again", path)
		} else if primaryCode(err) == 0 {
			return err
		}
		// SQLite also fails if a writer is making or removing the log at that moment.
		if attempt == peekAttempts {
			return err
		}
		if err := process.Sleep(ctx, peekPause); err != nil {
			return err
		}
	}
}

func peekOnce(ctx context.Context, path string, schema Schema, found files, read func(*DB) error) error {
	pool, err := sql.Open("sqlite", fileURI(path, found.readOnlySettings()))
	if err != nil {
		return err
	}
	defer pool.Close()
	db := &DB{pool: pool, path: path, version: schema.version()}
	if err := db.Current(ctx); err != nil {
		return err
	}
	return read(db)
}

// files is how the files of a database stand.
type files struct {
	data, log fileState
	hasIndex  bool // the log's index, which holds SQLite's locks
}

// fileState changes when a file is written. It is zero for a missing file.
type fileState struct{ size, modified int64 }

func stateOf(path string) (fileState, error) {
	info, err := os.Stat(path)
	if err != nil {
		return fileState{}, err
	}
	return fileState{size: info.Size(), modified: info.ModTime().UnixNano()}, nil
}

func filesOf(path string) (found files, err error) {
	found.data, err = stateOf(path)
	found.log, _ = stateOf(path + "-wal")
	_, indexErr := os.Stat(path + "-shm")
	found.hasIndex = indexErr == nil
	return found, err
}

func (f files) hasLog() bool { return f.log != fileState{} }

// locks reports whether SQLite can keep a reader's view whole by itself.
func (f files) locks() bool { return f.hasLog() && f.hasIndex }

// readOnlySettings are those with which SQLite needs no file that is not there.
func (f files) readOnlySettings() url.Values {
	settings := url.Values{"mode": {"ro"}}
	switch {
	case f.locks():
		settings.Set("_pragma", waitWhenBusy)
	case f.hasLog():
		// A connection that takes itself for the only one keeps the log's index in memory.
		settings.Set("_pragma", "locking_mode(exclusive)")
		settings.Set("vfs", "unix-none")
		if runtime.GOOS == "windows" {
			settings.Set("vfs", "win32-none")
		}
	default:
		settings.Set("immutable", "1")
	}
	return settings
}

// OpenCopy is Open for a process that cannot write the file's folder. It returns a
// copy in memory, so whatever is written to that is lost when it is closed.
func OpenCopy(ctx context.Context, path string, schema Schema) (*DB, error) {
	// Connections share a database in memory through their cache. There a reader
	// would wait for any writer, unless it may see what is not yet committed.
	memory := "file:" + rand.Text() + "?mode=memory&cache=shared&_pragma=read_uncommitted(on)&_pragma=foreign_keys(on)"
	pool, err := sql.Open("sqlite", memory)
	if err != nil {
		return nil, err
	}
	db := &DB{pool: pool, path: path, version: schema.version()}
	if err := db.fillCopy(ctx, memory, schema); err != nil {
		db.Close()
		return nil, openError(path, err)
	}
	return db, nil
}

func (db *DB) fillCopy(ctx context.Context, memory string, schema Schema) (err error) {
	if db.memory, err = db.pool.Conn(ctx); err != nil {
		return err
	}
	err = Peek(ctx, db.path, schema, func(file *DB) error { return file.copyTo(ctx, memory) })
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	found, err := db.storedVersion(ctx)
	if err != nil || found == db.version {
		return err
	}
	return db.migrate(ctx, found, schema)
}

// copyTo copies every page to the database that a URI names.
func (db *DB) copyTo(ctx context.Context, uri string) error {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	type source interface {
		NewBackup(uri string) (*engine.Backup, error)
	}
	return conn.Raw(func(raw any) error {
		backup, err := raw.(source).NewBackup(uri)
		if err != nil {
			return err
		}
		const allPages = -1
		_, stepErr := backup.Step(allPages)
		return errors.Join(stepErr, backup.Finish())
	})
}
