package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// wantRuns checks every wait, given as run:session:status.
func wantRuns(b *testbed.Bed, want string) {
	b.T.Helper()
	var got []string
	for _, w := range testbed.Lines[journal.Wait](b, "runs", "--json") {
		got = append(got, fmt.Sprintf("%s:%s:%s", w.ID, w.SessionID, w.Status))
	}
	wantEqual(b.T, "the runs", strings.Join(got, " "), want)
}

// inSession runs byline as an agent's shell would.
func inSession(b *testbed.Bed, session string, args ...string) testbed.Result {
	cmd := b.Command(testbed.Program("byline"), args...)
	cmd.Env = append(slices.Clip(cmd.Env), "CLAUDE_CODE_SESSION_ID="+session)
	return testbed.Exec(cmd)
}

func runWake(b *testbed.Bed, payload []byte, flags ...string) testbed.Result {
	cmd := b.Command(testbed.Program("byline"), append([]string{"wake"}, flags...)...)
	cmd.Stdin = strings.NewReader(string(payload))
	return testbed.Exec(cmd)
}

func TestRunsFromTheCommandLine(t *testing.T) {
	b := parallelBed(t)
	wantFailure(b, "no [[source]]", "runs", "add", "ci", "1")
	source, events := testbed.NewSource(b.Root), newReceiver(t, http.StatusOK)
	b.Config(source.Table() + events.config())
	wantFailure(b, "not a run id", "runs", "add", "ci", "--", "--web")

	wantText(t, inSession(b, "s", "runs", "add", "ci", "1").Stdout, "Waiting for ci run 1", "byline runs wait ci 1")
	b.Run("runs", "add", "ci", "1", "--session", "t")
	b.Run("runs", "add", "ci", "2", "--session", "s")
	b.Run("runs", "add", "ci", "3", "--session", "s")
	b.Run("runs", "cancel", "ci", "3")
	wantText(t, b.Run("runs"), `the source says "queued"`)
	wantRuns(b, "1:s:waiting 1:t:waiting 2:s:waiting 3:s:cancelled")

	source.Set("1", "success", "")
	source.Set("2", "failure", "")
	source.Set("3", "success", "")
	b.Run("runs", "sweep")
	wantRuns(b, "1:s:succeeded 1:t:succeeded 2:s:failed 3:s:cancelled")
	wantText(t, b.Run("runs", "wait", "ci", "1"), "ci run 1 succeeded")
	wantEqual(t, "the exit status for a failed run", b.Try("runs", "wait", "ci", "2").Exit, 1)
	wantEqual(t, "the exit status for a cancelled wait", b.Try("runs", "wait", "ci", "3").Exit, 1)
	events.want(t, "run.failed run.succeeded")
}

func TestAWaitSaysOnceThatItsSourceCannotBeAsked(t *testing.T) {
	b := parallelBed(t)
	table := testbed.NewSource(b.Root).Table(`every = "100ms"`, `expire = "3s"`)
	b.Config(strings.Replace(table, `["sh"`, `["no-such-program"`, 1))
	result := b.Try("runs", "wait", "ci", "1")
	wantEqual(t, "the warnings in "+result.Stderr, strings.Count(result.Stderr, "cannot be asked"), 1)
	wantText(t, result.Stdout, "has expired")
}

func TestTheDocsRecipeEndsAtEveryConclusionOfGitHub(t *testing.T) {
	b := parallelBed(t)
	page := string(testbed.Must(os.ReadFile(filepath.Join(testbed.Repo(), "docs", "runs.md"))))
	_, recipe, _ := strings.Cut(page, "```toml\n")
	recipe, _, _ = strings.Cut(recipe, "```")
	// This gh gives a run's id as its conclusion.
	gh := b.Write("bin/gh", "#!/bin/sh\necho '{\"conclusion\": \"'$3'\", \"headSha\": \"0123456789abcdef0123456789abcdef01234567\"}'")
	testbed.Check(os.Chmod(gh, 0o700))
	b.Config(recipe + fmt.Sprintf("env = { PATH = %q }", filepath.Dir(gh)))

	wantText(t, b.Run("runs", "add", "ci", "success"), "succeeded")
	for _, conclusion := range []string{"failure", "cancelled", "timed_out", "startup_failure", "action_required", "skipped", "neutral", "stale"} {
		wantText(t, b.Run("runs", "add", "ci", conclusion), "failed")
	}
}

