package main

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
)

var newFixture = flag.String("new-fixture", "", "only write testdata/formats/`NAME` as this build stores it")

const (
	fixtureServers = "[[server]]\nurl = \"embedded\"\nretention = \"876000h\"\n" +
		"[[server]]\nurl = \"embedded\"\ndirs = [\"/drafts\"]\nretention = \"876000h\"\nreview = true\n" +
		"[[server]]\nurl = \"embedded\"\ndirs = [\"/deleted\"]\nteardown = \"delete\"\n"
	fixtureSettings = `{"hooks": {}, "permissions": {"allow": ["` + standin.Tool + `"]}}`
	fixtureOutage   = "https://pds.example.com"
)

// fixture is what goes with a stored home. Its keys and tokens guard nothing.
type fixture struct {
	Output map[string][]any // the JSON Lines of some commands
	Turn   string           // a call that was stamped and not yet sent
	Call   standin.Fields
}

// Each folder in testdata/formats is a home as some release wrote it. None is ever changed.
func TestStoredFormatsStillOpen(t *testing.T) {
	if *newFixture != "" {
		writeFixture(testbed.New(t), filepath.Join("testdata/formats", *newFixture))
		return // it can be opened only once the folders that it names are gone
	}
	for _, entry := range testbed.Must(os.ReadDir("testdata/formats")) {
		t.Run(entry.Name(), func(t *testing.T) {
			openFixture(parallelBed(t), testbed.Must(filepath.Abs("testdata/formats/"+entry.Name())))
		})
	}
}

func openFixture(b *testbed.Bed, dir string) {
	var f fixture
	testbed.Check(json.Unmarshal(testbed.Must(os.ReadFile(dir+"/fixture.json")), &f))
	testbed.Check(os.CopyFS(string(b.Home), os.DirFS(dir+"/home")))
	for command, want := range f.Output {
		if got := testbed.Lines[any](b, strings.Fields(command)...); len(want) == 0 || !keeps(got, want) {
			b.T.Errorf("byline %s printed\n%v\nwhich lacks some of\n%v", command, got, want)
		}
	}
	wantText(b.T, b.Run("verify", dir+"/export.byline"), "Verified 3 notes from 4 agents")
	wantText(b.T, fmt.Sprint(home.LogSince(b.Home, time.Time{})), "denied a call")
	failure, _ := home.RecentOutage(b.Home, fixtureOutage)
	wantEqual(b.T, "the outage", failure.Reason, "a rate limit")

	// The old stamp, key, state, tokens and repositories all still work.
	b.Config(fixtureServers)
	testbed.Must(b.MCP().Call(b.T.Context(), f.Turn, f.Call))
	wantEqual(b.T, "a resumed session's DID", any(didOf(b.T, begin(b, "main"))), f.Call["_did"])
	b.Run("review", "approve", testbed.Lines[testbed.Note](b, "review", "--json")[0].ID)
	b.Run("sync")
	wantText(b.T, b.Run("show", searchFor(b, "stamped")[0].ID), "verified", "go test (full) passed")
	b.Run("export", "--out", "export")
	wantText(b.T, b.Run("verify", "export"), "Verified 5 notes")

	// A receipt is named after the path of its settings file.
	settings := b.Write(b.ClaudeDir+"/settings.json", string(testbed.Must(os.ReadFile(dir+"/settings.json"))))
	sum := sha256.Sum256([]byte(settings))
	receipt := testbed.Must(filepath.Glob(string(b.Home) + "/installs/*-settings.json.receipt"))[0]
	testbed.Check(os.Rename(receipt, fmt.Sprintf("%s/installs/%x-settings.json.receipt", b.Home, sum[:8])))
	b.Run("uninstall")
	wantEqual(b.T, "the settings", string(testbed.Must(os.ReadFile(settings))), fixtureSettings)
}

// keeps reports whether got has all of want. It may have gained fields.
func keeps(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		if line, ok := want["resume"].(string); ok { // the folder that it entered is gone
			want["resume"] = line[strings.LastIndex(line, "claude"):]
		}
		for key := range want {
			if !keeps(got[key], want[key]) {
				return false
			}
		}
		return true
	case []any:
		got, _ := got.([]any)
		ok := len(got) == len(want)
		for i := 0; ok && i < len(want); i++ {
			ok = keeps(got[i], want[i])
		}
		return ok
	}
	return reflect.DeepEqual(got, want)
}

