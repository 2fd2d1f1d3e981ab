package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/serve/servetest"
	"github.com/byline-dev/byline/internal/spool"
	"github.com/byline-dev/byline/internal/testbed"
	"github.com/byline-dev/byline/state"
)

func wantReply(t *testing.T, what string, got servetest.Reply, status int) {
	t.Helper()
	if got.Status != status {
		t.Errorf("%s: status %d, want %d: %.200s", what, got.Status, status, got.Body)
	}
}

func TestServeChecksTheHost(t *testing.T) {
	s := servetest.Start(parallelBed(t), "--url", "https://pds.example.com")
	for host, want := range map[string]int{
		"localhost:1": 200, "127.0.0.1": 200, "[::1]:1": 200, "PDS.example.com": 200,
		"other.example.com": 403, "localhost.example.com": 403, "192.0.2.1": 403,
	} {
		for _, request := range []string{"GET /", "GET /api/board", "GET /xrpc/com.atproto.sync.listRepos"} {
			wantReply(t, request+" as "+host, s.Call(request, "Host", host), want)
		}
	}
}

func TestPageNeedsItsToken(t *testing.T) {
	b := reviewingBed(t)
	draft := holdNote(b, "a draft")
	s := servetest.Start(b)
	earlier := servetest.Start(b).Token
	for _, request := range []string{"GET /", "GET /api/board", "GET /api/show/" + draft.ID, "POST /api/review/" + draft.ID + "/approve", "POST /api/review/" + draft.ID + "/discard"} {
		wantReply(t, request, s.Send(request), 401)
		wantReply(t, request+" with a cookie", s.Send(request, "Cookie", "token="+s.Token), 401)
		for _, wrong := range []string{"", earlier, s.Token[1:], s.Token + "A"} {
			wantReply(t, request, s.Send(request+"?token="+wrong), 401)
			wantReply(t, request, s.Send(request, "Authorization", "Bearer "+wrong), 401)
		}
	}
	wantNotes(b, "a draft:held")
	wantReply(t, "a script", s.Send("GET /static/"+earlier+"/main.js"), 401)
	wantReply(t, "a script", s.Send("GET /static/"+s.Token+"/main.js"), 200)

	page := s.Send("GET /?token=" + s.Token)
	wantReply(t, "the link", page, 200)
	for name, want := range map[string]string{
		"Content-Security-Policy": "default-src 'none'", "X-Content-Type-Options": "nosniff",
		"Referrer-Policy": "no-referrer", "Cache-Control": "no-store", "X-Frame-Options": "DENY",
	} {
		if got := page.Header.Get(name); !strings.Contains(got, want) || strings.Contains(got, "unsafe") {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestPageRefusesOtherOrigins(t *testing.T) {
	b := reviewingBed(t)
	approve := "POST /api/review/" + holdNote(b, "a draft").ID + "/approve"
	s := servetest.Start(b, "--url", "https://pds.example.com")
	for _, header := range [][]string{
		{"Origin", "http://127.0.0.1:1"}, {"Origin", "https://example.com"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "same-site"}, {"Sec-Fetch-Site", "cross-site"},
	} {
		for _, request := range []string{"GET /", "GET /api/board", approve} {
			wantReply(t, fmt.Sprint(request, header), s.Call(request, header...), 403)
		}
	}
	wantNotes(b, "a draft:held")
	wantReply(t, "through a proxy", s.Call("GET /api/board", "Origin", "https://pds.example.com"), 200)
	wantReply(t, "its own origin", s.Call(approve, "Origin", s.Origin, "Sec-Fetch-Site", "same-origin"), 200)
}

func TestServeAdmitsNoWriteWithoutACredential(t *testing.T) {
	b := parallelBed(t)
	b.Post(b.Main("s1", "opus"), "mine")
	b.Run("sync")
	s, did := servetest.Start(b), b.Log()[0].DID
	body := fmt.Sprintf(`{"handle":"new.test","email":"new@example.com","password":"a long password","inviteCode":"","identifier":%[1]q,
		"did":%[1]q,"repo":%[1]q,"collection":"com.vibescrobble.scrobble","rkey":"a","record":{"$type":"com.vibescrobble.scrobble"}}`, did)
	for method, want := range map[string]int{
		"server.createAccount": 400, "server.createSession": 401, "server.deactivateAccount": 401,
		"repo.createRecord": 401, "repo.putRecord": 401, "repo.deleteRecord": 401, "admin.deleteAccount": 401,
	} {
		request := "POST /xrpc/com.atproto." + method + " " + body
		wantReply(t, method, s.Send(request), want)
		for _, credential := range []string{"Bearer " + s.Token, "Basic YWRtaW46"} { // the page's, and admin with no password
			if got := s.Send(request, "Authorization", credential); got.Status/100 != 4 {
				t.Errorf("%s with %s: status %d", method, credential, got.Status)
			}
		}
	}
	if repos, records := s.Send("GET /xrpc/com.atproto.sync.listRepos").Body, recordsOf(s, did); strings.Count(repos, "did:plc:") != 1 || len(records) != 1 {
		t.Errorf("the server changed: %s %v", repos, records)
	}
}

func TestServeStreamsWhatAnotherProcessWrites(t *testing.T) {
	b := parallelBed(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, servetest.Start(b).Origin+"/xrpc/com.atproto.sync.subscribeRepos", nil) //nolint:bodyclose // Dial does
	testbed.Check(err)
	defer func() { _ = conn.CloseNow() }()
	b.Post(b.Main("s1", "opus"), "through the firehose")
	for frame := []byte{}; !bytes.Contains(frame, []byte("through the firehose")); {
		if _, frame, err = conn.Read(ctx); err != nil {
			t.Fatalf("the note never came: %v", err)
		}
	}
}

type pageBoard struct {
	Entries []testbed.Note
	Older   bool
	Agents  []struct {
		ID        string
		StartedBy string `json:"started_by"`
		Working   bool
	}
	Projects []string
	Sessions []struct{ ID string }
}

func boardOf(s servetest.Server, query string) (board pageBoard) {
	testbed.Check(json.Unmarshal([]byte(s.Call("GET /api/board?"+query).Body), &board))
	return board
}

func TestBoardFiltersAndSaysWhenNothingChanged(t *testing.T) {
	b := parallelBed(t)
	s, lead := servetest.Start(b), b.Main("s1", "opus")
	testbed.Must(lead.Start())
	sub := testbed.Must(lead.Spawn("a1", "reviewer", "haiku", "Review"))
	b.Post(sub, "reading the SQL")
	other := *b.Harness
	other.Project = b.UserHome
	b.Post(other.Main("s2", "opus"), "elsewhere")
	b.Run("sync")

	tag := s.Call("GET /api/board").Header.Get("ETag")
	wantReply(t, "no change", s.Call("GET /api/board", "If-None-Match", tag), http.StatusNotModified)
	testbed.Must(sub.Stop(strings.Repeat("é ", 2000) + "Needle"))
	wantReply(t, "a hook's write", s.Call("GET /api/board", "If-None-Match", tag), 200)

	for query, want := range map[string]string{
		"":                                      "3 [{s1  true} {s1+a1 s1 false} {s2  true}] 2 [{s2} {s1}]",
		"session=s2":                            "1 [{s2  true}] 2 [{s2} {s1}]",
		"project=" + url.QueryEscape(b.Project): "2 [{s1  true} {s1+a1 s1 false}] 2 [{s1}]",
		"text=sql+READ":                         "1 [{s1  true} {s1+a1 s1 false}] 2 [{s2} {s1}]",
		"text=%22+OR+*":                         "0 [] 2 [{s2} {s1}]",
	} {
		board := boardOf(s, query)
		if got := fmt.Sprint(len(board.Entries), board.Agents, len(board.Projects), board.Sessions); got != want {
			t.Errorf("?%s gives %s, want %s", query, got, want)
		}
	}
	b.Run("sync")
	answer := boardOf(s, "text=needle").Entries[0]
	if !strings.HasSuffix(answer.Text, "é Needle") || len(answer.Text) > 600 {
		t.Errorf("the excerpt is %q", answer.Text)
	}
	if got, want := s.Call("GET /api/show/"+answer.ID).Body, b.Run("show", answer.ID, "--json"); got != want {
		t.Errorf("the page shows %s\nand the command %s", got, want)
	}
	wantReply(t, "a long search", s.Call("GET /api/board?text="+strings.Repeat("x", 1001)), 400)
	wantReply(t, "a bad time", s.Call("GET /api/board?until=noon"), 400)
	wantReply(t, "an unknown id", s.Call("GET /api/show/000"), 404)
}

func TestBoardPagesLoseNoEntryToATie(t *testing.T) {
	const total = 1250
	b := parallelBed(t)
	begin(b, "s1")
	b.Run("sync")
	var answers []spool.Item
	for i := range total {
		answers = append(answers, spool.Item{Kind: spool.Answer, ID: fmt.Sprint("a", i), Agent: testbed.Must(state.NewKey("s1", "")), At: time.Unix(int64(1+i/7), 0), Text: "same"})
	}
	j := testbed.Must(journal.Open(t.Context(), b.Home.Journal()))
	defer j.Close()
	testbed.Check(j.Import(t.Context(), answers)) // the spool would set their times
	s, seen, pages := servetest.Start(b), map[string]bool{}, 0
	for until, older := "", true; older; pages++ {
		board := boardOf(s, "text=same&until="+until)
		for _, e := range board.Entries {
			seen[e.ID], until = true, e.CreatedAt.Format(time.RFC3339Nano)
		}
		older = board.Older
	}
	if len(seen) != total || pages != 12 {
		t.Errorf("%d entries in %d pages, want %d in 12", len(seen), pages, total)
	}
}
