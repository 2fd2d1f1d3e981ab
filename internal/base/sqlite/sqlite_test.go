package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

var (
	first  = Schema{Create: "CREATE TABLE t (a)"}
	second = Schema{Create: "CREATE TABLE t (a, b DEFAULT 2)", Upgrades: []Step{SQL("ALTER TABLE t ADD b DEFAULT 2")}}
)

func TestMigrationsRunOnceAndANewerFileIsRefused(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "odd ?#%.db")
	old := testbed.Must(Open(ctx, path, first))
	defer old.Close()
	testbed.Must(old.Exec(ctx, "INSERT INTO t VALUES (1)"))
	upgraded := testbed.Must(Open(ctx, path, second))
	defer upgraded.Close()
	_, writeErr := old.Exec(ctx, "DELETE FROM t")
	_, openErr := Open(ctx, path, first)
	if sum, _ := One[int](upgraded.QueryRow(ctx, "SELECT a + b FROM t")); sum != 3 || !errors.Is(writeErr, disk.ErrNewer) || !errors.Is(openErr, disk.ErrNewer) {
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

func TestOpeningACurrentFileWaitsForNobody(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "db")
	db := testbed.Must(Open(ctx, path, first))
	defer db.Close()
	migrator := testbed.Must(disk.TryLock(path + ".lock"))
	defer migrator.Unlock()
	if err := db.Write(ctx, func(*Tx) error {
		other, err := Open(ctx, path, first)
		if err == nil {
			other.Close()
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestManyOpenANewFileAtOnce(t *testing.T) {
	const openers = 12
	for round := range 10 {
		ctx, path := t.Context(), filepath.Join(t.TempDir(), "db")
		var wg sync.WaitGroup
		for n := range openers {
			wg.Go(func() {
				time.Sleep(time.Duration(n*round) * 100 * time.Microsecond) // so as to meet each step of the creation
				db, err := Open(ctx, path, second)
				if err == nil {
					defer db.Close()
					_, err = db.Exec(ctx, "INSERT INTO t (a) VALUES (1)")
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		db := testbed.Must(Open(ctx, path, second))
		got := testbed.Must(One[string](db.QueryRow(ctx, "SELECT (SELECT count(*) FROM t) || journal_mode || auto_vacuum FROM pragma_journal_mode, pragma_auto_vacuum")))
		if db.Close(); got != fmt.Sprint(openers, "wal2") {
			t.Fatalf("rows, journal mode and vacuum mode: %s", got)
		}
	}
}
