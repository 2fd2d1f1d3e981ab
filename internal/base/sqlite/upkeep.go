package sqlite

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

const (
	// holdFor is how long upkeep goes on working in one transaction.
	holdFor = 20 * time.Millisecond
	// A writer that finds the file locked sleeps and tries again: for up to 25 ms
	// at first, and later for 100. A shorter pause between transactions could starve it.
	minPause = 30 * time.Millisecond
	maxPause = 110 * time.Millisecond
	// readerPatience is how long Scrub waits for readers to leave the write-ahead log.
	readerPatience = 10 * time.Second
	// rewritePatience is how long a writer waits for a Rewrite, which holds the lock of this ending.
	rewritePatience = 10 * time.Minute
	rewriteLock     = ".rewrite.lock"
)

// Gradually calls step until it reports that it is done. Each call must do a
// small part of a long job. A few calls share a transaction, and other writers
// get their turn between transactions.
func (db *DB) Gradually(ctx context.Context, step func(*Tx) (done bool, err error)) error {
	for {
		var done bool
		var began time.Time
		err := db.Write(ctx, func(tx *Tx) (err error) {
			began = time.Now()
			for !done && time.Since(began) < holdFor {
				if done, err = step(tx); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil || done {
			return err
		}
		held := time.Since(began)
		time.Sleep(min(max(held, minPause), maxPause))
	}
}

// ForEach does a write for each of many items, as Gradually does.
func ForEach[T any](ctx context.Context, db *DB, items []T, write func(*Tx, T) error) error {
	if len(items) == 0 {
		return nil
	}
	return db.Gradually(ctx, func(tx *Tx) (bool, error) {
		err := write(tx, items[0])
		items = items[1:]
		return len(items) == 0, err
	})
}

// Shrink gives the space of deleted rows back to the file system. It makes no
// writer wait for a reader, so the file may shrink only once the readers are gone.
func (db *DB) Shrink(ctx context.Context) error {
	if err := db.releaseFreePages(ctx); err != nil {
		return err
	}
	_, err := db.emptyLog(ctx)
	return err
}

func (db *DB) releaseFreePages(ctx context.Context) error {
	return db.Gradually(ctx, func(tx *Tx) (bool, error) {
		// The statement yields a row for each page that it releases.
		released, err := All(ctx, tx, func(Row) (bool, error) { return true, nil }, `PRAGMA incremental_vacuum(16)`)
		return len(released) == 0, err
	})
}

// emptyLog moves the write-ahead log into the file, and reports whether it could then empty it.
func (db *DB) emptyLog(ctx context.Context) (emptied bool, err error) {
	conn, err := db.pool.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	// A truncating checkpoint locks writers out while it copies pages and while it waits
	// for readers. So a passive one does the copying, and there is no waiting.
	defer restore(ctx, conn, fmt.Sprintf("PRAGMA busy_timeout = %d", busyTimeout.Milliseconds()))
	if _, err := conn.ExecContext(ctx, "PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(passive)"); err != nil {
		return false, explainFull(db.path, err)
	}
	var busy, logged, moved int
	err = conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(truncate)").Scan(&busy, &logged, &moved)
	return busy == 0, explainFull(db.path, err)
}

// Scrub leaves no trace of deleted or overwritten values in the file, its
// write-ahead log or its backups. Writers wait while it rewrites the file.
func (db *DB) Scrub(ctx context.Context) error {
	if err := db.RemoveBackups(); err != nil {
		return err
	}
	// Beside a reader that stays, each attempt would add a copy of the file to the log.
	if err := db.awaitEmptyLog(ctx); err != nil {
		return err
	}
	if err := db.Rewrite(ctx, "VACUUM"); err != nil {
		return err
	}
	return db.awaitEmptyLog(ctx)
}

// Rewrite runs a statement whose time grows with the file. Writers wait for it,
// even past their usual timeout.
func (db *DB) Rewrite(ctx context.Context, statement string) error {
	if err := db.Current(ctx); err != nil {
		return err
	}
	time.Sleep(maxPause) // the writers that an earlier step has kept waiting go first
	lock, err := disk.WaitLock(ctx, db.path+rewriteLock, rewritePatience)
	if err != nil {
		return err
	}
	defer lock.Remove()
	_, err = db.pool.ExecContext(ctx, statement)
	return explainFull(db.path, err)
}

func (db *DB) isBeingRewritten() bool {
	lock, err := disk.TryLock(db.path + rewriteLock)
	if err == nil {
		lock.Remove()
	}
	return errors.Is(err, disk.ErrBusy)
}

func (db *DB) awaitEmptyLog(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < readerPatience; time.Sleep(minPause) {
		if emptied, err := db.emptyLog(ctx); emptied || err != nil {
			return err
		}
	}
	return errors.New("another program is reading " + db.path + ", which keeps old text in its write-ahead log: close that program")
}
