package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func wantActivity(b *testbed.Bed, when, want string) {
	b.T.Helper()
	s := b.Status()[0]
	wantEqual(b.T, "the activity "+when, strings.TrimSpace(s.Activity+" "+s.Detail), want)
}

func ask(a *standin.Agent, tool string) {
	testbed.Must(a.Send("PermissionRequest", standin.Fields{"tool_name": tool}))
}

func TestStatusFollowsASession(t *testing.T) {
	b := verdictBed(t)
	wantText(t, b.Run("status"), "Nothing needs your attention")
	process, kill := otherHarness(b)
	main := process.Main("s1", "opus")
	testbed.Must(main.Start())
	wantActivity(b, "at the start", "idle")
	testbed.Must(main.Prompt("Fix the rounding"))
	wantActivity(b, "after a prompt", "working")
	testbed.Must(main.Send("SessionStart", standin.Fields{"source": "compact"}))
	wantActivity(b, "after a compaction", "working")
	ask(main, "Bash")
	wantActivity(b, "at a question", "waiting permission")
	testbed.Must(main.Ran("ls", 0, ""))
	wantActivity(b, "after the tool", "working")

	sub := beginSub(main, "a1")
	ask(sub, "AskUserQuestion")
	testbed.Must(main.Stop("It works in the background."))
	wantActivity(b, "at a subagent's question", "waiting answer")
	testbed.Must(main.Prompt("Never mind"))
	wantActivity(b, "after the person moved on", "working")
	testbed.Must(sub.Send("StopFailure", standin.Fields{"error": "rate_limit"}))
	wantActivity(b, "after a subagent's error", "working")
	wantStatuses(b, "open closed")

	testbed.Must(main.Send("StopFailure", standin.Fields{"error": "rate_limit"}))
	testbed.Must(main.Send("Notification", standin.Fields{"notification_type": "idle_prompt"}))
	wantActivity(b, "after an error", "errored rate_limit")
	testbed.Must(main.End("other"))
	wantText(t, b.Run("status"), "1 session needs you", "rate_limit", "claude --resume s1")
	testbed.Must(main.Start())
	testbed.Must(main.End("other"))
	wantActivity(b, "after a resume and an exit", "ended")
	wantText(t, b.Run("status"), "Nothing needs your attention", "Fix the rounding")
	testbed.Must(main.Start())
	kill()
	wantActivity(b, "after a kill", "died")
}

// writeNow writes a file, and dates it by the clock that hooks read. The kernel's clock
// for files runs some milliseconds behind, and could date it before the last hook.
func writeNow(b *testbed.Bed, path, content string) {
	testbed.Check(os.Chtimes(b.Write(path, content), time.Time{}, time.Now()))
}

func TestStatusSeesWhatFiresNoHook(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	testbed.Must(main.Prompt("go"))
	ask(main, "Bash")
	writeNow(b, main.Transcript(), `{"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user for tool use]"}]}}`+"\n"+`{"type":"system"}`+"\n")
	wantActivity(b, "after a refusal", "idle")

	statusFile := filepath.Join(b.ClaudeDir, "sessions", fmt.Sprint(os.Getpid(), ".json"))
	writeNow(b, statusFile, `{"sessionId":"another","status":"busy"}`)
	wantActivity(b, "beside another session's file", "idle")
	writeNow(b, statusFile, `{"sessionId":"s1","status":"busy"}`)
	wantActivity(b, "after an approval", "working")

	unattended := withEnv(b, "CLAUDE_CODE_SESSION_ATTENDED=0").Main("s2", "opus")
	testbed.Must(unattended.Prompt("byline was installed after this session began"))
	ask(unattended, "Bash")
	wantActivity(b, "with nobody to ask", "working")
}

