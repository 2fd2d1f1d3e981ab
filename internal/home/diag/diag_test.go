package diag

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
	log := New(dir, "hook", &stderr)
	log.Warn().Str("turn", "t1").Err(errors.New("two\nlines\x1b[2J")).Msg("failed")
	const want = `failed: two\nlines\x1b[2J turn=t1`
	if entries := Since(dir, time.Time{}); stderr.String() != "byline hook: "+want+"\n" || len(entries) != 1 || entries[0].Message != want {
		t.Fatalf("got %q and %+v", stderr.String(), entries)
	}
}

func TestLogIsCapped(t *testing.T) {
	dir := home.Dir(t.TempDir())
	log := New(dir, "hook", io.Discard)
	for range 4 * maxLog / maxValue {
		log.Error().Msg(strings.Repeat("x ", maxValue))
	}
	var size int64
	for _, entry := range testbed.Must(os.ReadDir(string(dir))) {
		size += testbed.Must(entry.Info()).Size()
	}
	if size < maxLog || size > 2*(maxLog+2*maxValue) {
		t.Fatalf("the logs hold %d bytes", size)
	}
}
