// Package journal is byline's own record, in one SQLite file: agents, their
// accounts, their notes and answers, and the webhook outbox. It outlives the
// accounts, and it talks to no server.
package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/byline-dev/byline/internal/base/secret"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/state"
)

// ErrNotFound means that no row matches.
var ErrNotFound = errors.New("not found")

// Journal is safe for use by many goroutines and processes at once.
type Journal struct {
	db      *sqlite.DB
	scanner atomic.Pointer[secret.Scanner]
}

// Open opens or creates the journal at path, and upgrades an older one.
func Open(ctx context.Context, path string) (*Journal, error) {
	db, err := sqlite.Open(ctx, path, Schema())
	if err != nil {
		return nil, err
	}
	return &Journal{db: db}, nil
}

// OpenCopy is Open for a process that cannot write the home. It returns a copy in
// memory, which takes writes and loses them when it is closed.
func OpenCopy(ctx context.Context, path string) (*Journal, error) {
	db, err := sqlite.OpenCopy(ctx, path, Schema())
	if err != nil {
		return nil, err
	}
	return &Journal{db: db}, nil
}

// Close closes the journal.
func (j *Journal) Close() error { return j.db.Close() }

// Current fails if a newer byline has upgraded the journal since it was opened.
func (j *Journal) Current(ctx context.Context) error { return j.db.Current(ctx) }

// FirstNotice reports whether id is new, and remembers it.
func (j *Journal) FirstNotice(ctx context.Context, id string) (bool, error) {
	n, err := j.db.Exec(ctx, `INSERT OR IGNORE INTO notices VALUES (?)`, id)
	return n == 1, err
}

func notFound(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
}

// instant scans a column of microseconds.
type instant struct{ to *time.Time }

func (i instant) Scan(value any) error {
	if micros, _ := value.(int64); micros != 0 {
		*i.to = time.UnixMicro(micros).UTC()
	}
	return nil
}

// key scans a column that holds a state.Key or is empty.
type key struct{ to *state.Key }

func (k key) Scan(value any) error {
	if text, _ := value.(string); text != "" {
		if err := k.to.UnmarshalText([]byte(text)); err != nil {
			return fmt.Errorf("the journal holds a bad agent key: %w", err)
		}
	}
	return nil
}