func TestStatusPutsOpenClaimsFirstAndFitsAScreen(t *testing.T) {
	b := verdictBed(t)
	b.Config("[[server]]\nurl = \"embedded\"\nprovision = \"first-scrobble\"")
	main := begin(b, "liar")
	sub := beginSub(main, "a1")
	runTests(sub, false)
	testbed.Must(main.Stop("The tests pass."))
	testbed.Must(sub.Stop(falseAnswer))
	testbed.Must(main.Stop("That is all."))
	for i := range 25 {
		begin(b, fmt.Sprint("quiet", i))
	}
	first := b.Status()[0]
	claims := testbed.Lines[testbed.Note](b, "log", "--claim=contradicted,unbacked", "--json")
	wantEqual(t, "the attention", first.SessionID+" "+strings.Join(first.Attention, " "), "liar "+claims[1].ID+" "+claims[0].ID)
	screen := b.Run("status")
	wantText(t, screen, "contradicted: the Explore subagent said that all tests pass, but ", "byline show "+claims[1].ID[:8], "1 more claim", "byline status --all")
	wantEqual(t, "the screen's lines", strings.Count(screen, "\n"), 22)
	ack := []string{"ack"}
	for i := range 12 {
		ask(b.Main(fmt.Sprint("quiet", i), "opus"), "Bash")
		ack = append(ack, fmt.Sprint("quiet", i))
	}
	wantText(t, b.Run("status"), "13 sessions need you", "3 of them needing you")
	b.Run(ack...)
	wantEqual(t, "the quiet sessions with --all", strings.Count(b.Run("status", "--all"), "quiet"), 25)

	runTests(sub, true)
	wantNeeds(b, "after a pass", "")

	finish(b, main)
	backdate(b, "sessions", "heard_at")
	wantEqual(t, "the sessions, which are those still open", len(b.Status()), 25)
	wantEqual(t, "the sessions of the last hour", b.Run("status", "--since=1h", "--json"), "")
	wantText(t, b.Run("status", "--since=400d", "--all"), "liar")
}

func TestATitleIsLocalMaskedAndInert(t *testing.T) {
	b := verdictBed(t)
	token := "ghp_" + "Zq8x3LkP0vB7nM2cR5tY9wA4sD6fG1hJ0uEi"
	main := begin(b, "s1")
	testbed.Must(main.Notified(&standin.Agent{ID: "a1"}))
	testbed.Must(main.Prompt("\x1b[2JDeploy the\n\nshop to the staging server, and for that use this: " + token))
	testbed.Must(main.Prompt("SECOND-PROMPT"))
	wantEqual(t, "the files with a later prompt", len(filesWith(string(b.Home), "SECOND-PROMPT")), 0)
	b.Post(main, "working")
	wantText(t, b.Run("status"), `\x1b[2JDeploy the shop`)
	wantEqual(t, "the files with the token", len(filesWith(string(b.Home), token[:10])), 0)
	for _, file := range filesWith(string(b.Home), "Deploy the") {
		wantText(t, file, "journal.db")
	}

	b.Config("answers = false")
	testbed.Must(begin(b, "s2").Prompt("PRIVATE-PROMPT"))
	wantEqual(t, "the files with a private prompt", len(filesWith(string(b.Home), "PRIVATE-PROMPT")), 0)
	for _, s := range b.Status() {
		wantEqual(t, "a title", s.Title, "")
	}
}

func TestStatusShowsTheRunsThatASessionWaitsFor(t *testing.T) {
	b := parallelBed(t)
	b.Config(testbed.NewSource(b.Root).Table())
	begin(b, "s1")
	b.Run("runs", "add", "ci", "41", "--session", "s1")
	b.Run("runs", "add", "ci", "42", "--session", "s1")
	wantText(t, b.Run("status"), "Nothing needs your attention", "It waits for ci run 41 and 1 more")
	b.Run("runs", "cancel", "ci", "41")
	wantText(t, b.Run("status", "--json"), `"runs":[{"source":"ci","run":"42"}]`)
}

func TestAckLastsUntilALaterEvent(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	runTests(main, false)
	testbed.Must(main.Stop(falseAnswer))
	ask(main, "Bash")
	wantNeeds(b, "at first", "s1: waiting claim")

	for _, inShell := range []string{"CLAUDE_CODE_SESSION_ID=s1", "CODEX_SESSION_ID=s1", "GEMINI_CLI=1"} {
		refused := b.Command(b.Program("byline"), "ack", "--all")
		refused.Env = append(slices.Clone(refused.Env), inShell)
		wantText(t, testbed.Exec(refused).Stderr, "agent's shell")
	}
	wantText(t, b.Try("ack").Stderr, "--all")
	wantText(t, b.Try("ack", "s1", "nothing").Stderr, "unknown id")
	wantNeeds(b, "after refusals", "s1: waiting claim")

	answer := b.Status()[0].Attention[0]
	wantText(t, b.Run("ack", answer[:8]), answer+" acknowledged: claim")
	wantNeeds(b, "after the answer's", "s1: waiting")
	wantText(t, b.Run("show", answer), "contradicted")
	b.Run("ack", "s1")
	wantNeeds(b, "after the session's", "")
	wantActivity(b, "after the session's", "waiting permission")
	ask(main, "Write")
	wantNeeds(b, "at the next question", "s1: waiting")
	b.Run("ack", "--all")
	wantNeeds(b, "after --all", "")
}

