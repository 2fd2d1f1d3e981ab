package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func wantOneDiagnostic(t *testing.T, reply standin.Reply, cause string) {
	t.Helper()
	if strings.Count(reply.Stderr, "\n") != 1 || !strings.Contains(reply.Stderr, cause) {
		t.Errorf("want one diagnostic with %q, got %q", cause, reply.Stderr)
	}
}

func TestHookSurvivesBadStdin(t *testing.T) {
	b := parallelBed(t)
	start := `{"hook_event_name":"SubagentStart","session_id":%s,"agent_id":%s}`
	for _, c := range [][2]string{
		{"", "stdin is empty"},
		{"{nope", "not valid JSON"},
		{`{"hook_event_name":"Sess`, "not valid JSON"},
		{"[1]", "not a JSON object"},
		{`{"hook_event_name":7}`, "hook_event_name"},
		{strings.Repeat("[", 1<<20), "depth"},
		{`{"a":"` + strings.Repeat("x", 33<<20) + `"}`, "stdin"}, // a busy machine meets the deadline before the size limit
		{fmt.Sprintf(start, "7", `"a"`), "session_id is not a string"},
		{fmt.Sprintf(start, `"s"`, `{}`), "agent_id is not a string"},
		{fmt.Sprintf(start, `"s"`, `""`), "agent_id is missing"},
		{fmt.Sprintf(start, `"../../out"`, `"a"`), "session_id"},
		{fmt.Sprintf(start, `"s"`, `"/tmp/a\n\u001b[2J"`), "agent_id"},
		{fmt.Sprintf(start, `"s"`, `".."`), "agent_id"},
		{fmt.Sprintf(start, `"`+strings.Repeat("s", 101)+`"`, `"a"`), "session_id"},
		{`{"hook_event_name":"Stop","session_id":"s","model":"` + strings.Repeat("m", 257) + `"}`, "longer than 256"},
		{`{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"` + standin.Tool + `","tool_input":"hi"}`, "tool_input"},
	} {
		wantOneDiagnostic(t, testbed.Must(b.Feed([]byte(c[0]))), c[1])
	}
	wantText(t, string(testbed.Must(os.ReadFile(b.Home.Log()))), "stdin is empty")
	wantEqual(t, "files in the home, which has only a log", len(testbed.Must(os.ReadDir(string(b.Home)))), 1)
}

func TestHookDoesNotWaitForEOF(t *testing.T) {
	b := parallelBed(t)
	for input, want := range map[string]string{
		string(b.Main("s", "").Payload("SessionStart", nil)): "additionalContext",
		`{"hook_event_name":"Sess`:                           "gave up",
	} {
		cmd := b.Hook()
		stdin := testbed.Must(cmd.StdinPipe())
		testbed.Must(io.WriteString(stdin, input)) // and it stays open
		r := testbed.Exec(cmd)
		wantEqual(t, "the exit status", r.Exit, 0)
		wantText(t, r.Stdout+r.Stderr, want)
	}
}

func TestHookExitsZeroWhenNobodyListens(t *testing.T) {
	b := parallelBed(t)
	r, w, err := os.Pipe()
	testbed.Check(err)
	r.Close()
	defer w.Close()
	cmd := b.Hook()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(string(b.Main("s", "").Payload("SessionStart", nil))), w, w
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
}

func TestUnwritableHome(t *testing.T) {
	b := parallelBed(t)
	b.Env = append(b.Env, "BYLINE_HOME="+filepath.Join(b.Write("a-file", ""), "home")) // root ignores modes
	main := b.Main("s", "opus")
	started := testbed.Must(main.Start())
	wantText(t, started.Output.Context, "scrobble")
	wantOneDiagnostic(t, started, "cannot create the byline home")
	stamped := testbed.Must(main.Stamp("t", standin.Fields{"text": "hi"}))
	wantText(t, stamped.SystemMessage, "cannot create the byline home")
	wantOneDiagnostic(t, stamped, "not a directory")
	wantRefusal(b, "t", standin.Fields{"text": "hi"}, "cannot create the byline home")
}

