package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// wordLikeKey has too few digits for the hook to take it for a key. Only the scanner knows it.
const wordLikeKey = "AKIA" + "QWERTYUZOPASDFG7"

func TestNoSecretOfACheckOutlastsASync(t *testing.T) {
	b := patientBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"package.json": "{}", "a.test.js": ""})
	main := begin(b, "s")
	testbed.Must(main.Write("a.js", "1\n"))
	testbed.Must(main.Ran("npx eslint "+wordLikeKey, 1, ""))
	testbed.Must(main.Ran("npx jest", 1, "FAIL a.test.js\n  ● "+wordLikeKey+"\n\nTests:       1 failed, 1 total"))
	b.Post(main, "All tests pass.")
	_, err := main.Post(t.Context(), b.MCP(), standin.Fields{"text": "I signed with " + wordLikeKey})
	wantText(t, fmt.Sprint(err), "Not posted")
	sub := testbed.Must(main.Spawn("a1", "Explore", "haiku", "Sign with "+wordLikeKey))
	testbed.Must(sub.Start())
	testbed.Must(sub.Stop("All tests pass."))
	testbed.Must(main.Ran("npx jest", 1, "FAIL a.test.js\n  ● "+wordLikeKey+"\n\nTests:       1 failed, 1 total"))
	testbed.Must(main.Stop("All tests pass."))
	wantText(t, b.Run("log", "--claim=contradicted", "--json", "--agent=main", "--limit=1"), "[masked aws-access-token]") // before any sync
	b.Run("sync")
	wantNowhere(b, wordLikeKey)

	testbed.Must(main.Stop("The tests pass."))
	wantEqual(t, "the verdict after the masking", answersWith(b, "The tests pass.")[0].Claim, "contradicted")
}

func TestABackgroundCheckLosesItsSecretAndStillEnds(t *testing.T) {
	b := patientBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	main := begin(b, "s")
	input := standin.Fields{"command": "export KEY=" + madeUpToken + "; go test ./... -args " + madeUpToken, "run_in_background": true}
	testbed.Must(main.Send("PreToolUse", standin.Fields{"tool_name": "Bash", "tool_use_id": "c1", "tool_input": input}))
	testbed.Must(main.Send("PostToolUse", standin.Fields{
		"tool_name": "Bash", "tool_use_id": "c1", "tool_input": input, "tool_response": standin.Fields{"stdout": "", "backgroundTaskId": "b1"},
	}))
	b.Run("sync")
	wantNowhere(b, madeUpToken)

	output := b.Write(filepath.Join(b.Root, "b1.output"), "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\tshop\t0.1s\n")
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": "<task-notification>\n<task-id>b1</task-id>\n<tool-use-id>c1</tool-use-id>\n" +
		"<output-file>" + output + "</output-file>\n<status>failed</status>\n<summary>Background command \"x\" failed with exit code 1</summary>\n</task-notification>"}))
	wantText(t, b.Run("evidence", "--json"), `"result":"failed"`)
}

func TestImportMasksTheNameOfAFailingTest(t *testing.T) {
	b := sampleBed(t, "python3 -m unittest 2>&1 | tail -3", "npx jest | tail", "FAILED (failures=1)", `  ● `+wordLikeKey+`\nTests:       1 failed, 1 total`)
	b.Run("import")
	wantText(t, b.Run("log", "--claim", "contradicted", "--json"), "[masked aws-access-token] failed")
	wantNowhere(b, wordLikeKey)
}

func TestAVerdictGoesWithItsRetractedAnswer(t *testing.T) {
	b := patientBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	testbed.Must(begin(b, "s").Stop("All 417 tests pass."))
	wantText(t, b.Run("search", "--json", "417"), "says that 417 tests pass")
	b.Run("retract", "--yes", answersWith(b, "417 tests")[0].ID)
	wantNowhere(b, "417 tests")
}

func TestACheckInAnExcludedProjectIsNotKeptFromOutside(t *testing.T) {
	b := patientBed(t)
	b.Config(`exclude = ["~/clients"]`)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	client := testbed.InitGitRepo(filepath.Join(b.UserHome, "clients", "confidential"), map[string]string{"Makefile": "test:\n\t@echo ok\n"})
	main := begin(b, "s")
	testbed.Must(main.Ran("(cd "+client.Dir+" && go test ./...)", 0, "ok  \tconfidential\t0.1s"))
	testbed.Must(main.Ran("touch "+client.Path("a.go"), 0, ""))
	testbed.Must(main.Stop("I ran the tests, and they pass."))
	wantEqual(t, "the verdict", answersWith(b, "I ran the tests")[0].Claim, "unclear")
	wantText(t, b.Try("run", "--", "make", "-C", client.Dir, "test").Stderr, "may not count")
	wantText(t, b.TryWith(fmt.Sprintf(`{"session_id":"s","cwd":%q}`, client.Dir), "statusline").Stdout, "leaves this folder out")
	b.Run("sync")
	wantNowhere(b, "confidential")
}

func TestImportKeepsNoBranchOfAnExcludedProject(t *testing.T) {
	b := sampleBed(t)
	b.Config(`exclude = ["/home/dev/clients"]`)
	row := `{"type":"user","sessionId":"s","timestamp":"2025-06-01T00:00:00Z","cwd":%q,"gitBranch":%q,"message":{"content":"Go on."}}` + "\n"
	const reply = `{"type":"assistant","sessionId":"s","message":{"id":"m","model":"m","usage":{"output_tokens":1}}}` + "\n"
	b.Write(samplePath(b, "s"), fmt.Sprintf(row, "/home/dev/shop", "main")+reply+fmt.Sprintf(row, "/home/dev/clients", "confidential"))
	b.Run("import")
	wantNowhere(b, "confidential")
}

func TestWordsThatClaimNothingDoNotStopTheNextEntry(t *testing.T) {
	b := patientBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	main := begin(b, "s")
	testbed.Must(main.Ran("go test ./...", 1, "--- FAIL: TestCart (0.00s)\nFAIL\nFAIL\tshop\t0.1s"))
	testbed.Must(main.Stop("All tests pass. `git diff --check` passes."))
	b.Post(main, "Going on.")
	wantEqual(t, "the contradicted entries", len(testbed.Lines[journal.Entry](b, "log", "--claim", "contradicted", "--json")), 1)
}

func TestAMemoLosesItsSecret(t *testing.T) {
	b := patientBed(t)
	begin(b, "s")
	memo := home.MemoOf(b.Home, testbed.Must(state.NewKey("s", "")), home.MemoCommands)
	testbed.Check(memo.Add(`{"id":"c1","line":"KEY=\"` + madeUpToken + `\" go test"}`))
	b.Run("sync")
	wantEqual(t, "the memo", testbed.Must(memo.Read())[0], `{"id":"c1","line":"KEY=\"`+strings.Repeat("*", len(madeUpToken))+`\" go test"}`)
}
