package hook

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// The files in testdata are payloads from Claude Code 2.1.358, with paths replaced.
func TestRealPayloads(t *testing.T) {
	read := func(name string) *payload {
		p := testbed.Must(decode(bytes.NewReader(testbed.Must(os.ReadFile("testdata/" + name + ".json")))))
		testbed.Check(p.fault)
		return p
	}
	call, stop, failed := read("PreToolUse-sub-mcp"), read("SubagentStop-sub"), read("PostToolUseFailure-main-Bash")
	for _, c := range [][2]string{
		{call.key.Agent() + " " + call.model + " " + call.effort, "a737c0134f32f8b54 claude-sonnet-5-6 medium"},
		{call.turn + " " + call.input.Get("text").Str, "toolu_007d968621a4a444b2e sub"},
		{filepath.Base(call.transcript), "agent-a737c0134f32f8b54.jsonl"},
		{filepath.Dir(call.transcript), filepath.Dir(stop.transcript)},
		{stop.answer.Str + " " + failed.failure, "done Exit code 3\nout\nerr"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestPayloadSizeLimit(t *testing.T) {
	const frame = `{"hook_event_name":"Stop","a":"%s"}`
	longest := strings.Repeat("x", maxPayload-len(frame)+len("%s"))
	if _, err := decode(strings.NewReader(fmt.Sprintf(frame, longest))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := decode(strings.NewReader(fmt.Sprintf(frame, longest+"x"))); fmt.Sprint(err) != "stdin is larger than 32 MiB" {
		t.Errorf("past the limit: %v", err)
	}
}

type panicReader struct{}

func (panicReader) Read([]byte) (int, error) { panic("boom") }

func TestPanicBecomesADiagnostic(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("BYLINE_HOME", t.TempDir())
	var stdout, stderr strings.Builder
	if run(panicReader{}, &stdout, &stderr, func() {}); stdout.Len() != 0 || stderr.String() != "byline hook: internal error: boom\n" {
		t.Fatalf("got %q and %q", stdout.String(), stderr.String())
	}
}

func FuzzPayload(f *testing.F) {
	for _, name := range testbed.Must(filepath.Glob("testdata/*.json")) {
		f.Add(testbed.Must(os.ReadFile(name)))
	}
	f.Fuzz(func(t *testing.T, stdin []byte) {
		p, err := decode(bytes.NewReader(stdin))
		if err != nil || p.fault != nil {
			return
		}
		if name := p.key.String(); !filepath.IsLocal(name) || filepath.Base(name) != name || len(p.turn) > maxFact {
			t.Fatalf("accepted the agent %q and the turn %q", name, p.turn)
		}
	})
}
