package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// wantNowhere checks that no file in the home has a text.
func wantNowhere(b *testbed.Bed, text string) {
	b.T.Helper()
	wantEqual(b.T, "the files that hold the text", fmt.Sprint(filesWith(string(b.Home), text)), "[]")
}

// exported returns what verify says of a new export.
func exported(b *testbed.Bed) string {
	b.T.Helper()
	b.Run("export", "--out", "proof")
	return b.Run("verify", "--json", "proof")
}

func TestRetractRemovesOneNoteAndLeavesTheRestWhole(t *testing.T) {
	for _, status := range []string{"open", "closed"} {
		t.Run(status, func(t *testing.T) {
			b := parallelBed(t)
			a := begin(b, "s")
			b.Post(a, "before")
			b.Post(a, "regrettable remark")
			finish(b, a) // so that there is an archive
			if status == "open" {
				testbed.Must(a.Start())
			}
			notes := b.Log()

			wantText(t, b.Run("retract", notes[1].URI), "Retracted "+notes[1].ID, "relays", "rotate")
			b.Run("retract", notes[1].ID) // the second time changes nothing
			wantNotes(b, "before:published :retracted")
			wantStatuses(b, status)
			wantNowhere(b, "regrettable")
			wantEqual(t, "the search", b.Run("search", "--json", "regrettable"), "")
			wantText(t, b.Run("show", notes[0].ID), "verified")
			wantText(t, b.Run("show", notes[1].ID), "retracted")
			proof := exported(b)
			wantText(t, proof, "before")
			wantEqual(t, "the note in the export", strings.Contains(proof, "regrettable"), false)
		})
	}
}

func TestRetractTakesDraftsAndAnswers(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable("embedded", "review = true"))
	a := begin(b, "s")
	b.Post(a, "regrettable draft")
	b.Post(a, "regrettable discard")
	drafts := b.Log()
	b.Run("review", "discard", drafts[1].ID)
	local, public := answerOf(b, a, "regrettable answer"), answerOf(b, a, "regrettable and public")
	b.Run("publish", "--yes", public)

	for _, id := range []string{drafts[0].ID, drafts[1].ID, local, public} {
		b.Run("retract", id)
	}
	wantNotes(b, ":retracted :retracted")
	wantNowhere(b, "regrettable")
	wantFailure(b, "it was retracted", "review", "approve", drafts[0].ID)
	wantFailure(b, "is retracted", "publish", "--yes", local)
	wantFailure(b, "unknown id", "retract", "nothing")
}

func TestARetractionOutlastsAnOutage(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, keeping))
	a := begin(b, "s")
	b.Post(a, "before")
	b.Post(a, "regrettable remark")
	finish(b, a)
	doomed := b.Log()[1]

	// A proxy that answers for the server, and deletes nothing, is not believed.
	for _, fault := range []faultproxy.Fault{faultproxy.ServerError(), faultproxy.Answer(200, "{}")} {
		server.Set(faultproxy.Always("deleteRecord", fault))
		wantFailure(b, doomed.URI+" is retracted, but may still be on "+server.URL, "retract", doomed.ID)
	}
	wantNowhere(b, "regrettable")
	wantFailure(b, doomed.URI, "sync")
	wantText(t, b.Try("doctor").Stdout, doomed.URI)
	wantFailure(b, "no agent with a repository", "export", "--out", "proof")
	b.Run("prune", "--before", "0m", "--yes")

	server.Set(nil)
	b.Run("sync")
	wantEqual(t, "the records on the server", len(server.records(doomed.DID, scrobble.Notes)), 1)
	wantStatuses(b, "closed")
	wantText(t, exported(b), "before")
}

func TestRetractWarnsBeforeItRemovesADeletedAccountsArchive(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable(newRemotePDS(t).URL, withAdmin, deleting))
	a := begin(b, "s")
	b.Post(a, "before")
	b.Post(a, "regrettable remark")
	finish(b, a)
	wantStatuses(b, "deleted")
	notes := b.Log()

	wantFailure(b, "its other notes will read `unchecked`", "retract", notes[1].ID)
	wantText(t, b.Run("show", notes[1].ID), "regrettable", "verified")

	b.Run("retract", "--yes", notes[1].ID)
	wantNowhere(b, "regrettable")
	wantText(t, b.Run("show", notes[0].ID), "before", "unchecked", "has no archive")
	b.Run("sync")
}