func TestTheWakingHookExits2OnlyWithNews(t *testing.T) {
	b := parallelBed(t)
	source := testbed.NewSource(b.Root)
	b.Config(source.Table())
	a := b.Main("s", "opus")
	wantText(t, runWake(b, a.Payload("CwdChanged", nil), "--watch").Stdout, `"watchPaths":["`+b.Home.Inbox())
	source.Set("1", "success", "0123456789abcdef0123456789abcdef01234567")
	b.Run("runs", "add", "ci", "1", "--session", "s")

	sub := testbed.Must(a.Spawn("a1", "Explore", "haiku", "reading"))
	for _, payload := range [][]byte{nil, []byte("{"), []byte(`{"hook_event_name":"Stop","session_id":"../s"}`), sub.Payload("FileChanged", nil)} {
		wantEqual(t, string(payload), runWake(b, payload), testbed.Result{})
	}
	results := make([]testbed.Result, 4)
	atOnce(len(results), func(i int) { results[i] = runWake(b, a.Payload("FileChanged", nil)) })
	wakes := slices.DeleteFunc(results, func(r testbed.Result) bool { return r == testbed.Result{} })
	if want := (testbed.Result{Exit: 2, Stderr: "The source says that ci run 1 succeeded, on commit 0123456789ab.\n"}); !slices.Equal(wakes, []testbed.Result{want}) {
		t.Errorf("got %+v", wakes)
	}
}

func TestTheAwaitToolNeedsASourceAndAStamp(t *testing.T) {
	b := parallelBed(t)
	without := testbed.Must(standin.Connect(t.Context(), b.Command(testbed.Program("byline"), "mcp")))
	wantEqual(t, "the tools with no source", len(testbed.Must(without.ListTools(t.Context(), nil)).Tools), 1)
	testbed.Check(without.Close())

	source := testbed.NewSource(b.Root)
	b.Config(source.Table(`every = "100ms"`))
	sub := beginSub(begin(b, "s"), "a1")
	hook := func(turn string, arguments standin.Fields) standin.Reply {
		return testbed.Must(sub.Send("PreToolUse", standin.Fields{"tool_name": "mcp__vibescrobble__" + stamp.AwaitTool, "tool_use_id": turn, "tool_input": arguments}))
	}
	call := func(turn string, arguments any) string {
		params := &mcp.CallToolParams{Name: stamp.AwaitTool, Arguments: arguments, Meta: mcp.Meta{"claudecode/toolUseId": turn}}
		return testbed.Must(b.MCP().CallTool(t.Context(), params)).Content[0].(*mcp.TextContent).Text
	}
	plain := standin.Fields{"source": "ci", "run": "1"}
	stamped := hook("toolu_1", plain).Output.Input
	wantEqual(t, "naming another agent", hook("toolu_2", standin.Fields{"source": "ci", "run": "1", "_agent": "other"}).Output.Decision, "deny")
	wantText(t, call("toolu_1", plain), "no stamp")
	wantText(t, call("toolu_2", stamped), "no stamp")
	wantText(t, call("toolu_1", json.RawMessage(strings.Replace(string(stamped), "s+a1", "other", 1))), "no stamp")
	wantText(t, call("toolu_3", hook("toolu_3", standin.Fields{"source": "ci", "run": "-R"}).Output.Input), "not a run id")
	wantText(t, call("toolu_4", standin.Fields{"source": "ci", "run": "1", "command": "id"}), "only source and run")
	wantRuns(b, "")

	wantText(t, call("toolu_1", stamped), "cannot wake you", "byline runs wait ci 1")
	source.Set("1", "failure", "")
	testbed.Eventually(t, "the server's timer to ask", func() bool {
		wait := testbed.Lines[journal.Wait](b, "runs", "--json")[0]
		return wait.AgentID == "a1" && wait.Status == "failed"
	})
}

func TestServeTakesHintsOnAListenerOfTheirOwn(t *testing.T) {
	b := parallelBed(t)
	source := testbed.NewSource(b.Root)
	b.Config(source.Table(`every = "1h"`))
	b.Run("runs", "add", "ci", "1", "--session", "s")
	bridge, _ := testbed.StartBridge(b)
	wantEqual(t, "the PDS through the bridge", bridge.Send("GET /xrpc/com.atproto.sync.listRepos").Status, http.StatusNotFound)

	source.Set("1", "success", "")
	const body = `{"run":"1"}`
	wantEqual(t, "a signed hint", bridge.Send("POST /runs/ci "+body, testbed.WebhookHeaders(testbed.SourceSecret, "a", time.Now(), body)...).Status, http.StatusAccepted)
	testbed.Eventually(t, "the result", func() bool { return strings.Contains(b.Run("runs"), "succeeded") })
}

func TestDoctorWarnsOnlyOfASourceThatCannotBeAsked(t *testing.T) {
	b := parallelBed(t)
	source := testbed.NewSource(b.Root)
	b.Config(source.Table())
	b.Run("runs", "add", "ci", "1")
	wantText(t, b.Try("doctor").Stdout, "ok    sources")

	source.Print("1", "<html>")
	b.Run("runs", "sweep")
	b.Config(source.Table() + `
[[source]]
name = "deploy"
command = ["no-such-program"]
succeeded = ["done"]
secret = "whsec_YQ=="

[[webhook]]
url = "http://127.0.0.1:1"
allow_private = true
events = ["run.failed"]
secret = "whsec_YQ=="
`)
	wantText(t, b.Try("doctor").Stdout, "warn  sources", "its output is not JSON", "source deploy cannot be asked",
		"the secret of source deploy is too short", "the secret of webhook 1 is too short")
}
