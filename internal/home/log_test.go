package home_test

import (
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
)

func TestOneReadableLine(t *testing.T) {
	var stderr strings.Builder
	dir := home.Dir(t.TempDir())
	log := home.NewLogger(dir, "hook", &stderr)
	log.Warn().Str("turn", "t1").Err(errors.New("two\nlines\x1b[2J")).Msg("failed")
	const want = `failed: two\nlines\x1b[2J turn=t1`
	if entries := home.LogSince(dir, time.Time{}); stderr.String() != "byline hook: "+want+"\n" || len(entries) != 1 || entries[0].Message != want {
		t.Fatalf("got %q and %+v", stderr.String(), entries)
	}
}

func TestLogIsCapped(t *testing.T) {
	dir := home.Dir(t.TempDir())
	log := home.NewLogger(dir, "hook", io.Discard)
	for range 4 * home.MaxLog / home.MaxLogValue {
		log.Error().Msg(strings.Repeat("x ", home.MaxLogValue))
	}
	var size int64
	for _, entry := range testbed.Must(os.ReadDir(string(dir))) {
		size += testbed.Must(entry.Info()).Size()
	}
	if size < home.MaxLog || size > 2*(home.MaxLog+2*home.MaxLogValue) {
		t.Fatalf("the logs hold %d bytes", size)
	}
}
