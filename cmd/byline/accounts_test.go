package main

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestRecordsOnTheServer(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "secret-session")
	testbed.Must(beginSub(main, "a").Post(t.Context(), b.MCP(), standin.Fields{"text": "hi", "emoji": "👋"}))
	b.Run("sync")

	parent, agent, note := b.Agents()[0].DID, b.Agents()[1], b.Log()[0]
	record := server.records(agent.DID, scrobble.Notes)[0]
	delete(record, "createdAt")
	wantEqual(t, "the note", fmt.Sprint(record), fmt.Sprint(standin.Fields{
		"$type": scrobble.Notes, "text": "hi", "emoji": "👋", "model": "haiku", "agentType": "Explore", "parent": parent,
		"byline": standin.Fields{"version": 1, "effort": "medium", "turn": note.Turn},
	}))
	wantText(t, fmt.Sprint(server.records(agent.DID, scrobble.Agents)), "harness:claude-code", "type:Explore", "parent:"+parent)
	wantText(t, fmt.Sprint(server.records(agent.DID, scrobble.Profiles)), "val:bot")
	wantEqual(t, agent.Handle+" is a good handle", regexp.MustCompile(`^agent-[a-z2-7]{12}\.`).MatchString(agent.Handle), true)
}

func TestTeardownModes(t *testing.T) {
	for name, c := range map[string]struct {
		config, status string
		held, active   bool
	}{
		"deactivate":       {withAdmin, "closed", true, false},
		"retention passed": {withAdmin + "\nretention = \"0s\"", "deleted", false, false},
		"delete":           {withAdmin + "\nteardown = \"delete\"", "deleted", false, false},
		"keep":             {withAdmin + "\nteardown = \"keep\"\nretention = \"0s\"", "closed", true, true},
	} {
		t.Run(name, func(t *testing.T) {
			b := parallelBed(t)
			server := newRemotePDS(t)
			b.Config(serverTable(server.URL, c.config))
			main := begin(b, "s")
			b.Post(main, "hi")
			finish(b, main)
			wantStatuses(b, c.status)
			note := b.Log()[0]
			active, held := server.accounts()[note.DID]
			wantEqual(t, "held and active on the server", [2]bool{held, active}, [2]bool{c.held, c.active})
			wantText(t, b.Run("show", note.ID), "verified", "archive")

			wantEqual(t, "a resume keeps the DID", didOf(t, begin(b, "s")) == note.DID, c.held)
			b.Run("sync")
			wantStatuses(b, map[bool]string{true: "open", false: "deleted open"}[c.held])
		})
	}
}

func TestDeletingNeedsTheAdminPassword(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, deleting))
	testbed.Must(begin(b, "one").End("other"))
	wantText(t, b.Try("sync").Stderr, "needs admin_password")
	finish(b, begin(b, "two"))
	wantStatuses(b, "closed closed")
	wantText(t, b.Try("doctor").Stdout, "can only be deactivated")
	wantEqual(t, "notices", strings.Count(string(testbed.Must(os.ReadFile(b.Home.Log()))), "needs admin_password"), 1)

	b.Config(serverTable(server.URL, deleting, `admin_password = "wrong-5e2b"`))
	wantFailure(b, "check admin_password", "sync")
	b.Config(serverTable(server.URL, deleting, withAdmin))
	b.Run("sync")
	wantStatuses(b, "deleted deleted")
}

func TestPinPostponesDeletion(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable("embedded", deleting))
	main := begin(b, "s")
	did := didOf(t, main)
	wantText(t, b.Run("pin", did), "pinned")
	finish(b, main)
	wantStatuses(b, "closed")
	b.Run("unpin", did[:14])
	b.Run("sync")
	wantStatuses(b, "deleted")
	wantFailure(b, "no agent matches", "pin", "did:plc:nobody")
}

