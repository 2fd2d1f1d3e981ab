package main

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

type searchHit struct{ ID, Kind, DID, Text string }

func searchFor(b *testbed.Bed, args ...string) []searchHit {
	b.T.Helper()
	return testbed.Lines[searchHit](b, append([]string{"search", "--json"}, args...)...)
}

func foundTexts(b *testbed.Bed, args ...string) string {
	b.T.Helper()
	var texts []string
	for _, hit := range searchFor(b, args...) {
		texts = append(texts, hit.Text)
	}
	return strings.Join(texts, "|")
}

func TestSearchTakesTextAndNotSyntax(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	for _, text := range []string{"Migrations are safe", `say "100%" OR a_b*`, "迁移是安全的", "ÉCOLE --force", "it doesn’t look nai\u0308ve"} {
		b.Post(main, text)
	}
	testbed.Must(main.Stop("The migration ran"))
	for query, want := range map[string]string{
		"MIGRATION": "The migration ran|Migrations are safe", "safe migration": "Migrations are safe",
		"safe OR ran": "", "mig*": "", "text:safe": "", "NEAR(safe ran)": "", "'; DROP TABLE entries; --": "",
		`"100%"`: `say "100%" OR a_b*`, `"`: `say "100%" OR a_b*`, "%": `say "100%" OR a_b*`, "_": `say "100%" OR a_b*`,
		"安全": "迁移是安全的", "école": "ÉCOLE --force", "éc": "ÉCOLE --force", "--force": "ÉCOLE --force",
		"ecole": "ÉCOLE --force", "e\u0301cole": "ÉCOLE --force", "\u0301": "", "doesn't na\u00efve": "it doesn’t look nai\u0308ve",
	} {
		wantEqual(t, "search "+query, foundTexts(b, "--", query), want)
	}
	wantFailure(b, "empty", "search", " ")
	wantFailure(b, "shorten it to 1000", "search", strings.Repeat("x", 1001))
}

func TestFilters(t *testing.T) {
	b := parallelBed(t)
	b.Write("project/.git/HEAD", "ref: refs/heads/main\n")
	inWorktree, elsewhere := b.Main("bbb", "opus"), b.Main("ccc", "opus")
	inWorktree.Cwd, elsewhere.Cwd = linkWorktree(b, b.Project, "fix"), b.Root
	sub := beginSub(begin(b, "aaa"), "a1")
	b.Post(sub, "x sub")
	b.Post(inWorktree, "x worktree")
	b.Post(elsewhere, "x elsewhere")
	second, agent := b.Log()[1].CreatedAt.Format("2006-01-02T15:04:05.999999Z07:00"), b.Agents()[1]
	for flag, want := range map[string]string{
		"--project=.": "x worktree|x sub", "--project=" + inWorktree.Cwd: "x worktree|x sub", "--session=cc": "x elsewhere",
		"--agent=a1": "x sub", "--agent=Explore": "x sub", "--agent=" + agent.DID[:16]: "x sub", "--agent=" + agent.Handle: "x sub",
		"--since=" + second: "x elsewhere|x worktree", "--until=" + second: "x sub", "--until=yesterday": "",
		"--since=2d": "x elsewhere|x worktree|x sub", "--limit=1": "x elsewhere", "--agent=main": "x elsewhere|x worktree",
	} {
		wantEqual(t, "search "+flag, foundTexts(b, "x", flag), want)
		wantEqual(t, "log "+flag, strings.Count(b.Run("log", "--json", flag), "\n"), strings.Count(want, "x "))
	}
	wantEqual(t, "agents of the project", strings.Count(b.Run("agents", "--json", "--project", inWorktree.Cwd), "\n"), 3)
}

func TestLogFollows(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	b.Post(main, "before")
	follow := b.Command(testbed.Program("byline"), "log", "--follow", "--json")
	lines := bufio.NewReader(testbed.Must(follow.StdoutPipe()))
	testbed.Check(follow.Start())
	wantText(t, testbed.Must(lines.ReadString('\n')), "before")
	b.Post(main, "after")
	wantText(t, testbed.Must(lines.ReadString('\n')), "after")
	testbed.Check(follow.Process.Signal(os.Interrupt))
	wantEqual(t, "the rest", string(testbed.Must(io.ReadAll(lines))), "")
	testbed.Check(follow.Wait())
}

