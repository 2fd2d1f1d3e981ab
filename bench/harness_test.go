//go:build bench

package bench

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// BenchmarkHookByHarness times a main agent's events in each harness's form, with
// the transcript that its adapter must read.
func BenchmarkHookByHarness(b *testing.B) {
	const rounds = 300
	emptyPath := tool(b, "empty")
	for _, form := range []standin.Form{standin.ClaudeCode, standin.Codex, standin.Gemini} {
		bed := testbed.New(b)
		bed.Name = form
		bed.Hook = func() *exec.Cmd { return bed.Command(testbed.Program("byline-hook"), "--harness="+string(form)) }
		agent := bed.Main("session", "model")
		// A Codex transcript begins with a row of this size, which is read for every event.
		bed.Write(agent.Transcript(), `{"type":"session_meta","payload":{"originator":"codex_exec","text":"`+strings.Repeat("x", 19_000)+`"}}`+"\n")
		testbed.Must(agent.Start())
		bed.Run("sync")
		start := string(testbed.Must(os.ReadFile(agent.Transcript()))) + `{"type":"turn_context","payload":{"effort":"high"}}` + "\n"

		measure := func(name, want string, payload func() ([]byte, error)) {
			fresh := func() []byte {
				bed.Write(agent.Transcript(), start)
				return testbed.Must(payload())
			}
			empty := running(func() *exec.Cmd { return bed.Command(emptyPath) }, "", fresh)
			ratio(b, string(form)+"/"+name, "x-empty", rounds, running(bed.Hook, want, fresh), empty)
		}
		measure("stamp", "_proof", func() ([]byte, error) {
			return agent.StampPayload(standin.NewTurn(), standin.Fields{"text": "reading the schema"})
		})
		measure("other-command", "", func() ([]byte, error) {
			return agent.RanPayload("git status --short | head -5", 0, strings.Repeat("ok\n", 300))
		})
		measure("stop", "", func() ([]byte, error) { return agent.StopPayload(strings.Repeat("It is done. ", 200)), nil })
	}
}
