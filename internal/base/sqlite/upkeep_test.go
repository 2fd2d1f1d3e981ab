package sqlite

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func openTexts(t *testing.T) *DB {
	db := testbed.Must(Open(t.Context(), filepath.Join(t.TempDir(), "db"), Schema{Create: `
		CREATE TABLE plain (n INTEGER, text TEXT, loud TEXT GENERATED ALWAYS AS (upper(substr(text, 1, 3))) STORED);
		CREATE INDEX plain_text ON plain (text);
		CREATE TABLE keyed (n INTEGER, name TEXT, text TEXT, PRIMARY KEY (name, n)) WITHOUT ROWID`}))
	t.Cleanup(func() { db.Close() })
	return db
}

// onDisk reads the file and its log. A test has no other process that would miss the locks which that drops.
func onDisk(db *DB) []byte {
	log, _ := os.ReadFile(db.path + "-wal")
	return append(testbed.Must(os.ReadFile(db.path)), log...)
}

func TestScrubLeavesNoTraceAndHarmsNoRow(t *testing.T) {
	t.Parallel()
	ctx, db, random := t.Context(), openTexts(t), rand.New(rand.NewPCG(1, 2))
	// Rows of many sizes, in no order, make SQLite rearrange pages and leave copies behind.
	testbed.Check(db.Write(ctx, func(tx *Tx) error {
		for n := range 1500 {
			word := map[bool]string{true: "SECRET", false: "public"}[n%3 == 0]
			text := fmt.Sprint(random.Int()) + strings.Repeat(word, 1+random.IntN(1<<random.IntN(11)))
			testbed.Must(tx.Exec(ctx, `INSERT INTO plain VALUES (?, ?)`, n, text))
			testbed.Must(tx.Exec(ctx, `INSERT INTO keyed VALUES (?, ?, ?)`, n, text[:8], text))
		}
		return nil
	}))
	testbed.Must(db.Exec(ctx, `DELETE FROM plain WHERE n % 3 = 0`))
	testbed.Must(db.Exec(ctx, `DELETE FROM keyed WHERE n % 3 = 0`))
	const rows = `SELECT (SELECT group_concat(text) FROM plain) || (SELECT group_concat(text) FROM keyed)`
	before := testbed.Must(One[string](db.QueryRow(ctx, rows)))

	testbed.Check(db.Shrink(ctx))
	if !bytes.Contains(onDisk(db), []byte("SECRET")) {
		t.Fatal("SQLite left no copy behind, so this shows nothing")
	}
	testbed.Check(db.Scrub(ctx))
	if n := bytes.Count(onDisk(db), []byte("SECRET")); n > 0 {
		t.Errorf("%d copies are left", n)
	}
	if testbed.Must(One[string](db.QueryRow(ctx, rows))) != before {
		t.Error("the other rows changed")
	}
	wantValue(t, db, `PRAGMA integrity_check`, "ok")
}

func TestShrinkDoesNotWaitForAReader(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), openTexts(t)
	testbed.Must(db.Exec(ctx, `INSERT INTO plain VALUES (1, 'a')`))
	testbed.Check(db.Read(ctx, func(*Tx) error {
		testbed.Must(db.Exec(ctx, `DELETE FROM plain`))
		if emptied, err := db.emptyLog(ctx); emptied || err != nil {
			t.Errorf("beside a reader: %v, %v", emptied, err)
		}
		return nil
	}))
	if !testbed.Must(db.emptyLog(ctx)) {
		t.Error("the log was not emptied once the reader had gone")
	}
	wantValue(t, db, `SELECT timeout || ' ' || fullfsync FROM pragma_busy_timeout, pragma_fullfsync`, "30000 1")
}

func TestCellsAreFoundAndReplacedInAnyTable(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), openTexts(t)
	testbed.Must(db.Exec(ctx, `INSERT INTO plain VALUES (1, 'a KEY here'), (2, 'none')`))
	testbed.Must(db.Exec(ctx, `INSERT INTO keyed VALUES (1, 'a', 'KEY'), (2, 'a', 'KEY, then changed')`))
	cells := testbed.Must(db.CellsWith(ctx, "KEY"))
	testbed.Must(db.Exec(ctx, `UPDATE keyed SET text = 'changed' WHERE n = 2`))
	testbed.Check(ForEach(ctx, db, cells, func(tx *Tx, c Cell) error {
		_, err := tx.Replace(ctx, c, strings.ReplaceAll(c.Value, "KEY", "***"))
		return err
	}))
	wantValue(t, db, `SELECT group_concat(text, '|') FROM (SELECT text FROM plain UNION ALL SELECT text FROM keyed)`, "a *** here|none|***|changed")
}

func TestAWriterOutwaitsARewrite(t *testing.T) {
	t.Parallel()
	ctx, db := t.Context(), openTexts(t)
	impatient := testbed.Must(Open(ctx, db.path, Schema{}))
	defer impatient.Close()
	testbed.Must(impatient.pool.ExecContext(ctx, "PRAGMA busy_timeout = 10"))
	const insert = `INSERT INTO plain VALUES (1, 'a')`

	written := make(chan error)
	testbed.Check(db.Write(ctx, func(*Tx) error {
		if _, err := impatient.Exec(ctx, insert); err == nil {
			t.Error("it did not give up beside an ordinary writer")
		}
		// From here on this transaction stands for a Rewrite.
		lock := testbed.Must(disk.TryLock(db.path + rewriteLock))
		t.Cleanup(lock.Remove)
		go func() {
			_, err := impatient.Exec(ctx, insert)
			written <- err
		}()
		time.Sleep(200 * time.Millisecond)
		return nil
	}))
	if err := <-written; err != nil {
		t.Errorf("beside a rewrite: %v", err)
	}
}