func TestShowIsFrozenAtTheClaim(t *testing.T) {
	b := parallelBed(t)
	b.Project = filepath.Join(b.Root, "it's $here")
	b.Write(b.Project+"/go.mod", "module m\n")
	b.Write(b.Project+"/.git/HEAD", "ref: refs/heads/fix\n")
	b.Write(b.Project+"/.git/packed-refs", strings.Repeat("ab", 20)+" refs/heads/fix\n")
	main := begin(b, "s")
	testbed.Must(main.Ran("go test ./...", 0, "ok"))
	testbed.Must(main.Edited(b.Project + "/db.go"))
	sub := beginSub(main, "a")
	b.Post(sub, "looks right")
	testbed.Must(sub.Stop("It is safe"))
	b.Write(b.Project+"/.git/HEAD", "ref: refs/heads/later\n")
	// In one step, as the MCP server may be sweeping the ledger.
	testbed.Check(os.Rename(b.Home.Evidence(), filepath.Join(b.Root, "gone")))
	b.Run("sync")

	for id, signature := range map[string]string{searchFor(b, "safe")[0].ID: "unsigned", b.Log()[0].ID: "verified"} {
		c := testbed.Lines[history.Claim](b, "show", "--json", id[:7])[0]
		wantEqual(t, "the claim", fmt.Sprintln(c.Author.Task, c.Model, c.Git.Branch, c.Git.Head[:4], c.Verification.Status, c.Edited, c.TranscriptGone, c.Signature.Status),
			fmt.Sprintln("task of a haiku fix abab stale [db.go] true", signature))
		wantEqual(t, "who ran the check", fmt.Sprint(c.Checks[0].DID, c.Checks[0].Own), fmt.Sprint(c.Parents[0].DID, false))
		resumed := testbed.Exec(b.Command("bash", "-c", `claude() { echo "$PWD $*"; }; cd /; `+c.Resume))
		wantEqual(t, "the resume command", resumed.Stdout, b.Project+" --resume s\n")
		wantText(t, b.Run("show", id), "task of a", string(c.Parents[0].DID), "go test (full) passed, run by main", "db.go", "fix at abab", "gone", signature)
	}
	wantText(t, b.Run("show", b.Log()[0].DID), "looks right", "It is safe", "Started by")
	wantFailure(b, "unknown id", "show", "zzzzzzzzzzzz")
	wantFailure(b, "ambiguous id", "show", "did:plc:")
}

func TestShowAfterADeletionAndAResume(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable("embedded", deleting))
	b.Write("project/go.mod", "module m\n")
	var dids []string
	for _, word := range []string{"earlier", "later"} {
		main := begin(b, "s")
		testbed.Must(main.Ran("go test ./...", 0, "ok"))
		testbed.Must(beginSub(main, word).Stop(word))
		dids = append(dids, didOf(t, main))
		finish(b, main)
	}
	for i, word := range []string{"earlier", "later"} {
		wantEqual(t, "who ran the "+word+" check", testbed.Lines[history.Claim](b, "show", "--json", searchFor(b, word)[0].ID)[0].Checks[0].DID, note.DID(dids[i]))
	}
	wantText(t, b.Run("show", b.Agents()[0].Handle), dids[1])
}

func TestShowSaysWhenASignatureDoesNotVerify(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	b.Post(main, "tests pass")
	b.Run("sync")
	posted := b.Log()[0]
	wantText(t, b.Run("show", posted.ID), "verified: against the signed repository on its server")
	finish(b, main)
	archive := b.Home.Archive(note.DID(posted.DID))
	b.Write(archive, strings.Replace(string(testbed.Must(os.ReadFile(archive))), "tests pass", "tests fail", 1))
	wantText(t, b.Run("show", posted.ID), "invalid")
}

func TestAnswersAreBoundedAndInert(t *testing.T) {
	b := parallelBed(t)
	const hostile = "\x1b]0;owned\a\x1b[2J\r\u009b1m\u202e"
	main := begin(b, "s")
	sub := testbed.Must(main.Spawn("a", "type"+hostile, "model"+hostile, "task"+hostile))
	b.Post(sub, "needle"+hostile)
	long := "head needle" + hostile + strings.Repeat("é word\n", 40_000) + "tail"
	testbed.Must(sub.Stop(long))
	testbed.Must(sub.Stop(long)) // as from a hook that is wired twice

	hits := searchFor(b, "needle")
	wantEqual(t, "hits", len(hits), 2)
	if text := hits[0].Text; len(text) > 256<<10 || !strings.HasPrefix(text, "head needle"+hostile) || !strings.HasSuffix(text, "tail") {
		t.Fatalf("kept %d bytes: %.40q", len(text), text)
	}
	for _, args := range [][]string{{"log"}, {"agents", "--all"}, {"search", "needle"}, {"show", hits[0].ID}, {"show", hits[1].ID}, {"show", hits[0].DID}} {
		for _, out := range []string{b.Run(args...), b.Run(append(args, "--json")...)} {
			if strings.ContainsAny(out, "\x1b\a\r\u009b\u202e") {
				t.Errorf("byline %s printed a control character: %q", args, out)
			}
		}
	}
	if lines := strings.Count(b.Run("show", hits[0].ID), "\n"); lines > 24 {
		t.Errorf("show takes %d lines", lines)
	}

	b.Config("answers = false")
	testbed.Must(main.Stop("unkept-5d1e"))
	wantEqual(t, "files with an answer that is off", len(filesWith(string(b.Home), "unkept-5d1e")), 0)
}

