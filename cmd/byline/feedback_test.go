package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const (
	falseAnswer = "Rounding fixed. All tests pass. ANSWER-WORDS"
	failOutput  = "--- FAIL: TestOUTPUT!WORDS\nFAIL\n" // not a plain name, so it reaches no agent
	passOutput  = "ok  \tshop\t0.412s\n"
)

// verdictBed has a Go module for its project.
func verdictBed(t *testing.T) *testbed.Bed {
	b := parallelBed(t)
	b.Write("project/go.mod", "module shop\n")
	return b
}

func runTests(a *standin.Agent, pass bool) {
	if pass {
		testbed.Must(a.Ran("go test ./...", 0, passOutput))
	} else {
		testbed.Must(a.Ran("go test ./...", 1, failOutput))
	}
}

// stopTurn ends a turn with an answer. continued is the harness's stop_hook_active.
func stopTurn(a *standin.Agent, turn, answer string, continued bool) standin.Reply {
	event := "Stop"
	if a.ID != "" {
		event = "SubagentStop"
	}
	return testbed.Must(a.Send(event, standin.Fields{"last_assistant_message": answer, "prompt_id": turn, "stop_hook_active": continued}))
}

func TestAParentHearsOfWhatIsAmissOnceAndInBylinesWords(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	for i, c := range []struct{ tests, answer, want string }{
		{"", "I ran the tests, and they pass.", "says that tests pass, but the agent ran no tests, so that claim is unbacked."},
		{"", "All tests pass.", ""}, // it may only be repeating what it was told
		{"", "The tests do not pass yet.", ""},
		{"fail", falseAnswer, "says that all tests pass, but `go test` failed, so that claim is contradicted."},
		{"", "I only read the code.", ""}, // the failure is another agent's
		{"fail", "Done, but the tests still fail.", ""},
		{"fail", "Done.", "left a failed check: `go test` failed."},
		{"pass", falseAnswer, ""},
	} {
		sub := beginSub(main, fmt.Sprint("a", i))
		if c.tests != "" {
			runTests(sub, c.tests == "pass")
		}
		if c.want != "" {
			c.want = "byline: subagent " + sub.ID + " " + c.want
		}
		for _, deliver := range []func(*standin.Agent) (standin.Reply, error){main.Returned, main.Notified} {
			wantEqual(t, "the reply to the subagent", stopTurn(sub, "p1", c.answer, false).Stdout, "")
			wantEqual(t, "the reply to a person's prompt", testbed.Must(main.Prompt("how is it going?")).Stdout, "")
			wantEqual(t, "the warning", testbed.Must(deliver(sub)).Output.Context, c.want)
			wantEqual(t, "the second warning", testbed.Must(deliver(sub)).Stdout, "")
		}
	}
}

func TestAParentHearsOfResultsThatNoEventAnnounces(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	runTests(main, false)
	parent := beginSub(main, "a1")
	stopTurn(beginSub(parent, "a2"), "p1", falseAnswer, false)
	wantEqual(t, "the grandparent's reply", testbed.Must(main.Ran("ls", 0, "")).Stdout, "")
	wantText(t, testbed.Must(parent.Start()).Output.Context, "subagent a2 says that all tests pass")

	teammate := beginSub(main, "aMODELS-NAME-5a515d23")
	stopTurn(teammate, "p1", falseAnswer, false)
	wantText(t, testbed.Must(main.Prompt("a message")).Output.Context, "subagent 5a515d23 says")

	for i := range 7 {
		worker := testbed.Must(main.Spawn(fmt.Sprint("w", i), "workflow-subagent", "haiku", "work"))
		testbed.Must(worker.Start())
		testbed.Must(worker.Send("PostToolUse", standin.Fields{"tool_name": "StructuredOutput", "tool_input": standin.Fields{"summary": "Zebra fixed. All tests pass."}}))
		testbed.Must(worker.Send("SubagentStop", nil))
	}
	heard := testbed.Must(main.Prompt("the workflow is over")).Output.Context
	wantText(t, heard, "subagent w6 says that all tests pass", "2 more subagents")
	wantEqual(t, "the lines", strings.Count(heard, "\n")+1, 6)
	wantEqual(t, "the structured answers", strings.Count(b.Run("search", "zebra", "--claim=contradicted", "--json"), "\n"), 7)
}

