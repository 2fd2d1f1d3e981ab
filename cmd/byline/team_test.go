package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

// teamLine is a line of the JSON of log, search, agents or status.
type teamLine struct {
	ID, URI, DID, Text, Parent, Operator, Project, Claim, Harness string

	OperatorDID string `json:"operator_did"`
	Unconfirmed bool   `json:"operator_unconfirmed"`
	Team        bool
	Attention   []string
}

func teamTable(url, operator string, lines ...string) string {
	return serverTable(url, append(lines, "team = true", `project = "shop"`, fmt.Sprintf("operator = %q", operator))...)
}

// twoHomes returns Alice's home and Bob's on one server.
func twoHomes(t *testing.T, lines ...string) (alice, bob *testbed.Bed, server *remotePDS) {
	alice, bob, server = parallelBed(t), patientBed(t), newRemotePDS(t)
	alice.Config(teamTable(server.URL, "alice", lines...))
	bob.Config(teamTable(server.URL, "bob", lines...))
	return alice, bob, server
}

// wantTeamLog syncs, and checks every note, given as text:operator.
func wantTeamLog(b *testbed.Bed, want string) []teamLine {
	b.T.Helper()
	b.Run("sync")
	lines := testbed.Lines[teamLine](b, "log", "--team", "--json")
	var got []string
	for _, line := range lines {
		got = append(got, line.Text+":"+line.Operator)
	}
	wantEqual(b.T, "the team's log", strings.Join(got, " "), want)
	return lines
}

func TestTeammatesFindEachOthersNotes(t *testing.T) {
	alice, bob, server := twoHomes(t, withAdmin)
	main := begin(alice, "s")
	alice.Post(main, "first")
	alice.Run("sync")
	bob.Post(begin(bob, "s"), "own")
	wantTeamLog(bob, "first:alice.test own:bob.test") // from the repositories

	alice.Write("project/go.mod", "module shop\n")
	sub := beginSub(main, "a1")
	testbed.Must(sub.Write("cart.go", "package shop\n"))
	alice.Post(sub, "all tests pass")
	alice.Post(main, "last")
	finish(alice, main)
	lines := wantTeamLog(bob, "first:alice.test own:bob.test all tests pass:alice.test last:alice.test") // from the firehose
	claim := lines[2]
	wantEqual(t, "the claim", fmt.Sprint(claim.ID, claim.Parent, claim.Project, claim.Claim, claim.Harness, claim.Team),
		fmt.Sprint(alice.Log()[1].ID, lines[0].DID, "shop", "unbacked", "claude-code", true))
	wantNotes(bob, "own:published")
	wantEqual(t, "a search", len(testbed.Lines[teamLine](bob, "search", "TESTS", "--team", "--json")), 1)
	wantEqual(t, "a search without --team", bob.Run("search", "tests", "--json"), "")
	wantEqual(t, "by label", len(testbed.Lines[teamLine](bob, "log", "--team", "--project", "shop", "--json")), 4)
	wantEqual(t, "by directory", len(testbed.Lines[teamLine](bob, "log", "--team", "--project", ".", "--agent", "alice.test", "--json")), 3)
	wantText(t, bob.Run("log", "--team", "-n", "1"), "@alice.test", "in shop", "last")
	wantText(t, bob.Run("agents", "--team"), "@alice.test", "└─ Explore")
	for _, id := range []string{claim.ID[:8], claim.URI} {
		wantText(t, bob.Run("show", id), "all tests pass", "alice.test", "shop", lines[0].DID, "verified")
	}
	wantText(t, bob.Run("show", claim.DID), "all tests pass")
	sessions := testbed.Lines[teamLine](bob, "status", "--team", "--json")
	wantEqual(t, "the sessions", fmt.Sprint(len(sessions), sessions[1].DID, sessions[1].Attention), fmt.Sprint(2, lines[0].DID, []string{claim.ID}))
	wantText(t, bob.Run("status", "--team"), "@alice.test", "byline show "+claim.ID[:8])
	wantEqual(t, "paths on the server", strings.Contains(fmt.Sprint(server.Requests("putRecord")), alice.Project), false)

	// Nothing of Alice's can be changed from here, even with the admin's password.
	wantFailure(bob, "unknown id", "retract", claim.ID, "--yes")
	wantFailure(bob, "unknown id", "pin", claim.DID)
	bob.Config(teamTable(server.URL, "bob", withAdmin, deleting))
	finish(bob, bob.Main("s", "opus"))
	wantEqual(t, "the accounts that are left", len(server.accounts()), 4)

	alice.Run("retract", claim.ID, "--yes")
	wantTeamLog(bob, "first:alice.test own:bob.test last:alice.test")
	server.lose(t, lines[0].DID)
	wantTeamLog(bob, "own:bob.test")
	wantTeamLog(alice, "first:alice.test :alice.test last:alice.test")
}

