package main

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const leaked = "walrus-marmalade"

func redact(b *testbed.Bed, text string) string {
	b.T.Helper()
	r := b.TryWith(text, "redact", "--yes")
	if r.Exit != 0 {
		b.T.Fatalf("redact: %+v", r)
	}
	return r.Stdout
}

func TestRedactShowsWhereATextIsAndAsks(t *testing.T) {
	b := parallelBed(t)
	a := begin(b, "s")
	b.Post(a, "the word is "+leaked)
	answer := answerOf(b, a, "it was "+leaked+" all along")

	unconfirmed := b.TryWith(leaked+"\n", "redact")
	wantEqual(t, "the exit status", unconfirmed.Exit, 1)
	wantText(t, unconfirmed.Stdout+unconfirmed.Stderr, "To retract:\n  "+b.Log()[0].ID[:8], "To mask:\n  "+answer[:8], "--yes")
	wantEqual(t, "the text in the output", strings.Contains(unconfirmed.Stdout, leaked), false)
	wantNotes(b, "the word is "+leaked+":published")

	wantText(t, redact(b, "\ufeff"+leaked+"\r\n"), "Redacted.", "rotate")
	wantNowhere(b, leaked)
	wantText(t, b.Run("search", "all along"), "it was **************** all along")
	wantText(t, redact(b, leaked), "in no entry or file")
}

func TestRedactRefusesWhatItCannotSafelyMask(t *testing.T) {
	b := parallelBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	b.Post(begin(b, "a-long-session"), "hello there")
	for text, reason := range map[string]string{
		"\n": "no text", "hello": "too short", "********": "too short", "\xff\xfeh\x00e\x00l\x00l\x00o\x00": "not UTF-8",
		strings.Repeat("x", 1<<20): "more than", b.Log()[0].DID: "identifier", "long-session": "identifier",
		"published": "byline itself stores", "status": "byline itself stores",
	} {
		r := b.TryWith(text, "redact", "--yes")
		wantEqual(t, "the exit status for "+reason, r.Exit, 1)
		wantText(t, r.Stderr, reason)
	}
	wantEqual(t, "an argument in the complaint", strings.Contains(b.Try("redact", leaked).Stderr, leaked), false)
	wantNotes(b, "hello there:published")
}

func TestRedactFindsATextThatJSONEscapes(t *testing.T) {
	b := parallelBed(t)
	const text = "quokka\"<é>\\&\nsecond line"
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	main := begin(b, "s")
	sub := testbed.Must(main.Spawn("a", "Explore", "haiku", "use "+text))
	testbed.Must(sub.Start())
	testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": text}))
	testbed.Must(sub.Ran("go test ./...", 1, "FAIL "+text))
	answerOf(b, sub, "got "+text)

	redact(b, strings.ReplaceAll(text, "\n", "\r\n"))
	wantNowhere(b, "quokka")
	wantText(t, b.Run("evidence"), "failed", "FAIL ****")
	wantText(t, b.Run("agents", "--all", "--json"), `"task":"use ****`)
}

func TestRedactCoversFilesAndTablesThatItDoesNotKnow(t *testing.T) {
	b := parallelBed(t)
	b.Config("# " + leaked + "\n")
	b.Run("log")
	db := journalDB(b)
	testbed.Must(db.Exec(`CREATE TABLE later (a TEXT PRIMARY KEY, b BLOB) STRICT, WITHOUT ROWID`))
	testbed.Must(db.Exec(`INSERT INTO later VALUES (?, ?)`, "key "+leaked, []byte("\x00\xff"+leaked)))
	db.Close()
	inHome := func(name string) string { return filepath.Join(string(b.Home), name) }
	notes := b.Write(inHome("later/notes"), "before "+leaked+" after")
	split := b.Write(inHome("damaged/today/journal.db"), "\x00"+leaked[:9]+"\x00\x00\x00\x07"+leaked[9:])
	innocent := b.Write(inHome("damaged/today/pds.db"), "\x00nothing")

	wantText(t, redact(b, leaked), "To remove:\n  "+split, "does not change:\n  "+b.Home.Config())
	wantEqual(t, "the files that hold it", strings.Join(testbed.FilesWith(string(b.Home), leaked[:9]), " "), b.Home.Config())
	wantEqual(t, "the text file", string(testbed.Must(os.ReadFile(notes))), "before **************** after")
	testbed.Must(os.Stat(innocent))
}

