package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

const reviewingConfig = "[[server]]\nurl = \"embedded\"\nreview = true\n"

func reviewingBed(t *testing.T) *testbed.Bed {
	b := parallelBed(t)
	b.Config(reviewingConfig)
	return b
}

func reviewingRemotely(t *testing.T, lines ...string) (*testbed.Bed, *remotePDS) {
	b, remote := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(remote.URL, append(lines, "review = true")...))
	return b, remote
}

func holdNote(b *testbed.Bed, text string) testbed.Note {
	b.Post(b.Main("s1", "opus"), text)
	held := testbed.Lines[testbed.Note](b, "review", "--json")
	return held[len(held)-1]
}

func timesSent(remote *remotePDS, text string) (n int) {
	for _, request := range remote.Requests("") {
		n += strings.Count(request.Body, text)
	}
	return n
}

// recordsOf returns the notes that the server holds, newest first.
func recordsOf(s testbed.Server, did string) []struct{ Value map[string]any } {
	var list struct {
		Records []struct{ Value map[string]any }
	}
	testbed.Check(json.Unmarshal([]byte(s.Send("GET /xrpc/com.atproto.repo.listRecords?collection="+pdstest.Notes+"&repo="+did).Body), &list))
	return list.Records
}

func TestSixApprovalsPublishOnce(t *testing.T) {
	b, remote := reviewingRemotely(t)
	draft, s := holdNote(b, "raced for"), testbed.StartServer(b)
	outcomes := make([]string, 6)
	var wg sync.WaitGroup
	for i := range 3 {
		wg.Go(func() {
			r := b.Try("review", "approve", draft.ID)
			outcomes[i] = fmt.Sprint(map[int]string{0: "won", 1: "lost"}[r.Exit], " ", strings.Contains(r.Stderr, "already approved"))
		})
		wg.Go(func() {
			r := s.Call("POST /api/review/" + draft.ID + "/approve")
			outcomes[3+i] = fmt.Sprint(map[int]string{http.StatusOK: "won", http.StatusConflict: "lost"}[r.Status], " ", strings.Contains(r.Body, "already approved"))
		})
	}
	wg.Wait()
	slices.Sort(outcomes)
	if want := append(slices.Repeat([]string{"lost true"}, 5), "won false"); !slices.Equal(outcomes, want) {
		t.Errorf("outcomes, and whether each was told why: %q, want %q", outcomes, want)
	}
	wantReply(t, "a late discard", s.Call("POST /api/review/"+draft.ID+"/discard"), http.StatusConflict)
	b.Run("sync")
	wantNotes(b, "raced for:published")
	if n := timesSent(remote, "raced for"); n != 1 {
		t.Errorf("the note was sent %d times", n)
	}
}

func TestADraftOutlivesItsSessionAndPostponesDeletion(t *testing.T) {
	b, remote := reviewingRemotely(t, withAdmin, deleting)
	kept, dropped := holdNote(b, "to keep"), holdNote(b, "to drop")
	testbed.Must(b.Main("s1", "opus").End("other"))
	want := func(when, account string, sent int) {
		t.Helper()
		b.Run("sync")
		if got, n := b.Agents()[0].Status, timesSent(remote, "to keep")+timesSent(remote, "to drop"); got != account || n != sent {
			t.Errorf("%s: the account is %s with %d notes sent, want %s with %d", when, got, n, account, sent)
		}
	}
	want("both held", "closed", 0)
	b.Run("review", "approve", kept.ID[:8])
	want("one approved", "closed", 1)
	b.Run("review", "discard", dropped.ID)
	want("the other discarded", "deleted", 1)
	wantNotes(b, "to keep:published to drop:discarded")
	wantText(t, b.Run("show", kept.ID), "approved at", "(cli)", "verified")
	wantFailure(b, "already discarded", "review", "approve", dropped.ID)
}

func TestAnApprovedNoteIsTheRecordItWouldHaveBeen(t *testing.T) {
	b := reviewingBed(t)
	b.Write("project/go.mod", "module shop\n")
	testbed.Must(b.Main("s1", "opus").Ran("go test ./...", 0, "ok"))
	draft := holdNote(b, "the same words")
	testbed.Must(b.Main("s1", "opus").Ran("go test ./...", 1, "FAIL"))
	b.Run("review", "approve", draft.ID)
	testbed.Must(b.Main("s1", "opus").Ran("go test ./...", 0, "ok"))
	b.Config("")
	b.Post(b.Main("s1", "opus"), "the same words")
	b.Run("sync")

	records := recordsOf(testbed.StartServer(b), draft.DID)
	direct, approved := records[0].Value, records[1].Value
	if at := testbed.Must(time.Parse(time.RFC3339, approved["createdAt"].(string))); draft.CreatedAt.Sub(at).Abs() >= time.Millisecond {
		t.Errorf("it is dated %v, and was written at %v", at, draft.CreatedAt)
	}
	direct["createdAt"], direct["byline"].(map[string]any)["turn"] = approved["createdAt"], draft.Turn
	if !reflect.DeepEqual(direct, approved) {
		t.Errorf("without review: %v\nwith it: %v", direct, approved)
	}
	wantFailure(b, "never a draft", "review", "discard", b.Log()[1].ID)
}

func TestADraftStaysTextAndNoToolResolvesIt(t *testing.T) {
	b := reviewingBed(t)
	holdNote(b, "safe\x1b[2J\u202e\rwords")
	if listed := b.Run("review"); strings.ContainsAny(listed, "\x1b\u202e\r") || !strings.Contains(listed, "words") {
		t.Errorf("review printed %q", listed)
	}
	if tools := testbed.Must(b.MCP().ListTools(t.Context(), nil)).Tools; len(tools) != 1 || tools[0].Name != "scrobble" {
		t.Errorf("the MCP server has %d tools", len(tools))
	}
}

func TestImpossibleReviewStatesCannotBeStored(t *testing.T) {
	b := reviewingBed(t)
	held, discarded := holdNote(b, "held").ID, holdNote(b, "discarded").ID
	b.Run("review", "discard", discarded)
	db := journalDB(b)
	defer db.Close()
	const how = `, resolved_via = 'cli', resolved_at = 1`
	for _, c := range []struct{ id, set, refusal string }{
		{held, `status = 'published'`, "CHECK"},
		{held, `status = 'discarded'`, "CHECK"},
		{held, `resolution = 'approved'` + how, "CHECK"},
		{held, `resolved_at = 1`, "CHECK"},
		{held, `status = 'queued', resolution = 'approved'`, "CHECK"},
		{held, `status = 'queued', resolution = 'discarded'` + how, "CHECK"},
		{held, `status = 'queued', resolution = 'approved', resolved_via = 'mcp', resolved_at = 1`, "CHECK"},
		{held, `status = 'queued', drafted = 0`, "cannot be edited"},
		{held, `text = 'my words'`, "cannot be edited"},
		{discarded, `status = 'queued'`, "CHECK"},
		{discarded, `status = 'queued', resolution = 'approved'`, "resolved once"},
	} {
		if _, err := db.Exec(`UPDATE entries SET `+c.set+` WHERE id = ?`, c.id); !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("SET %s: %v, want %q", c.set, err, c.refusal)
		}
	}
}

func TestApprovalSaysWhenTheNoteCannotBePublished(t *testing.T) {
	b, remote := reviewingRemotely(t)
	draft := holdNote(b, "too late")
	finish(b, b.Main("s1", "opus"))
	remote.lose(t, draft.DID)
	wantFailure(b, "cannot be published: its account is no longer on the server", "review", "approve", draft.ID)
	wantNotes(b, "too late:failed")
}
