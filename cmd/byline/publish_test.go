package main

import (
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// answerOf has an agent give a final answer, and returns its id.
func answerOf(b *testbed.Bed, a *standin.Agent, text string) string {
	testbed.Must(a.Stop(text))
	for _, entry := range testbed.Lines[testbed.Note](b, "search", "--json", "--session", a.Session) {
		if entry.Text == text {
			return entry.ID
		}
	}
	panic("the answer was not kept: " + text)
}

func publishReplying(b *testbed.Bed, id, reply string) testbed.Result {
	cmd := b.Command(testbed.Program("byline"), "publish", id)
	cmd.Stdin = strings.NewReader(reply)
	return testbed.Exec(cmd)
}

func TestPublishShowsAnAnswerAsksAndSignsIt(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	main := begin(b, "s")
	sub := beginSub(main, "a")
	testbed.Must(sub.Ran("go test ./...", 0, "ok"))
	id := answerOf(b, sub, "Done.\nThe \x1b[31mrounding is fixed.")
	testbed.Must(sub.Ran("go test ./...", 1, "FAIL"))
	finish(b, main)
	did := b.Agents()[1].DID

	for _, reply := range []string{"", "n\n"} {
		declined := publishReplying(b, id, reply)
		wantEqual(t, "the exit status without a yes", declined.Exit, 1)
		wantText(t, declined.Stdout, "rounding is fixed", "passed", server.URL)
		wantEqual(t, "an escape in the terminal", strings.Contains(declined.Stdout, "\x1b"), false)
	}
	wantText(t, b.Run("show", id), "unsigned")

	uri := "at://" + did + "/local.byline.answer/"
	published := publishReplying(b, id, "y\r\n").Stdout
	wantText(t, published, "Published "+uri)
	wantText(t, b.Run("publish", id), "Published "+uri) // the second time changes nothing
	wantStatuses(b, "closed closed")
	wantNotes(b, "")
	wantText(t, b.Run("show", strings.TrimSpace(published[strings.Index(published, uri):])), "verified")

	b.Run("export", "--out", "proof")
	wantText(t, b.Run("verify", "proof"), "Verified 1 answer", "[final answer]", "passed (go test, full)")
}

func TestPublishSaysWhyItCannot(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable("embedded", deleting) + serverTable(server.URL, `dirs = ["~"]`))
	gone, remote := begin(b, "gone"), b.Main("remote", "opus")
	remote.Cwd = b.UserHome
	b.Post(remote, "a note")
	wantFailure(b, "is a note", "publish", "--yes", b.Log()[0].ID)
	wantFailure(b, "unknown id", "publish", "--yes", "nothing")

	orphan := answerOf(b, gone, "from a deleted account")
	finish(b, gone)
	wantFailure(b, "account has been deleted", "publish", "--yes", orphan)

	// An earlier release kept answers without masking them.
	leaky := answerOf(b, remote, "It is set.")
	db := journalDB(b)
	defer db.Close()
	testbed.Must(db.Exec(`DROP TRIGGER entries_words_are_final`))
	token := "ghp_" + "R4nd0mT0k3nV4lu3Zq8Xw2Lm9Pk7Jh5Gf3Ds"
	testbed.Must(db.Exec(`UPDATE entries SET text = ? WHERE id = ?`, "It is set:\n"+token, leaky))
	refused := b.Try("publish", "--yes", leaky)
	wantText(t, refused.Stderr, "line 2 seems to hold a secret (github-pat)")
	wantEqual(t, "the secret in the output", strings.Contains(refused.Stdout+refused.Stderr, token), false)
}
