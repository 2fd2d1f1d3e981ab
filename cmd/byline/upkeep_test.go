package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// openPager starts a listing whose reader stops after one byte, as a pager does.
func openPager(b *testbed.Bed, args ...string) (rest io.Reader) {
	cmd := b.Command(testbed.Program("byline"), args...)
	stdout := testbed.Must(cmd.StdoutPipe())
	testbed.Check(cmd.Start())
	b.T.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	testbed.Must(stdout.Read(make([]byte, 1)))
	return stdout
}

// Redacting needs the write-ahead log to itself, and fails if any reader is in it.
func TestAnOpenPagerHoldsNoTransaction(t *testing.T) {
	b := parallelBed(t)
	old := begin(b, "old")
	const answers = 8 // together, far more than a pipe holds
	for i := range answers {
		testbed.Must(old.Stop(fmt.Sprint(i, strings.Repeat(" long answer", 2_500))))
	}
	finish(b, old)
	rest := openPager(b, "search", "--json", "--session", "old", "long")

	b.Post(begin(b, "new"), "while the pager is open")
	testbed.Check(b.MCP().Close())
	b.Run("prune", "--before", "0m", "--yes")
	redact(b, "not in the home")
	db := journalDB(b)
	defer db.Close()
	var busy, logged, moved int
	testbed.Check(db.QueryRow(`PRAGMA wal_checkpoint(truncate)`).Scan(&busy, &logged, &moved))
	wantEqual(t, "a reader in the write-ahead log", busy, 0)
	wantEqual(t, "the log's size", testbed.Must(os.Stat(b.Home.Journal()+"-wal")).Size(), 0)

	wantEqual(t, "the lines that the pager gets", strings.Count(string(testbed.Must(io.ReadAll(rest))), "\n"), answers)
}
