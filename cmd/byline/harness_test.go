package main

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// agentIn starts a session of another harness, which inherits the Bed's CLAUDE_PID.
func agentIn(t *testing.T, form standin.Form) (*testbed.Bed, *standin.Agent) {
	b := parallelBed(t)
	b.Name = form
	b.Hook = func() *exec.Cmd { return b.Command(testbed.Program("byline-hook"), "--harness="+string(form)) }
	agent := b.Main("session", "model")
	testbed.Must(agent.Start())
	return b, agent
}

func TestAStampIsGoodOnceInEachHarness(t *testing.T) {
	for _, form := range []standin.Form{standin.Codex, standin.Gemini} {
		t.Run(string(form), func(t *testing.T) {
			b, agent := agentIn(t, form)
			reply := testbed.Must(agent.Stamp("first", standin.Fields{"text": "hello"}))
			stamped := slices.Concat(reply.Output.Input, reply.Output.ToolInput)
			testbed.Must(b.MCP().CallFrom(t.Context(), form, "first", stamped))
			if _, err := b.MCP().CallFrom(t.Context(), form, "second", stamped); err == nil || !strings.Contains(err.Error(), "another tool call") {
				t.Errorf("the server answered a replay with %v", err)
			}
			wantText(t, testbed.Must(agent.Stamp("second", stamped)).Stdout, `"deny"`)
			if b.Post(agent, "hello"); len(b.Log()) != 2 {
				t.Errorf("the same words twice gave %+v", b.Log())
			}
		})
	}
}

func TestACallerThatCannotBeToldIsCreditedToNobody(t *testing.T) {
	b, agent := agentIn(t, standin.Gemini)
	testbed.Check(b.Command("git", "init").Run())
	call := standin.Fields{"tool_name": standin.ToolIn(standin.Gemini), "tool_input": standin.Fields{"text": "hello"}}
	wantText(t, testbed.Must(agent.Send("BeforeTool", call)).Stdout, `"decision":"deny"`, "cannot tell which agent")

	shown := standin.Fields{"filePath": b.Write("project/a.go", "package a\n"), "newContent": "package a\n"}
	testbed.Must(agent.Send("AfterTool", standin.Fields{"tool_name": "write_file", "tool_response": standin.Fields{"returnDisplay": shown}}))
	if line := gjson.Parse(b.Run("blame", "a.go", "--json")); line.Get("line").Int() != 1 || line.Get("did").Exists() || len(b.Agents()) != 1 {
		t.Errorf("blame gives %s, and the agents are %+v", line, b.Agents())
	}
}

func TestAnOuterHarnessesProcessIsNotBelieved(t *testing.T) {
	b, agent := agentIn(t, standin.Codex)
	outer := exec.Command("cat")
	stdin := testbed.Must(outer.StdinPipe())
	testbed.Check(outer.Start())
	b.Env = append(b.Env, "CLAUDE_PID="+strconv.Itoa(outer.Process.Pid))
	agent = agent.Main("inner", "model")
	testbed.Must(agent.Start())
	testbed.Check(errors.Join(stdin.Close(), outer.Wait()))
	b.Run("sync")
	if agents := b.Agents(); len(agents) != 2 || agents[0].Status != "open" || agents[1].Status != "open" {
		t.Errorf("after the outer harness ended: %+v", agents)
	}
}

func TestACheckThatWasRunningAtANoteEndsWithItsEvent(t *testing.T) {
	for exit, want := range []string{"passed", "failed"} {
		t.Run(want, func(t *testing.T) {
			b, agent := agentIn(t, standin.Codex)
			b.Write("project/go.mod", "module m\n")
			call := standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": "go test ./..."}, "tool_use_id": "call"}
			testbed.Must(agent.Send("PreToolUse", call))
			b.Post(agent, "during")
			b.Write(agent.Transcript(), fmt.Sprintf(`{"payload":{"item":{"type":"CommandExecution","id":"call","status":%q,"exit_code":%d,"aggregated_output":""}}}`+"\n",
				[]string{"completed", "failed"}[exit], exit))
			testbed.Must(agent.Send("PostToolUse", call))
			b.Post(agent, "after")
			if notes := b.Log(); notes[0].Verification.Status != "inconclusive" || notes[1].Verification.Status != want {
				t.Errorf("the notes are %+v", notes)
			}
		})
	}
}

func TestASubagentsUnreportedFailureCountsForItsParent(t *testing.T) {
	b, main := agentIn(t, standin.Codex)
	b.Write("project/go.mod", "module m\n")
	testbed.Must(main.Ran("go build ./...", 0, ""))
	sub := testbed.Must(main.Spawn("sub", "worker", "model", "test"))
	testbed.Must(sub.Send("PreToolUse", standin.Fields{
		"tool_name": "Bash", "tool_input": standin.Fields{"command": "go test ./..."}, "tool_use_id": "call", "transcript_path": sub.Transcript(),
	}))
	b.Write(sub.Transcript(), `{"payload":{"item":{"type":"CommandExecution","id":"call","status":"failed","exit_code":1,"aggregated_output":""}}}`+"\n")
	b.Post(main, "done")
	wantEqual(t, "the parent's status", b.Log()[0].Verification.Status, "failed")
}