func TestARedactionOutlastsAKillAndAnOutage(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping))
	a := begin(b, "s")
	b.Post(a, "before")
	b.Post(a, "the word is "+leaked)
	answerOf(b, a, "it was "+leaked)
	finish(b, a)

	// Holding the lock of a file that has the text stops redact in the middle of masking.
	stuck := b.Write(filepath.Join(string(b.Home), "later", "stuck.json"), leaked)
	lock := testbed.Must(disk.TryLock(strings.TrimSuffix(stuck, "json") + "lock"))
	cmd := b.Command(testbed.Program("byline"), "redact", "--yes")
	cmd.Stdin = strings.NewReader(leaked)
	testbed.Check(cmd.Start())
	testbed.Eventually(t, "the retraction", func() bool { return b.Log()[1].Status == "retracted" })
	testbed.Check(cmd.Process.Kill())
	_ = cmd.Wait()
	lock.Unlock()

	server.Set(faultproxy.Always("", faultproxy.Drop))
	wantText(t, b.Try("doctor").Stdout, "still to be masked", "may still be on "+server.URL)
	wantFailure(b, "may still be on "+server.URL, "sync")
	wantNowhere(b, leaked)
	wantNowhere(b, hex.EncodeToString([]byte(leaked)))

	server.Set(nil)
	b.Run("sync")
	wantEqual(t, "the records on the server", len(server.records(b.Log()[0].DID, scrobble.Notes)), 1)
	wantText(t, b.Run("show", b.Log()[0].ID), "verified")
}

func TestRedactWorksUnderABadConfig(t *testing.T) {
	b := parallelBed(t)
	answerOf(b, begin(b, "s"), "it was "+leaked)
	b.Config("not toml")
	redact(b, leaked)
	wantNowhere(b, leaked)
}

func TestPurgeNamesTheAccountsThatStayReadable(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping))
	did := didOf(t, begin(b, "s"))
	for _, flag := range []string{"--dry-run", "--yes"} {
		wantText(t, b.Try("uninstall", "--purge", flag).Stderr, "would stay readable", did+" on "+server.URL, "byline retract")
	}
	wantEqual(t, "the home exists", b.Home.Exists(), false)
}

func TestAHostRedactsWhatAGuestLeftInItsFirehose(t *testing.T) {
	host, guest := parallelBed(t), patientBed(t)
	host.Config(teamTable("embedded", "alice"))
	guest.Config(teamTable(testbed.StartServer(host).Origin, "bob"))
	a := begin(guest, "s")
	guest.Post(a, "before")
	guest.Post(a, "it is "+leaked)
	guest.Run("sync")
	redact(guest, leaked)

	redact(host, leaked)
	wantTeamLog(host, "before:bob.test")
	wantNowhere(host, leaked)
}

// The trees that byline keeps are compressed, and a later answer lists the files that differ from one.
func TestRedactReachesAFileNameInATestedTree(t *testing.T) {
	s := newShop(t)
	s.repo.Write(leaked+".go", "package shop\n")
	s.main.RunCheck(allTests, 0)
	s.repo.Remove(leaked + ".go")
	wantEqual(t, "the exit status of redact", s.TryWith(leaked, "redact", "--yes").Exit, 0)
	testbed.Must(s.main.Stop("All is well."))
	s.Run("sync")
	if found := testbed.FilesWith(string(s.Home), leaked); len(found) > 0 {
		t.Errorf("the text is back in %q", found)
	}
}