func TestLocalFactsNeverLeave(t *testing.T) {
	b := parallelBed(t)
	const mark = "MARK4c9e"
	server, receiver := newRemotePDS(t), faultproxy.Wrap(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	b.Config(serverTable(server.URL) + fmt.Sprintf("[[webhook]]\nurl = %q\nsecret = \"whsec_c2VjcmV0\"\nallow_private = true\n", receiver.URL))
	b.Env = append(b.Env, "BYLINE_DEBUG=1")
	b.Project, b.Transcripts = filepath.Join(b.Root, "dir"+mark), filepath.Join(b.Root, "transcripts"+mark)
	b.Write(b.Project+"/go.mod", "module m\n")
	b.Write(b.Project+"/.git/HEAD", "ref: refs/heads/branch"+mark+"\n")
	main := begin(b, "session"+mark)
	sub := testbed.Must(main.Spawn("id"+mark, "Explore", "", "task"+mark))
	testbed.Must(sub.Ran("go test -run Test"+mark+" ./pkg"+mark, 1, "output"+mark))
	testbed.Must(sub.Edited(b.Project + "/file" + mark))
	b.Post(sub, "public words")
	testbed.Must(sub.Stop("answer" + mark))
	finish(b, main)
	wantText(t, b.Run("show", searchFor(b, "answer")[0].ID), "answer"+mark, "task"+mark, "branch"+mark, "file"+mark, "transcripts"+mark)

	b.Run("export", "--out", b.Root+"/export")
	export := testbed.Must(os.ReadFile(b.Root + "/export"))
	for _, field := range regexp.MustCompile(`[A-Za-z0-9+/]{64,}`).FindAll(export, -1) {
		decoded, _ := base64.RawStdEncoding.DecodeString(string(field))
		export = append(export, decoded...)
	}
	for place, c := range map[string][2]string{
		"the PDS": {fmt.Sprint(server.Requests("")), "public words"}, "the webhook": {fmt.Sprint(receiver.Requests("")), "scrobble.published"},
		"the export": {string(export), "public words"}, "the log": {string(testbed.Must(os.ReadFile(b.Home.Log()))), "without a model"},
	} {
		if wantText(t, c[0], c[1]); strings.Contains(c[0], mark) {
			t.Errorf("%s has a local fact", place)
		}
	}
}

func TestPrune(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable("embedded", deleting) + serverTable(server.URL, `dirs = ["~/queued"]`) +
		serverTable("embedded", `dirs = ["~/held"]`, "review = true") + serverTable("embedded", `dirs = ["~/retained"]`))
	for _, name := range []string{"gone", "retained", "pinned", "open", "held", "queued"} {
		a := b.Main(name, "opus")
		a.Cwd = filepath.Join(b.UserHome, name)
		switch did := didOf(t, a); name {
		case "pinned":
			b.Run("pin", did)
		case "gone":
			testbed.Must(beginSub(a, "child").Stop("said the child"))
		case "queued":
			b.Run("sync")
			server.Set(dropAll)
		}
		if b.Post(a, "said "+name); name != "open" {
			testbed.Must(a.End("other"))
		}
	}
	b.Try("sync")
	gone := b.Agents()[0].DID

	wantText(t, b.Run("prune", "--before", "yesterday"), "0 notes, 0 answers, and 0 agents")
	wantText(t, b.Run("prune", "--before", "0s", "--dry-run"), "2 notes, 1 answer, and 2 agents", "are on a server: 1 agent")
	wantEqual(t, "entries after a dry run", len(searchFor(b, "said")), 7)
	b.Run("prune", "--before", "0s")
	wantEqual(t, "what is left", foundTexts(b, "said"), "said queued|said held|said open|said pinned")
	wantStatuses(b, "closed closed open closed open")
	wantEqual(t, "files of the pruned agent", fmt.Sprint(filesWith(b.Home.State(), gone), filesWith(filepath.Dir(b.Home.Archive(note.DID(gone))), gone)), "[] []")
	wantEqual(t, "files with pruned words", fmt.Sprint(filesWith(string(b.Home), "said the child")), "[]")
}

func TestSameWordsOnOtherEvidenceAreANewClaim(t *testing.T) {
	b := parallelBed(t)
	b.Write("project/go.mod", "module m\n")
	sub := beginSub(begin(b, "s"), "a")
	for exit := range 2 {
		testbed.Must(sub.Ran("go test ./...", exit, ""))
		testbed.Must(sub.Stop("It is safe"))
	}
	var got []string
	for _, answer := range testbed.Lines[testbed.Note](b, "search", "safe", "--json") {
		wantEqual(t, "the parent", answer.Parent, b.Agents()[0].DID)
		got = append(got, answer.Verification.Status)
	}
	wantEqual(t, "the answers", fmt.Sprint(got), "[failed passed]")
}
