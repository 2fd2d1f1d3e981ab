package hook

import (
	"strings"
	"testing"
)

type panicReader struct{}

func (panicReader) Read([]byte) (int, error) { panic("boom") }

func TestPanicBecomesADiagnostic(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("BYLINE_HOME", t.TempDir())
	var stdout, stderr strings.Builder
	run(options{}, panicReader{}, &stdout, &stderr, func() {})
	if stdout.Len() != 0 || stderr.String() != "byline hook: internal error: boom\n" {
		t.Fatalf("got %q and %q", stdout.String(), stderr.String())
	}
}
