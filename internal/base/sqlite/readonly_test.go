package sqlite

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestACopyHasAllThatWasCommittedAndWritesNothing(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	source := testbed.Must(Open(ctx, filepath.Join(t.TempDir(), "db"), first))
	defer source.Close()
	testbed.Must(source.Exec(ctx, `INSERT INTO t VALUES ('file')`))
	testbed.Must(source.emptyLog(ctx))
	testbed.Must(source.Exec(ctx, `INSERT INTO t VALUES ('log')`))

	for _, c := range []struct {
		endings []string
		want    string
	}{
		{[]string{"", "-wal", "-shm"}, "file2,log2"},
		{[]string{"", "-wal"}, "file2,log2"},
		{[]string{""}, "file2"},
		{nil, ""},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "db")
		for _, ending := range c.endings {
			testbed.Check(os.WriteFile(path+ending, testbed.Must(os.ReadFile(source.path+ending)), 0o600))
		}
		before, _ := os.ReadFile(path)
		db := testbed.Must(OpenCopy(ctx, path, second)) // which also upgrades it
		wantValue(t, db, `SELECT coalesce(group_concat(a || b), '') FROM t`, c.want)
		testbed.Must(db.Exec(ctx, `DELETE FROM t`))
		testbed.Check(db.Close())
		after, _ := os.ReadFile(path)
		if left := testbed.Must(os.ReadDir(folder)); len(left) != len(c.endings) || !bytes.Equal(before, after) {
			t.Errorf("with %q, the folder changed, and has %v", c.endings, left)
		}
	}
}

func TestACopyOfANewerFileIsRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "db")
	testbed.Check(testbed.Must(Open(t.Context(), path, second)).Close())
	if _, err := OpenCopy(t.Context(), path, first); !errors.Is(err, disk.ErrNewer) {
		t.Errorf("got %v", err)
	}
}

// With no log there are no locks, so only the file's state shows that a writer came by.
func TestPeekReadsAgainAfterAWriter(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "db")
	testbed.Check(testbed.Must(Open(ctx, path, first)).Close())
	var counts []int
	testbed.Check(Peek(ctx, path, first, func(db *DB) error {
		counts = append(counts, testbed.Must(One[int](db.QueryRow(ctx, `SELECT count(*) FROM t`))))
		if len(counts) == 1 {
			writer := testbed.Must(Open(ctx, path, first))
			testbed.Must(writer.Exec(ctx, `INSERT INTO t VALUES (zeroblob(10000))`))
			return writer.Close()
		}
		return nil
	}))
	if len(counts) != 2 || counts[1] != 1 {
		t.Errorf("it counted %v rows, want 0 and then 1", counts)
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	t.Parallel()
	ctx, folder := t.Context(), t.TempDir()
	db := testbed.Must(Open(ctx, filepath.Join(folder, "db"), first))
	defer db.Close()
	err := db.Write(ctx, func(tx *Tx) error {
		return SQL(`PRAGMA max_page_count = 5; INSERT INTO t VALUES (zeroblob(100000))`)(ctx, tx)
	})
	if want := "the disk is full: free some space on the disk that holds " + folder; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}
