package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"

	"github.com/byline-dev/byline/internal/base/disk"
)

// Schema says how to make a database, and how to bring an old one up to date.
type Schema struct {
	// Create is the SQL that makes the current version in an empty file.
	Create string
	// Upgrades[0] takes version 1 straight to the current version, Upgrades[1]
	// takes version 2, and so on. The current version is one more than their number.
	Upgrades []Step
}

func (s Schema) version() int { return len(s.Upgrades) + 1 }

// stepFrom returns the step from a version to the current one. An empty file is at version 0.
func (s Schema) stepFrom(version int) Step {
	if version == 0 {
		return SQL(s.Create)
	}
	return s.Upgrades[version-1]
}

// Step is a part of a migration. All of a migration's steps share one
// transaction. Foreign keys are off in it, so that dropping a table deletes no
// other table's rows, and they are checked once, before the commit.
type Step func(ctx context.Context, tx *Tx) error

// SQL returns a step that runs a script of one or more statements.
func SQL(script string) Step {
	return func(ctx context.Context, tx *Tx) error {
		_, err := tx.tx.ExecContext(ctx, script)
		return err
	}
}

// ensureSchema creates or upgrades the file, if it needs either.
func (db *DB) ensureSchema(ctx context.Context, schema Schema) error {
	// Nearly every open ends here, so that a stalled process holds up no other.
	if file, err := os.Stat(db.path); err == nil && file.Size() > 0 {
		db.file = file
		if found, err := db.storedVersion(ctx); err != nil || found == db.version {
			return err
		}
	}

	// Switching to WAL ignores the busy timeout, so one process migrates at a time.
	lock, err := disk.WaitLock(ctx, db.path+".lock", busyTimeout)
	if err != nil {
		return err
	}
	defer lock.Unlock()

	// SQLite would create a world-readable file. An existing one is not opened
	// here, because closing it would drop this process's locks on it.
	if f, err := os.OpenFile(db.path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		f.Close()
	}
	if db.file, err = os.Stat(db.path); err != nil {
		return err
	}
	if db.file.Size() == 0 {
		// These belong to a file that was deleted or emptied, which a process may still have open.
		os.Remove(db.path + "-wal")
		os.Remove(db.path + "-shm")
	}
	found, err := db.storedVersion(ctx)
	if err != nil || found == db.version {
		return err
	}
	if _, err := db.pool.ExecContext(ctx, "PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal"); err != nil {
		return err
	}
	if found == 0 {
		return db.migrate(ctx, found, schema)
	}
	if err := db.migrate(ctx, found, schema); err != nil {
		return fmt.Errorf("the upgrade from format %d to %d failed, and changed nothing: %w", found, db.version, err)
	}
	return nil
}

// migrate takes the file from a version to the current one in one transaction,
// so that a failure or a kill leaves it as it was.
func (db *DB) migrate(ctx context.Context, from int, schema Schema) error {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// SQLite ignores this setting inside a transaction.
	defer restore(ctx, conn, "PRAGMA foreign_keys = on")
	if _, err := conn.ExecContext(ctx, "PRAGMA foreign_keys = off"); err != nil {
		return err
	}
	return db.transact(ctx, conn, nil, func(tx *Tx) error {
		tx.ownStatements = map[string]*sql.Stmt{}
		// The transaction keeps other writers out, so the backup misses nothing.
		if from > 0 && db.memory == nil {
			if err := db.backUp(ctx, from); err != nil {
				return fmt.Errorf("cannot back it up: %w", err)
			}
		}
		if err := schema.stepFrom(from)(ctx, tx); err != nil {
			return err
		}
		if err := checkForeignKeys(ctx, tx); err != nil {
			return err
		}
		return SQL(fmt.Sprintf("PRAGMA user_version = %d", db.version))(ctx, tx)
	})
}

func checkForeignKeys(ctx context.Context, tx *Tx) error {
	var table, parent string
	err := tx.QueryRow(ctx, `SELECT "table", parent FROM pragma_foreign_key_check`).Scan(&table, &parent)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("a row of %s refers to a row of %s that does not exist", table, parent)
}
