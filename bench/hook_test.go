//go:build bench

package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// workingAgent returns a subagent with an account, in a Go module outside git
// whose tests have passed: the costliest usual stamp that takes no tree.
func workingAgent(bed *testbed.Bed) *standin.Agent {
	bed.Write("project/go.mod", "module m\n")
	main := bed.Main("session", "opus")
	testbed.Must(main.Start())
	sub := testbed.Must(main.Spawn("a1", "Explore", "haiku", "look"))
	testbed.Must(sub.Start())
	testbed.Must(sub.Edited(bed.Project + "/m.go"))
	testbed.Must(sub.Ran("go test ./...", 0, "ok"))
	bed.Run("sync")
	return sub
}

func stampPayload(a *standin.Agent) []byte {
	return a.Payload("PreToolUse", standin.Fields{"tool_name": standin.Tool, "tool_input": standin.Fields{"text": "reading the schema"}, "tool_use_id": standin.NewTurn()})
}

func fed(cmd *exec.Cmd, payload []byte) *exec.Cmd {
	cmd.Stdin = bytes.NewReader(payload)
	return cmd
}

// running times a program on a fresh payload, and requires want in its output
// and no diagnostic.
func running(program func() *exec.Cmd, want string, payload func() []byte) func() time.Duration {
	return func() time.Duration {
		var stdout, stderr strings.Builder
		cmd := fed(program(), payload())
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		took := whole(cmd)
		if !strings.Contains(stdout.String(), want) || stderr.Len() > 0 {
			panic(stdout.String() + stderr.String())
		}
		return took
	}
}

func stamping(a *standin.Agent) func() time.Duration {
	return running(a.Hook, "_proof", func() []byte { return stampPayload(a) })
}

func BenchmarkHook(b *testing.B) {
	const rounds = 600
	bed, emptyPath := testbed.New(b), tool(b, "empty")
	agent := workingAgent(bed)
	empty := running(func() *exec.Cmd { return bed.Command(emptyPath) }, "", func() []byte { return stampPayload(agent) })
	command := func(agent *standin.Agent, line string) func() time.Duration {
		return running(agent.Hook, "", func() []byte {
			return agent.Payload("PostToolUse", standin.Fields{
				"tool_name": "Bash", "tool_input": standin.Fields{"command": line}, "tool_use_id": standin.NewTurn(),
				"tool_response": standin.Fields{"stdout": strings.Repeat("ok\n", 300)}, "duration_ms": 1,
			})
		})
	}
	ratio(b, "stamp", "x-empty", rounds, stamping(agent), empty)
	configured := testbed.New(b)
	configured.Config("[[server]]\nurl = \"embedded\"\nretention = \"48h\"\n[[server]]\nurl = \"https://pds.invalid\"\ndirs = [\"~/acme\"]\n")
	ratio(b, "stamp-with-config", "x-empty", rounds, stamping(workingAgent(configured)), empty)
	b.Run("stamp-memory", func(b *testing.B) {
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(peakMB(tool(b, "peak"), fed(bed.Hook(), stampPayload(agent))), "MB")
	})
	ratio(b, "other-command", "x-empty", rounds, command(agent, "git status --short | head -5"), empty)
	inGit, _ := checkedRepository(b, 400)
	ratio(b, "other-command-in-git", "x-empty", rounds, command(inGit, "git status --short | head -5"), empty)
	ratio(b, "recorded-check", "x-empty", rounds, command(agent, "go test ./..."), empty)
	ratio(b, "stop", "x-empty", rounds, running(bed.Hook, "", func() []byte {
		return bed.Main("session", "opus").Payload("Stop", standin.Fields{"prompt_id": standin.NewTurn(), "last_assistant_message": strings.Repeat("It is done. ", 200)})
	}), empty)
}

func BenchmarkHookAtScale(b *testing.B) {
	const rounds = 400
	plain, crowded := testbed.New(b), testbed.New(b)
	seedHistory(crowded, 10_000, 0)
	agent := workingAgent(plain)
	ratio(b, "stamp-10000-agents", "x-stamp", rounds, stamping(workingAgent(crowded)), stamping(agent))

	// With no model in the payload, the hook must read the transcript.
	long := workingAgent(testbed.New(b))
	long.Model = ""
	f := testbed.Must(os.Create(long.Transcript()))
	testbed.Must(f.WriteAt([]byte("\n"+`{"type":"assistant","message":{"model":"haiku"}}`+"\n"), 1<<30))
	testbed.Check(f.Close())
	ratio(b, "stamp-1GB-transcript", "x-stamp", rounds, running(long.Hook, `"_model":"haiku"`, func() []byte { return stampPayload(long) }), stamping(agent))

	busy := testbed.New(b)
	main := busy.Main("session", "opus")
	ratio(b, "end-50-subagents", "x-stamp", 11, func() time.Duration {
		testbed.Must(main.Start())
		for i := range 50 {
			testbed.Must(testbed.Must(main.Spawn(fmt.Sprint("a", i), "Explore", "", "")).Start())
		}
		busy.Run("sync")
		defer busy.Run("sync") // so that the teardown does not run beside the next stamp
		return running(busy.Hook, "", func() []byte { return main.Payload("SessionEnd", nil) })()
	}, stamping(agent))
}