func TestNothingLeavesTheListBecauseOfItsAge(t *testing.T) {
	b := verdictBed(t)
	liar := begin(b, "liar")
	runTests(liar, false)
	testbed.Must(liar.Stop(falseAnswer))
	finish(b, liar)
	errored := begin(b, "errored")
	testbed.Must(errored.Send("StopFailure", standin.Fields{"error": "rate_limit"}))
	finish(b, errored)
	finish(b, begin(b, "quiet"))
	process, kill := otherHarness(b)
	testbed.Must(process.Main("dead", "opus").Start())
	kill()
	b.Run("sync")
	backdate(b, "sessions", "heard_at")
	wantNeeds(b, "a year later", "liar: claim; dead: died; errored: errored")
	wantEqual(t, "the sessions", len(b.Status()), 3)
	b.Run("ack", "--all")
	wantEqual(t, "the sessions once they are acknowledged", len(b.Status()), 0)
}

// wantNeeds checks the sessions that need the person, in their order.
func wantNeeds(b *testbed.Bed, when, want string) {
	b.T.Helper()
	wantEqual(b.T, "the needs "+when, b.Needs(), want)
}

func TestShowSaysWhatASessionWaitsFor(t *testing.T) {
	b := verdictBed(t)
	main := begin(b, "s1")
	testbed.Must(main.Prompt("<ide_opened_file>The user opened a.go</ide_opened_file>"))
	testbed.Must(main.Prompt("<ide_opened_file>a.go</ide_opened_file>\n<ide_selection>x > y</ide_selection>\nUpgrade the <b> driver"))
	testbed.Must(main.Send("PermissionRequest", standin.Fields{"tool_name": "Bash", "tool_input": standin.Fields{"command": "terraform apply"}}))
	wantEqual(t, "the title", b.Status()[0].Title, "Upgrade the <b> driver")
	wantText(t, b.Run("show", "s1"), "Upgrade the <b> driver", "waiting since", "your permission", "Bash: terraform apply")
	testbed.Must(main.Send("StopFailure", standin.Fields{"error": "rate_limit"}))
	wantText(t, b.Run("show", "s1"), "errored since", "An API error (rate_limit)")
	wantText(t, b.Run("show", "s1", "--json"), `"activity":"errored"`, `"needs":["errored"]`)
}

func TestSearchFindsTitlesTasksAndBranches(t *testing.T) {
	b := verdictBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"a.go": "package shop\n"}).Git("checkout", "-qb", "split-orders")
	main := begin(b, "s1")
	testbed.Must(main.Prompt("Fix the rounding of Café prices"))
	sub := testbed.Must(main.Spawn("a1", "Explore", "sonnet", "Find every reader"))
	testbed.Must(sub.Start())
	testbed.Must(sub.Stop("Eleven queries."))
	testbed.Must(main.Stop("Done."))
	other := begin(b, "s2")
	testbed.Must(other.Stop("The rounding is right."))
	for search, want := range map[string]int{
		"rounding": 3, "rounding of cafe": 2, `"of cafe prices"`: 2, "rounding eleven": 1, "every reader": 1, "split-orders": 3, "of": 0, "reader done": 0,
	} {
		wantEqual(t, "the matches of "+search, len(testbed.Lines[testbed.Note](b, "search", "--json", search)), want)
	}
}

func TestEvidenceShowsNoColourCodes(t *testing.T) {
	b := verdictBed(t)
	testbed.Must(begin(b, "s1").Ran("go test ./...", 1, "\x1b[31m--- FAIL: TestDays\x1b(B\x1b[m (0.00s)\nFAIL\n"))
	wantText(t, b.Run("evidence", "--output"), "│ --- FAIL: TestDays (0.00s)")
}