func TestAnImpostorIsNotBelieved(t *testing.T) {
	alice, bob, server := twoHomes(t)
	genuine := begin(alice, "s")
	alice.Post(genuine, "real")
	operator := wantTeamLog(alice, "real:alice.test")[0].OperatorDID

	// One home asks for her name. Its notes go out all the same, under nobody's.
	other := patientBed(t)
	other.Config(teamTable(server.URL, "alice"))
	main := begin(other, "s")
	other.Post(main, "nameless")
	testbed.Must(main.End("other"))
	wantFailure(other, "set operator to a name that is free", "sync")
	signups := len(server.Requests("createAccount"))
	wantFailure(other, "until config.toml changes", "sync")
	wantEqual(t, "sign-ups", len(server.Requests("createAccount")), signups)
	wantStatuses(other, "closed")

	// One account names her DID and her agent, and vouches for itself.
	client := testbed.Must(pds.New(server.URL, nil))
	session := testbed.Must(client.CreateAccount(t.Context(), pds.Signup{Handle: "mallory.test", Email: "m@agents.invalid", Password: "x", InviteCode: "invite-7f3a"}))
	mallory := client.Account(session, "x", nil)
	self := scrobble.Agent("", "", didOf(t, genuine), time.Now())
	scrobble.SetOwner(self, operator, "shop")
	self["type"] = "alice.test"
	testbed.Check(mallory.Put(t.Context(), scrobble.Agents, "self", self))
	testbed.Check(mallory.Put(t.Context(), scrobble.VouchCollection, session.DID, scrobble.Vouch(session.DID, "")))
	text := "fake\x1b[2J tests pass"
	testbed.Check(mallory.Put(t.Context(), scrobble.Notes, "3kaaaaaaaaaa2", scrobble.Record{"$type": scrobble.Notes, "text": text, "createdAt": self["createdAt"]}))

	fake := wantTeamLog(bob, "real:alice.test nameless: "+text+":")[2]
	wantEqual(t, "the impostor", fmt.Sprint(fake.Unconfirmed, fake.OperatorDID), "true")
	for _, view := range []string{bob.Run("log", "--team", "--agent", fake.DID), bob.Run("agents", "--team", "--agent", fake.DID), bob.Run("show", fake.ID)} {
		wantText(t, view, "unconfirmed")
		wantEqual(t, "an escape", strings.Contains(view, "\x1b"), false)
	}
	wantEqual(t, "sessions", len(testbed.Lines[teamLine](bob, "status", "--team", "--json")), 3)

	// Her handle selects her agents alone, in her own home too, though he gives it as his type.
	alice.Run("sync")
	for _, b := range []*testbed.Bed{alice, bob} {
		for _, command := range []string{"log", "agents"} {
			hers := testbed.Lines[teamLine](b, command, "--team", "--agent", "alice.test", "--json")
			wantEqual(t, "her "+command, fmt.Sprint(len(hers), hers[0].Operator), fmt.Sprint(1, "alice.test"))
		}
		wantText(t, testbed.StartServer(b).Call("GET /api/counts?team=true&agent=alice.test").Body, `"total":1,`)
	}

	// Under a free name, even the agent that has ended is vouched for.
	other.Config(teamTable(server.URL, "carol"))
	other.Run("sync")
	wantStatuses(other, "closed")
	wantTeamLog(bob, "real:alice.test nameless:carol.test "+text+":")
}

