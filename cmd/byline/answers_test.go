package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestALongAnswerIsKeptWhole(t *testing.T) {
	b := verdictBed(t)
	half := strings.Repeat("Some words about the work.\n", 4700)
	answer := half + "The okapi tests pass.\n" + half
	testbed.Must(begin(b, "s1").Stop(answer))
	found := testbed.Lines[struct{ Text, Claim string }](b, "search", "okapi", "--json")
	if len(found) != 1 || found[0].Text != answer || found[0].Claim != "unclear" {
		t.Errorf("an answer of %d bytes gave %d matches", len(answer), len(found))
	}
}

func TestVerdictFiltersFindAnswersAsWellAsNotes(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	b.Post(main, "note: tests pass")
	runTests(main, false)
	testbed.Must(main.Stop("answer: all tests pass"))
	b.Post(main, "note: the tests do not pass yet")
	runTests(main, true)
	testbed.Must(main.Stop("answer: now the tests pass"))
	for flags, want := range map[string]string{
		"--claim=unclear":                        "note: tests pass",
		"--claim=contradicted,backed":            "answer: now the tests pass|answer: all tests pass",
		"--evidence=failed":                      "note: the tests do not pass yet|answer: all tests pass",
		"--evidence=failed --claim=contradicted": "answer: all tests pass",
		"--evidence=stale,inconclusive":          "",
	} {
		args := strings.Fields(flags)
		wantEqual(t, "search "+flags, foundTexts(b, args...), want)
		wantEqual(t, "log "+flags, strings.Count(b.Run(append([]string{"log", "--json"}, args...)...), "\n"), strings.Count(want, ":"))
	}
	wantEqual(t, "a plain log", len(b.Log()), 2)
	wantText(t, b.Run("log", "--claim=backed", "--json"), `"harness":"claude-code"`, `"claim":"backed"`)
	wantFailure(b, "backed, unclear, unbacked", "log", "--claim=false")
	wantFailure(b, "or a filter", "search")

	finish(b, main)
	wantEqual(t, "the agents of the last hour", strings.Count(b.Run("agents", "--since=1h", "--json"), "\n"), 1)
	wantEqual(t, "the agents from now on", b.Run("agents", "--since=0s", "--json"), "")
}

func TestAWorkflowAgentAndATeammateSignWithTheirParent(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s1")
	subagents := filepath.Join(main.Transcripts, "s1", "subagents")
	for id, sidecar := range map[string][2]string{
		"a1":              {"workflows/wf_1", `{"agentType":"workflow-subagent","spawnDepth":1}`},
		"aalice-5a515d23": {".", `{"agentType":"alice","spawnDepth":0,"taskKind":"in_process_teammate"}`},
	} {
		b.Write(filepath.Join(subagents, sidecar[0], "agent-"+id+".meta.json"), sidecar[1])
		sub := b.Main("s1", "haiku")
		sub.ID, sub.Type = id, "worker"
		testbed.Must(sub.Start())
		b.Post(sub, "working")
	}
	notes := b.Log()
	wantEqual(t, "the notes", len(notes), 2)
	for _, n := range notes {
		wantEqual(t, "the parent", n.Parent, didOf(t, main))
	}
}

func TestAStructuredAnswerIsKept(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	runTests(main, false)
	testbed.Must(main.Send("PostToolUse", standin.Fields{"tool_name": "StructuredOutput", "tool_input": standin.Fields{"fixed": "zebra", "tests_passed": true}}))
	wantText(t, testbed.Must(main.Send("Stop", nil)).SystemMessage, "contradicted")
	wantText(t, foundTexts(b, "zebra", "--claim=contradicted"), `"tests_passed":true`)
}

func TestATypoInTheConfigLosesNoAnswer(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s1")
	b.Config("answres = true")
	testbed.Must(main.Stop("kept under a typo"))
	b.Config("answers = false")
	testbed.Must(main.Stop("private"))
	b.Config("answers = flase")
	testbed.Must(main.Stop("private under a typo"))
	b.Config("")
	wantEqual(t, "the answers", foundTexts(b, "--session=s1"), "kept under a typo")
}

func TestShowLeadsToAnAgentThatOnlyAnswered(t *testing.T) {
	b := parallelBed(t)
	main := b.Main("5b1c7e52-0d4a", "opus")
	main.Cwd = filepath.Join(b.Root, "worktree")
	testbed.Check(os.Mkdir(main.Cwd, 0o700))
	testbed.Must(main.Start())
	sub := beginSub(main, "a3a8b619f22f168db")
	testbed.Must(sub.Stop("It is safe."))
	for _, id := range []string{sub.ID, sub.ID[:6]} {
		wantText(t, b.Run("show", id), "task of "+sub.ID, "It is safe.")
	}
	wantText(t, b.Try("log", "--agent", sub.ID).Stderr, "final answers", "byline show "+searchFor(b, "safe")[0].ID)

	testbed.Check(os.Remove(main.Cwd))
	wantText(t, b.Run("show", "5b1c"), "which is gone")
	wantEqual(t, "the way back", testbed.Lines[history.Timeline](b, "show", "5b1c", "--json")[0].Resume, "claude --resume "+main.Session)
}