func TestNoteForAClosedAccountReopensAndClosesIt(t *testing.T) {
	b := parallelBed(t)
	main := begin(b, "s")
	stamp, turn := stampFor(t, main, "late")
	finish(b, main)
	testbed.Must(b.MCP().Call(t.Context(), turn, stamp))
	b.Run("sync")
	wantStatuses(b, "closed")
	wantText(t, b.Run("show", b.Log()[0].ID), "verified: against the signed repository in its archive")
}

func TestNotesAreRefusedOnceDeletionBegins(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, withAdmin, deleting))
	main := begin(b, "s")
	stamp, turn := stampFor(t, main, "late")
	arrived, release := server.hold(t, "deleteAccount")
	testbed.Must(hasty(b, main).End("other"))
	<-arrived
	wantRefusal(b, turn, stamp, "has been deleted")
	release()
	b.Run("sync")
	wantNotes(b, "")
}

func TestResumeDuringACloseEndsOpen(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, withAdmin, deleting))
	main := begin(b, "s")
	did := didOf(t, main)
	arrived, release := server.hold(t, "deactivateAccount")
	testbed.Must(hasty(b, main).End("other"))
	<-arrived
	// The hook gets the state lock, although a sync is in the middle of a request.
	testbed.Must(hasty(b, main).Start())
	wantEqual(t, "the DID", didOf(t, main), did)
	release()
	testbed.Eventually(t, "the closing sync to reopen it", func() bool { return len(server.Requests("activateAccount")) == 1 })
	b.Run("sync")
	wantStatuses(b, "open")
	wantEqual(t, "active", server.accounts()[did], true)
}

func TestNewSpellingOfAURLAdopts(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main, idle := begin(b, "s"), begin(b, "idle")
	did := didOf(t, main)
	finish(b, main) // it is adopted even while deactivated
	finish(b, idle)
	b.Config(serverTable(server.direct.URL))
	b.Post(begin(b, "s"), "hi")
	b.Run("sync")
	wantEqual(t, "the account", b.Agents()[0].DID+" "+b.Agents()[0].Server, did+" "+server.direct.URL)
	wantEqual(t, "notes on the server", len(server.records(did, scrobble.Notes)), 1)

	b.Config(serverTable(server.direct.URL, withAdmin, `retention = "0s"`))
	b.Run("sync")
	wantStatuses(b, "open deleted")
}

func TestAnotherServerGivesANewAccount(t *testing.T) {
	b := parallelBed(t)
	first, second := newRemotePDS(t), newRemotePDS(t)
	b.Config(serverTable(first.URL))
	main := begin(b, "s")
	old := didOf(t, main)
	b.Run("sync")

	second.Set(dropAll)
	b.Config(serverTable(second.URL))
	wantText(t, testbed.Must(main.Stamp("t", standin.Fields{"text": "hi"})).Stderr, second.URL)
	wantStatuses(b, "open") // it could not answer, so nothing is adopted or created

	second.Set(nil)
	first.Set(dropAll)
	wantFailure(b, first.URL, "sync") // the old account is still owed its teardown
	fresh := didOf(t, main)
	wantEqual(t, "the new server has it", second.accounts()[fresh], true)
	first.Set(nil)
	b.Run("sync")
	wantStatuses(b, "closed open")
	wantEqual(t, "the old account is active", first.accounts()[old], false)

	password := func(p *remotePDS) string {
		return regexp.MustCompile(`"password":"(\w+)"`).FindStringSubmatch(p.Requests("createAccount")[0].Body)[1]
	}
	token := first.Requests("putRecord")[0].Header.Get("Authorization")
	for _, r := range second.Requests("") {
		if strings.Contains(r.Body, password(first)) || r.Header.Get("Authorization") == token {
			t.Fatalf("the first server's credential went to the second in %s", r.Method)
		}
	}
}

func TestAccountLostByItsServer(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Run("sync")
	server.lose(t, didOf(t, main))
	b.Post(main, "one")
	b.Run("sync")
	b.Post(main, "two")
	b.Run("sync")
	wantStatuses(b, "deleted open")
	wantNotes(b, "one:failed two:published")
}