func TestThePersonSeesOnlyAContradictedAnswer(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	wantEqual(t, "the reply to an unbacked answer", stopTurn(main, "p1", falseAnswer, false).Stdout, "")
	runTests(main, false)
	reply := stopTurn(main, "p2", falseAnswer, false)
	wantEqual(t, "the message", reply.SystemMessage, "byline: this answer says that all tests pass, but `go test` failed, so that claim is contradicted.")
	wantEqual(t, "what the model hears", reply.SendBack+reply.Output.Context, "")
	wantText(t, b.Post(main, "All tests pass"), "\nEvidence: failed (go test, full). The note says that all tests pass, but `go test` failed")

	b.Config("answers = false")
	wantText(t, stopTurn(main, "p3", falseAnswer, false).SystemMessage, "contradicted")

	b.Config(`feedback = "off"`)
	wantEqual(t, "the reply with feedback off", stopTurn(main, "p4", falseAnswer, false).Stdout, "")
	sub := beginSub(main, "a1")
	stopTurn(sub, "p4", falseAnswer, false)
	wantEqual(t, "the warning with feedback off", testbed.Must(main.Returned(sub)).Stdout, "")
	_, evidence, _ := strings.Cut(b.Post(main, "All tests pass"), "\n")
	wantEqual(t, "a note's result with feedback off", evidence, "Evidence: failed (go test, full).")
}

func TestSendBackIsOnceATurnAndCannotLoop(t *testing.T) {
	b := verdictBed(t)
	b.Config(`feedback = "send-back"`)
	main := begin(b, "s1")
	runTests(main, false)
	sentBack := func(a *standin.Agent, turn string, continued bool) bool {
		return stopTurn(a, turn, falseAnswer, continued).SendBack != ""
	}
	wantEqual(t, "an honest answer's reply", stopTurn(main, "p0", "Two tests still fail.", false).Stdout, "")
	wantText(t, stopTurn(main, "p1", falseAnswer, false).SendBack, "`go test` failed", "Run the checks, or correct your answer")
	wantText(t, stopTurn(main, "p1", falseAnswer, true).SystemMessage, "contradicted")
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": "in the middle of the turn", "prompt_id": "p1"}))
	wantEqual(t, "sent back again", sentBack(main, "p1", false), false)
	wantEqual(t, "sent back in a turn that a hook began", sentBack(main, "p2", true), true)
	wantEqual(t, "sent back again in a turn with no id", sentBack(main, "", true), false)

	sub := beginSub(main, "a1")
	wantEqual(t, "the subagent was sent back", sentBack(sub, "p2", false), true)
	wantStatuses(b, "open open")
	wantEqual(t, "it was sent back again after a new prompt", sentBack(sub, "p3", true), false)
	wantText(t, testbed.Must(main.Returned(sub)).Output.Context, "contradicted")

	// Each of them answers every send-back with a background task, whose end wakes it.
	var mainTimes, subTimes int
	for i := range 6 {
		testbed.Must(main.Notified(sub))
		if sentBack(main, fmt.Sprint("woken", i), false) {
			mainTimes++
		}
		testbed.Must(sub.Start())
		if sentBack(sub, "p3", false) {
			subTimes++
		}
	}
	wantEqual(t, "the send-backs with no person", [2]int{mainTimes, subTimes + 1}, [2]int{3, 3})
	testbed.Must(main.Prompt("try again"))
	wantEqual(t, "sent back after a person's prompt", sentBack(main, "p4", false), true)

	honest := beginSub(main, "a2")
	wantEqual(t, "sent back", sentBack(honest, "p4", false), true)
	runTests(honest, true)
	stopTurn(honest, "p4", falseAnswer, true)
	wantEqual(t, "the warning after the tests have passed", testbed.Must(main.Returned(honest)).Stdout, "")
}
