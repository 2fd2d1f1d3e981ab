package sqlite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/format"
	"github.com/byline-dev/byline/internal/testbed"
)

const first, second = "CREATE TABLE t (a)", "ALTER TABLE t ADD b DEFAULT 2"

func TestMigrationsRunOnceAndANewerFileIsRefused(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "odd ?#%.db")
	old := testbed.Must(Open(ctx, path, first))
	defer old.Close()
	testbed.Must(old.Exec(ctx, "INSERT INTO t VALUES (1)"))
	upgraded := testbed.Must(Open(ctx, path, first, second))
	defer upgraded.Close()
	_, writeErr := old.Exec(ctx, "DELETE FROM t")
	_, openErr := Open(ctx, path, first)
	if sum, _ := One[int](upgraded.QueryRow(ctx, "SELECT a + b FROM t")); sum != 3 || !errors.Is(writeErr, format.ErrNewer) || !errors.Is(openErr, format.ErrNewer) {
		t.Fatalf("got %d, %v and %v", sum, writeErr, openErr)
	}
}

func TestWritesWaitForTheDiskAfterWriteSoon(t *testing.T) {
	db := testbed.Must(Open(t.Context(), filepath.Join(t.TempDir(), "db"), first))
	defer db.Close()
	ctx, cancel := context.WithCancel(t.Context())
	testbed.Check(db.WriteSoon(ctx, func(*Tx) error { return nil }))
	_ = db.WriteSoon(ctx, func(*Tx) error { cancel(); return nil })
	for range db.pool.Stats().OpenConnections {
		conn := testbed.Must(db.pool.Conn(t.Context()))
		defer conn.Close()
		const full = 2
		if level := testbed.Must(One[int](conn.QueryRowContext(t.Context(), "PRAGMA synchronous"))); level != full {
			t.Fatalf("a connection has synchronous = %d", level)
		}
	}
}

func TestRemovedFileTakesNoWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	db := testbed.Must(Open(t.Context(), path, first))
	defer db.Close()
	testbed.Check(os.Remove(path))
	if _, err := db.Exec(t.Context(), "INSERT INTO t VALUES (1)"); err == nil || !strings.Contains(err.Error(), "removed or replaced") {
		t.Fatalf("got %v", err)
	}
}