func writeFixture(b *testbed.Bed, dir string) {
	b.Env = append(b.Env, "CLAUDE_PID=") // so that it names no host
	receiver := faultproxy.Wrap(b.T, http.NotFoundHandler())
	const source = "[[source]]\nname = \"ci\"\ncommand = [\"echo\", \"{run}\"]\nsucceeded = [\"success\"]\n"
	b.Config(fixtureServers + source + fmt.Sprintf("[[webhook]]\nurl = %q\nsecret = \"whsec_c2VjcmV0\"\nallow_private = true\n", receiver.URL))
	settings := b.Write(b.ClaudeDir+"/settings.json", fixtureSettings)
	b.Run("install", "--allow")
	repo := testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module m\n"})
	main := begin(b, "main")
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": "A title"}))
	b.Run("runs", "add", "ci", "8841", "--session", "main")
	sub := beginSub(main, "a1")
	testbed.Must(sub.Ran("go test ./...", 0, "ok"))
	repo.Write("m.go", "package m\n")
	testbed.Must(sub.Send("PostToolUse", standin.Fields{
		"tool_name": "Write", "tool_input": standin.Fields{"file_path": repo.Path("m.go"), "content": "package m\n"},
		"tool_response": standin.Fields{"type": "create"}, "tool_use_id": standin.NewTurn(),
	}))
	b.Post(main, "said by an open agent")
	b.Post(sub, "said by a closed agent")
	testbed.Must(sub.Stop("said in a final answer. All tests pass."))
	for _, name := range []string{"drafts", "deleted"} {
		a := b.Main(name, "opus")
		a.Cwd = "/" + name
		b.Post(a, "said in "+name)
		testbed.Must(a.End("other"))
	}
	testbed.Check(b.MCP().Close())
	testbed.Eventually(b.T, "the webhook to be disabled", func() bool { return b.Try("sync").Exit == 0 })
	time.Sleep(time.Second) // for the detached syncs to exit
	testbed.Check(os.MkdirAll(filepath.Dir(dir), 0o755))
	testbed.Check(os.Mkdir(dir, 0o755))
	dir = testbed.Must(filepath.Abs(dir))
	b.Run("export", "--out", dir+"/export.byline")

	// These stay in the spool.
	f := fixture{Output: map[string][]any{}}
	f.Call, f.Turn = stampFor(b.T, main, "stamped long ago")
	testbed.Must(main.Stop("said in a spooled answer"))
	testbed.Must(main.Stamp("forged", standin.Fields{"_did": "did:plc:x"}))
	home.MarkOutage(b.Home, fixtureOutage, home.Outage{Reason: "a rate limit", NotBefore: time.Now().AddDate(200, 0, 0)})
	testbed.Check(os.CopyFS(dir+"/home", os.DirFS(string(b.Home))))
	b.Write(dir+"/settings.json", string(testbed.Must(os.ReadFile(settings))))

	repo.Remove(".git") // whoever opens the home will not have the repository either
	commands := []string{"agents --all", "log", "search said", "evidence --output", "webhook status"}
	for _, hit := range searchFor(b, "said") {
		commands = append(commands, "show "+hit.ID)
	}
	for _, command := range commands {
		f.Output[command+" --json"] = testbed.Lines[any](b, append(strings.Fields(command), "--json")...)
	}
	b.Write(dir+"/fixture.json", string(testbed.Must(json.MarshalIndent(f, "", " ")))+"\n")
}

func TestRunningServerRefusesAnUpgradedHome(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	b.Post(main, "before")
	b.Run("sync")
	stamp, turn := stampFor(t, main, "after")
	db := journalDB(b)
	defer db.Close()
	version := func() (n int) {
		testbed.Check(db.QueryRow("PRAGMA data_version").Scan(&n)) // it changes if another process writes
		return n
	}
	db.SetMaxOpenConns(1)
	testbed.Must(db.Exec("PRAGMA user_version = 4"))
	before := version()

	wantRefusal(b, turn, stamp, "upgrade byline and restart Claude Code")
	wantFailure(b, "newer byline", "sync")
	wantFailure(b, "newer byline", "log")
	testbed.Check(b.MCP().Close())
	wantEqual(t, "the journal's data version", version(), before)
	testbed.Must(db.Exec("PRAGMA user_version = 3"))
	wantNotes(b, "before:published")
}

func TestNewerFilesAreRefusedAndUntouched(t *testing.T) {
	for name, newer := range map[string]string{
		"key": "byline-key 2 other", "state/sessions/s.json": `{"v":2,"other":1}`, "spool/id.answer": `{"v":2,"other":1}`,
	} {
		t.Run(name, func(t *testing.T) {
			b := parallelBed(t)
			main := begin(b, "s")
			b.Run("sync")
			path := b.Write(filepath.Join(string(b.Home), name), newer)
			said := testbed.Must(main.Start()).Stderr + testbed.Must(main.End("other")).Stderr + b.Try("sync").Stderr
			wantText(t, said, "newer byline", path)
			b.Try("prune", "--before", "0s")
			wantEqual(t, "the file", string(testbed.Must(os.ReadFile(path))), newer)
		})
	}
}