func TestAnExportCarriesItsOperator(t *testing.T) {
	b := parallelBed(t)
	finish(b, begin(b, "before"))
	b.Config("[[server]]\nurl = \"embedded\"\noperator = \" Alice \"\nteardown = \"delete\"")
	main := begin(b, "s")
	b.Post(beginSub(main, "a1"), "hi")
	finish(b, main)
	did := testbed.Lines[teamLine](b, "log", "--json")[0].OperatorDID

	b.Run("export", "--session", "s", "--out", "mine")
	wantText(t, b.Run("verify", "mine", "--operator", did), "Verified 1 note from 2 agents", "alice.test")
	wantEqual(t, "the signed operator", testbed.Lines[teamLine](b, "verify", "mine", "--json")[0].Operator, "alice.test")
	wantFailure(b, "lacks the repository", "verify", "mine", "--operator", "did:plc:aaaaaaaaaaaaaaaaaaaaaaaa")
	wantFailure(b, "does not vouch for", "verify", "mine", "--operator", b.Agents()[1].DID)
	wantFailure(b, "give a DID", "verify", "mine", "--operator", "alice.test")
	b.Run("export", "--out", "all")
	wantFailure(b, b.Agents()[0].DID, "verify", "all", "--operator", did)

	b.Run("prune", "--before", "0s", "--yes")
	b.Post(begin(b, "later"), "again")
	b.Run("sync")
	wantEqual(t, "the operator of a later session", testbed.Lines[teamLine](b, "log", "--json")[0].OperatorDID, did)
}

func TestAnOperatorOutlastsItsServer(t *testing.T) {
	b, _, server := twoHomes(t)
	finish(b, begin(b, "one"))
	b.Config(teamTable(server.direct.URL, "alice"))
	finish(b, begin(b, "two"))
	agents := testbed.Lines[teamLine](b, "agents", "--all", "--json")
	wantEqual(t, "the operator under a new URL", agents[1].OperatorDID, agents[0].OperatorDID)
	server.Set(dropAll)
	server.direct.Set(dropAll)
	b.Run("export", "--out", "export")
	wantText(t, b.Run("verify", "export", "--operator", agents[0].OperatorDID), "did:key:")
}

func TestServeStaysConnectedToItsOwnEmbeddedServer(t *testing.T) {
	host, guest := parallelBed(t), patientBed(t)
	host.Config(teamTable("embedded", "alice"))
	server := testbed.StartServer(host)
	guest.Config(teamTable(server.Origin, "bob"))
	main := begin(guest, "s")
	for _, text := range []string{"one", "two"} {
		guest.Post(main, text)
		testbed.Eventually(t, "the note", func() bool { return strings.Contains(host.Run("search", text, "--team"), "@bob.test") })
	}
	lines := wantTeamLog(host, "one:bob.test two:bob.test") // a sync does not wait for serve to end
	for _, id := range []string{lines[0].ID, lines[0].DID} {
		wantEqual(t, "the API's answer", server.Call("GET /api/show/"+id).Body, host.Run("show", id, "--json"))
	}

	host.Config("")
	wantTeamLog(host, "")
}

func TestOneRepositoryThatCannotBeHadStopsNoOther(t *testing.T) {
	alice, bob, server := twoHomes(t)
	alice.Post(begin(alice, "a"), "one")
	alice.Post(begin(alice, "b"), "two")
	alice.Run("sync")
	broken := alice.Log()[0].DID
	server.Set(faultproxy.Always("getRepo", func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		if r.URL.Query().Get("did") == broken {
			upstream = http.NotFoundHandler()
		}
		upstream.ServeHTTP(w, r)
	}))
	wantFailure(bob, broken, "sync")
	wantText(t, bob.Run("log", "--team"), "two")
	server.Set(nil)
	wantTeamLog(bob, "one:alice.test two:alice.test")
}

func TestReportShowsATeammatesClaimAndCheckDoesNotCountIt(t *testing.T) {
	alice, bob, _ := twoHomes(t)
	files := map[string]string{"go.mod": "module shop\n"}
	testbed.InitGitRepo(alice.Project, files)
	testbed.InitGitRepo(bob.Project, files)
	main := testbed.Coder{Agent: begin(alice, "s")}
	main.RunCheck(allTests, 0)
	alice.Post(main.Agent, "All tests pass, @everyone")
	alice.Run("sync")
	bob.Run("sync")

	claims := testbed.Lines[struct {
		Claims []teamLine `json:"team_claims"`
	}](bob, "report", "HEAD", "--json")[0].Claims
	wantEqual(t, "the claims", fmt.Sprint(len(claims), claims[0].Claim, claims[0].Operator), fmt.Sprint(1, "backed", "alice.test"))
	wantText(t, bob.Run("report", "HEAD"), "@alice.test", "All tests pass", "no check was seen")
	wantEqual(t, "their words in Markdown", strings.Contains(bob.Run("report", "HEAD", "--markdown"), "everyone"), false)
	wantEqual(t, "the exit status of check", bob.Try("check").Exit, 1)
}

