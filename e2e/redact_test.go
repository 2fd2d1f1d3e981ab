//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// planted looks like no key, so only redact can remove it.
const planted = "walrus-marmalade-quartet"

func TestRedactOnTheEmbeddedServer(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	redactEverywhere(b, "embedded", func() string { return testbed.StartServer(b).Origin })
}

func TestRedactOnTheReferencePDS(t *testing.T) {
	t.Parallel()
	b, ref := testbed.New(t), pdstest.StartReference(t, pdstest.ReferenceOptions{})
	redactEverywhere(b, ref.URL, func() string { return ref.URL })
}

// plant has a session put the text in every place where text enters.
func plant(b *testbed.Bed, repo testbed.GitRepo, session string) *standin.Agent {
	main := b.Main(session, "opus")
	testbed.Must(main.Start())
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": "log in with " + planted}))
	sub := testbed.Must(main.Spawn("a-"+session, "Explore", "haiku", "find who uses "+planted))
	testbed.Must(sub.Start())
	b.Post(main, "first words of "+session)
	file := session + "-" + planted + ".go"
	repo.Write(file, "package shop\n")
	testbed.Must(sub.Edited(repo.Path(file)))
	testbed.Must(sub.Ran("go test -run "+planted+" ./...", 1, "--- FAIL: wanted "+planted+"\nFAIL"))
	testbed.Must(sub.Ran("go test ./...", 0, "ok  \tshop\t0.1s\n"+planted))
	b.Post(sub, "the word is "+planted)
	b.Post(sub, "last words of "+session)
	testbed.Must(main.Stamp(standin.NewTurn(), standin.Fields{"text": "never sent: " + planted}))
	_, _ = main.Feed([]byte(`{"hook_event_name":"PreToolUse","session_id":"../` + planted + `"}`)) // for the log
	repo.Remove(file)

	testbed.Must(sub.Stop("published answer with " + planted))
	b.Run("sync")
	b.Run("publish", "--yes", testbed.Lines[testbed.Note](b, "search", "--json", "--session", session, "published answer")[0].ID)
	testbed.Must(main.Stop(strings.Repeat("a long answer that fills several pages ", 400) + planted + " and goes on"))
	return main
}

func redactEverywhere(b *testbed.Bed, server string, publicURL func() string) {
	t := b.T
	configure := func(extra string) { b.Config(fmt.Sprintf("[[server]]\nurl = %q\n%s\n", server, extra)) }
	configure("")
	repo := testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	repo.Git("switch", "-c", "fix-"+planted)
	for _, session := range []string{"pruned", "closed"} {
		testbed.Must(plant(b, repo, session).End("other"))
		b.Run("sync")
		if session == "pruned" {
			// Its accounts are to be deleted later, so they and their archives outlast their entries.
			configure(`admin_password = "not-yet-needed"`)
			b.Run("prune", "--before", "0m", "--yes")
		}
	}
	open := plant(b, repo, "open")
	configure("review = true")
	b.Post(open, "a draft with "+planted)
	b.Write(filepath.Join(string(b.Home), "journal.db.backup-v1"), "SQLite format 3\x00"+planted)
	testbed.Must(open.Stop("still in the spool: " + planted))
	repo.Git("switch", "-c", "clean")

	result := b.TryWith(planted+"\n", "redact", "--yes")
	if result.Exit != 0 || strings.Contains(result.Stdout+result.Stderr, planted) {
		t.Fatalf("redact failed, or showed the text: %+v", result)
	}
	testbed.Must(open.Stop("all is well"))
	b.Run("sync")
	b.Run("export", "--out", "proof")
	if found := testbed.FilesWith(string(b.Home), planted); len(found) > 0 {
		t.Errorf("the text is still in %q", found)
	}
	verified := b.Run("verify", "--json", "proof")
	if strings.Contains(verified+string(testbed.Must(os.ReadFile(repo.Path("proof")))), planted) {
		t.Error("the text is in a new export")
	}
	if found := b.Run("search", "--json", "marmalade"); found != "" {
		t.Errorf("a search finds %s", found)
	}
	wantOtherNotesWhole(b, verified)

	// Resuming the closed sessions makes their records readable.
	for _, session := range []string{"pruned", "closed", "open"} {
		main := b.Main(session, "opus")
		testbed.Must(main.Send("SessionStart", standin.Fields{"source": "resume"}))
		testbed.Must(testbed.Must(main.Spawn("a-"+session, "Explore", "haiku", "find who uses "+planted)).Start())
	}
	b.Run("sync")
	url, listed := publicURL(), ""
	for _, agent := range b.Agents() {
		listed += listRecords(url, agent.DID, scrobble.Notes) + listRecords(url, agent.DID, scrobble.Answers)
	}
	if strings.Contains(listed, planted) || strings.Count(listed, " words of ") != 6 {
		t.Errorf("the server lists %s", listed)
	}
	if found := testbed.FilesWith(string(b.Home), planted); len(found) > 0 {
		t.Errorf("resuming brought the text back to %q", found)
	}
}

func wantOtherNotesWhole(b *testbed.Bed, export string) {
	var got []string
	for _, n := range b.Log() {
		got = append(got, n.Text+":"+n.Status)
		if n.Status == "published" && !strings.Contains(b.Run("show", "--json", n.ID), `"status":"verified"`) {
			b.T.Errorf("%q does not verify", n.Text)
		}
	}
	const want = "first words of closed:published, :retracted, last words of closed:published, " +
		"first words of open:published, :retracted, last words of open:published, :retracted"
	if strings.Join(got, ", ") != want || strings.Count(export, " words of ") != 6 {
		b.T.Errorf("the log has %q, and the export %s", got, export)
	}
	if answers := testbed.Lines[testbed.Note](b, "search", "--json", "and goes on"); len(answers) != 2 {
		b.T.Errorf("a search finds %d of the 2 masked answers", len(answers))
	}
	if ledger := b.Try("evidence", "--output"); ledger.Exit != 0 || !strings.Contains(ledger.Stdout, "FAIL: wanted ****") {
		b.T.Errorf("the ledger: %+v", ledger)
	}
}

func listRecords(url, did, collection string) string {
	resp, err := http.Get(url + "/xrpc/com.atproto.repo.listRecords?repo=" + did + "&collection=" + collection)
	testbed.Check(err)
	defer resp.Body.Close()
	return string(testbed.Must(io.ReadAll(resp.Body)))
}