func TestBadConfigChoosesNoServer(t *testing.T) {
	b := parallelBed(t)
	b.Config("[[server]]\nulr = \"https://pds.example.com\"\n")
	main := b.Main("s", "opus")
	wantOneDiagnostic(t, testbed.Must(main.Start()), "ulr")
	reply := testbed.Must(main.Stamp("t", standin.Fields{"text": "hi"}))
	wantOneDiagnostic(t, reply, "ulr")
	wantText(t, reply.SystemMessage, "ulr")
	wantRefusal(b, "t", standin.Fields{"text": "hi"}, "ulr")
	wantFailure(b, "ulr", "sync")
	if _, err := os.Stat(b.Home.PDS()); err == nil {
		t.Fatal("it fell back to the embedded server")
	}
	b.Config("")
	b.Post(main, "mended")
}

func TestSessionEndsUnderABadConfig(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	beginSub(main, "a")
	b.Config("evidense = true")
	testbed.Must(main.End("other"))
	b.Config("")
	b.Run("sync")
	wantStatuses(b, "closed closed")
}

func TestDamagedStateEndsInAdoption(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	did := didOf(t, main)
	b.Run("sync")
	file := filepath.Join(b.Home.State(), "sessions", "s.json")
	for _, damage := range []string{"", `{"v":1,"key":`, `{"v":1,"key":"other"}`, "null"} {
		b.Write(file, damage)
		reply := testbed.Must(main.Stamp("t", standin.Fields{"text": "hi"}))
		wantText(t, reply.Stdout, did)
		wantOneDiagnostic(t, reply, "damaged state file")
		b.Run("sync")
	}
	b.Write(file, "lost with no hook to see it")
	b.Run("sync")
	wantStatuses(b, "open")
	finish(b, main)
	wantStatuses(b, "closed")

	// With only the key left, the handle and password still lead to the account.
	for _, path := range append(testbed.Must(filepath.Glob(b.Home.Journal()+"*")), b.Home.State()) {
		testbed.Check(os.RemoveAll(path))
	}
	wantEqual(t, "the DID", didOf(t, begin(b, "s")), did)
	b.Run("sync")
	wantEqual(t, "the server's accounts", fmt.Sprint(server.accounts()), fmt.Sprint(map[string]bool{did: true}))
}

func TestInstallKeyIsNeverReplacedWhileAgentsExist(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	b.Write(b.Home.Key(), "byline-key 1 cut")
	wantText(t, testbed.Must(main.Stamp("t", standin.Fields{"text": "hi"})).SystemMessage, "install key", "restore")
	wantEqual(t, "the key file", string(testbed.Must(os.ReadFile(b.Home.Key()))), "byline-key 1 cut")
	testbed.Check(os.Remove(b.Home.Key()))
	wantOneDiagnostic(t, testbed.Must(b.Main("new", "").Start()), "install key")
	if _, err := os.Stat(b.Home.Key()); err == nil {
		t.Fatal("a new key was made")
	}
}

func TestHomeIsPrivate(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	b.Post(beginSub(main, "a"), "hi")
	finish(b, main)
	testbed.Check(filepath.Walk(string(b.Home), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	}))
}

func TestABadConfigKeepsAnswersUnlessTheLastGoodOneSaidNotTo(t *testing.T) {
	b := parallelBed(t)
	for good, kept := range map[string]bool{"answers = true": true, "answers = false": false} {
		b.Config(good)
		a := begin(b, fmt.Sprint("kept-", kept))
		b.Config("a typo")
		testbed.Must(a.Stop("the final answer"))
		b.Config("")
		wantEqual(t, "an answer after "+good, b.Run("search", "--json", "--session", a.Session, "final") != "", kept)
	}
}
