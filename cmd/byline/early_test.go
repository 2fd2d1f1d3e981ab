package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// texts lists the notes that a server holds for a DID, oldest first.
func (p *remotePDS) texts(did string) string {
	var texts []any
	for _, record := range p.records(did, scrobble.Notes) {
		texts = append(texts, record["text"])
	}
	return fmt.Sprint(texts)
}

func TestASessionThatRanWhollyInAnOutageArrivesWhole(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping))
	server.Set(dropAll)
	main := begin(b, "s")
	child := beginSub(main, "a1")
	grandchild := beginSub(child, "a2")
	beginSub(main, "silent")
	wantText(t, b.Post(grandchild, "one"), "queued")
	b.Post(main, "two")
	b.Post(grandchild, "three")
	testbed.Must(main.End("other"))
	wantFailure(b, "cannot create an account", "sync")
	wantNotes(b, "one:queued two:queued three:queued")
	early := b.Log()[0]
	wantEqual(t, "a DID or a URI", early.DID+early.URI, "")
	wantText(t, b.Run("show", early.ID), "one")

	server.Set(nil)
	atOnce(3, func(int) { b.Try("sync") })
	b.Run("sync")
	wantNotes(b, "one:published two:published three:published")
	agents := b.Agents()
	wantEqual(t, "the accounts", len(server.accounts()), 3)
	wantEqual(t, "the note's id", b.Log()[0].ID, early.ID)
	wantEqual(t, "the main agent's notes", server.texts(agents[0].DID), "[two]")
	wantEqual(t, "the grandchild's notes", server.texts(agents[2].DID), "[one three]")
	wantEqual(t, "the signed parent", server.records(agents[2].DID, scrobble.Notes)[0]["parent"], any(agents[1].DID))
	wantEqual(t, "its parent's parent", server.records(agents[1].DID, scrobble.Agents)[0]["parent"], any(agents[0].DID))
	wantText(t, b.Run("show", early.ID), "verified")
}

func TestAStampWithoutADIDIsAsHardToForge(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping))
	server.Set(dropAll)
	main := begin(b, "s")
	sub := beginSub(main, "a1")
	stamped, turn := stampFor(t, sub, "mine")
	if proof := stamped["_proof"].(string); !strings.HasPrefix(proof, "v2.") || stamped["_did"] != nil {
		t.Fatalf("the stamp is %v", stamped)
	}

	wantEqual(t, "the hook, on another's stamp", testbed.Must(main.Stamp(turn, stamped)).Output.Decision, "deny")
	wantEqual(t, "the hook, on another's name", testbed.Must(sub.Stamp("t", standin.Fields{"text": "x", "_agent": "s"})).Output.Decision, "deny")
	for key, value := range map[string]any{"_agent": "s", "_did": "did:plc:x", "_parent": "did:plc:x", "text": "other"} {
		altered := maps.Clone(stamped)
		altered[key] = value
		wantRefusal(b, turn, altered, "forged")
	}
	wantRefusal(b, "another turn", stamped, "another tool call")

	// It stays good, once, after the agent has got its DID.
	server.Set(nil)
	b.Run("sync")
	wantEqual(t, "a second wiring of the hook", testbed.Must(sub.Stamp(turn, stamped)).Output.Decision, "")
	testbed.Must(b.MCP().Call(t.Context(), turn, stamped))
	testbed.Must(b.MCP().Call(t.Context(), turn, stamped))
	b.Post(sub, "later")
	finish(b, main)
	wantEqual(t, "its notes", server.texts(b.Agents()[1].DID), "[mine later]")
}

func TestADraftFromAnOutageIsPublishedWhenApproved(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping, "review = true"))
	server.Set(dropAll)
	main := begin(b, "s")
	wantText(t, b.Post(main, "draft"), "held")
	testbed.Must(main.End("other"))
	server.Set(nil)
	b.Run("sync")
	wantEqual(t, "accounts for a draft", len(server.accounts()), 0)
	b.Run("review", "approve", b.Log()[0].ID)
	b.Run("sync")
	wantNotes(b, "draft:published")
}

func TestANoteWaitsForItsParentsAccount(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping))
	main := begin(b, "s")
	server.Set(faultproxy.Always("createAccount", faultproxy.Drop))
	parent := beginSub(main, "a1")
	server.Set(onAccount(b.Agents()[1].Handle, faultproxy.Drop))
	child := beginSub(parent, "a2") // it gets its account before anything says whose child it is
	didOf(t, child)
	wantText(t, b.Post(child, "one"), "queued")
	testbed.Must(main.End("other"))
	server.Set(nil)
	b.Run("sync")
	agents := b.Agents()
	wantEqual(t, "the signed parent", server.records(agents[2].DID, scrobble.Notes)[0]["parent"], any(agents[1].DID))
}
