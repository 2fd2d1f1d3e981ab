//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/journal"
)

// BenchmarkActivity times the events that report an activity or carry a verdict.
func BenchmarkActivity(b *testing.B) {
	const rounds = 400
	bed, emptyPath := testbed.New(b), tool(b, "empty")
	bed.Write("project/go.mod", "module m\n")
	main := bed.Main("session", "opus")
	testbed.Must(main.Start())
	bed.Run("sync")
	empty := running(func() *exec.Cmd { return bed.Command(emptyPath) }, "", func() []byte { return stampPayload(main) })
	for _, event := range []struct {
		name, kind string
		fields     standin.Fields
	}{
		{"prompt", "UserPromptSubmit", standin.Fields{"prompt": strings.Repeat("Fix the rounding. ", 20)}},
		{"permission", "PermissionRequest", standin.Fields{"tool_name": "Bash"}},
		{"subagent-result", "PostToolUse", standin.Fields{"tool_name": "Agent", "tool_response": standin.Fields{"status": "completed", "agentId": "a1"}}},
		{"api-error", "StopFailure", standin.Fields{"error": "rate_limit"}},
		{"stop-with-claim", "Stop", standin.Fields{"last_assistant_message": strings.Repeat("It is done. ", 200) + "All tests pass."}},
	} {
		ratio(b, event.name, "x-empty", rounds, running(bed.Hook, "", func() []byte { return main.Payload(event.kind, event.fields) }), empty)
	}
}

// BenchmarkStatus shows the same last day on top of histories of two sizes.
func BenchmarkStatus(b *testing.B) {
	withLastDay := func(agents, notes int) func() time.Duration {
		bed := testbed.New(b)
		seedHistory(bed, agents, notes)
		db := testbed.Must(sqlite.Open(b.Context(), bed.Home.Journal(), journal.Schema()))
		testbed.Must(db.Exec(b.Context(), `UPDATE sessions SET heard_at = ?`, time.Now().Add(-48*time.Hour).UnixMicro()))
		testbed.Check(db.Close())
		bed.Write("project/go.mod", "module m\n")
		for i := range 10 {
			main := bed.Main(fmt.Sprint("today-", i), "opus")
			testbed.Must(main.Start())
			testbed.Must(main.Stop("I ran the tests, and they pass."))
		}
		bed.Run("sync")
		return running(func() *exec.Cmd { return bed.Command(testbed.Program("byline"), "status") }, "10 sessions need you", func() []byte { return nil })
	}
	ratio(b, "100x", "x-time", 60, withLastDay(10_000, 100_000), withLastDay(100, 1_000))
}