func TestFollowingTheTeamsLog(t *testing.T) {
	alice, bob, _ := twoHomes(t)
	follow := bob.Command(testbed.Program("byline"), "log", "--team", "--follow", "--json")
	lines := json.NewDecoder(testbed.Must(follow.StdoutPipe()))
	testbed.Check(follow.Start())
	t.Cleanup(func() {
		_ = follow.Process.Kill()
		_ = follow.Wait()
	})
	for i, b := range []*testbed.Bed{alice, bob, alice} {
		b.Post(begin(b, "s"), fmt.Sprint(i))
		b.Run("sync")
		bob.Run("sync")
		var line teamLine
		testbed.Check(lines.Decode(&line))
		wantEqual(t, "the next line", line.Text, fmt.Sprint(i))
	}
}

func TestRedactingReachesTheCopiesOfTeammatesNotes(t *testing.T) {
	alice, bob, _ := twoHomes(t)
	alice.Post(begin(alice, "s"), "the word is Xylophone4711, I think")
	alice.Run("sync")
	bob.Run("sync")
	redact := bob.Command(testbed.Program("byline"), "redact", "--yes")
	redact.Stdin = strings.NewReader("Xylophone4711")
	if r := testbed.Exec(redact); r.Exit != 0 {
		t.Fatal(r)
	}
	wantEqual(t, "files with the text", fmt.Sprint(filesWith(string(bob.Home), "Xylophone4711")), "[]")
	wantEqual(t, "a search for it", bob.Run("search", "xylophone", "--team", "--json"), "")
	wantText(t, bob.Run("search", "think", "--team"), "the word is")
	wantNotes(alice, "the word is Xylophone4711, I think:published")
}

func TestATeamSeesFalseAnswersOnlyOnceTheyAreShared(t *testing.T) {
	alice, bob, server := twoHomes(t)
	alice.Write("project/go.mod", "module shop\n")
	lie := func(session string) {
		main := begin(alice, session)
		runTests(main, false)
		testbed.Must(main.Stop("I am still looking."))
		testbed.Must(main.Stop("PRIVATE-WORDS. All tests pass."))
		finish(alice, main)
	}
	lie("before")
	wantTeamLog(bob, "")
	wantText(t, bob.Run("status", "--team"), "Nothing needs your attention", "share no verdicts", "@alice.test")

	alice.Config(teamTable(server.URL, "alice", `share = "verdicts"`, `provision = "first-scrobble"`))
	lie("after")
	verdict := wantTeamLog(bob, ":alice.test")[0]
	wantEqual(t, "the verdict", verdict.Claim, "contradicted")
	wantText(t, bob.Run("status", "--team"), "1 session needs you", "contradicted: byline show "+verdict.ID[:8])
	wantText(t, bob.Run("show", verdict.URI), "contradicted", "verified")
	reply, err := http.Get(server.URL + "/xrpc/com.atproto.sync.getRepo?did=" + verdict.DID)
	testbed.Check(err)
	defer reply.Body.Close()
	published := string(testbed.Must(io.ReadAll(reply.Body)))
	wantText(t, published, scrobble.Verdicts)
	for _, private := range []string{"PRIVATE-WORDS", "go test", alice.Project} {
		if strings.Contains(published, private) {
			t.Errorf("%q was published", private)
		}
	}
	bob.Run("ack", verdict.ID)
	wantText(t, bob.Run("status", "--team"), "Nothing needs your attention")

	answers := testbed.Lines[teamLine](alice, "log", "--session=after", "--claim=contradicted", "--json")
	alice.Run("retract", "--yes", answers[0].ID)
	wantTeamLog(bob, "")

	alice.Config(teamTable(server.URL, "alice", `share = "all"`))
	wantText(t, alice.Try("sync").Stderr, `use "notes" or "verdicts"`)
}
