package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func wantReply(t *testing.T, what string, got testbed.Reply, status int) {
	t.Helper()
	if got.Status != status {
		t.Errorf("%s: status %d, want %d: %.200s", what, got.Status, status, got.Body)
	}
}

func TestServeChecksTheHost(t *testing.T) {
	s := testbed.StartServer(parallelBed(t), "--url", "https://pds.example.com")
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
	s := testbed.StartServer(b)
	earlier := testbed.StartServer(b).Token
	for _, request := range []string{"GET /", "GET /api/board", "GET /api/show/" + draft.ID, "POST /api/review/" + draft.ID + "/approve", "POST /api/review/" + draft.ID + "/discard",
		"GET /api/version", "GET /api/overview", "GET /api/counts", "GET /api/lanes", "GET /api/sheet/" + draft.ID, "POST /api/retract/" + draft.ID,
		"POST /api/ack", "POST /api/unack"} {
		wantReply(t, request, s.Send(request), 401)
		wantReply(t, request+" with a cookie", s.Send(request, "Cookie", "token="+s.Token), 401)
		for _, wrong := range []string{"", earlier, s.Token[1:], s.Token + "A"} {
			wantReply(t, request, s.Send(request+"?token="+wrong), 401)
			wantReply(t, request, s.Send(request, "Authorization", "Bearer "+wrong), 401)
		}
	}
	wantNotes(b, "a draft:held")
	wantReply(t, "in the query", s.Send("GET /api/board?token="+s.Token), 200)
	wantReply(t, "a scheme in lower case", s.Send("GET /api/board", "Authorization", "bearer "+s.Token), 200)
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

func TestARestartEndsAllAccess(t *testing.T) {
	b := parallelBed(t)
	first := testbed.StartServer(b)
	wantReply(t, "a way to outlive the token", first.Call("GET /api/ticket"), 404)
	testbed.Check(first.Process.Kill())
	_, _ = first.Process.Wait()
	second := testbed.StartServer(b, "--listen", strings.TrimPrefix(first.Origin, "http://"))
	wantReply(t, "the old token", second.Send("GET /api/board?token="+first.Token), 401)
	wantReply(t, "a tab of the last release", second.Send(fmt.Sprintf("POST /api/reconnect?ticket=%d.a", time.Now().Unix())), 401)
	if shell := second.Send("GET /"); strings.Contains(shell.Body, second.Token) || shell.Header.Get("Byline-Mark") != "" {
		t.Errorf("with no token, the page gave %v", shell)
	}
}

func TestServeOpensABrowserWithoutShowingItTheToken(t *testing.T) {
	b := parallelBed(t)
	opened := filepath.Join(b.Root, "opened")
	browser := b.Write(filepath.Join(b.Root, "browser"), "#!/bin/sh\necho \"$1\" > "+opened+".new && mv "+opened+".new "+opened+"\n")
	testbed.Check(os.Chmod(browser, 0o700))
	b.Env = append(b.Env, "BROWSER="+browser)
	s := testbed.StartServer(b, "--open")
	testbed.Eventually(t, "the browser is started", func() bool {
		_, err := os.Stat(opened)
		return err == nil
	})
	link := strings.TrimSpace(string(testbed.Must(os.ReadFile(opened))))
	if strings.Contains(link, s.Token) {
		t.Errorf("any user can read the token in the browser's arguments: %s", link)
	}
	request := "GET " + strings.TrimPrefix(link, s.Origin)
	wantReply(t, "a guess", s.Send(request+"A"), 401)
	wantReply(t, "the first use", s.Send(request), 200)
	wantReply(t, "a second use", s.Send(request), 401)
}

func TestPageRefusesOtherOrigins(t *testing.T) {
	b := reviewingBed(t)
	approve := "POST /api/review/" + holdNote(b, "a draft").ID + "/approve"
	s := testbed.StartServer(b, "--url", "https://pds.example.com")
	for _, header := range [][]string{
		{"Origin", "http://127.0.0.1:1"}, {"Origin", "https://example.com"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "same-site"}, {"Sec-Fetch-Site", "cross-site"},
	} {
		for _, request := range []string{"GET /", "GET /api/board", "GET /assets/a/main.js", approve} {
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
	s, did := testbed.StartServer(b), b.Log()[0].DID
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
	conn, _, err := websocket.Dial(ctx, testbed.StartServer(b).Origin+"/xrpc/com.atproto.sync.subscribeRepos", nil) //nolint:bodyclose // Dial does
	testbed.Check(err)
	defer func() { _ = conn.CloseNow() }()
	b.Post(b.Main("s1", "opus"), "through the firehose")
	for frame := []byte{}; !bytes.Contains(frame, []byte("through the firehose")); {
		if _, frame, err = conn.Read(ctx); err != nil {
			t.Fatalf("the note never came: %v", err)
		}
	}
}

func TestThePortGivesAwayNoDraftAndNoDeletedNote(t *testing.T) {
	b := parallelBed(t)
	b.Config(reviewingConfig + deleting)
	s := testbed.StartServer(b)
	for _, c := range [][3]string{{"gone", "private, once deleted", "approve"}, {"s1", "private, discarded", "discard"}, {"s1", "public", "approve"}} {
		b.Post(b.Main(c[0], "opus"), c[1])
		b.Run("review", c[2], testbed.Lines[testbed.Note](b, "review", "--json")[0].ID)
	}
	holdNote(b, "private, held")
	testbed.Must(b.Main("gone", "opus").End("other"))
	b.Run("sync")

	var read string
	for _, note := range b.Log() {
		query := fmt.Sprintf("?did=%[1]s&repo=%[1]s&collection=%s&rkey=%s", note.DID, pdstest.Notes, path.Base(note.URI))
		for _, method := range []string{"repo.describeRepo", "repo.getRecord", "repo.listRecords", "sync.getRecord", "sync.getRepo"} {
			read += s.Send("GET /xrpc/com.atproto." + method + query).Body
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, s.Origin+"/xrpc/com.atproto.sync.subscribeRepos?cursor=0", nil) //nolint:bodyclose // Dial does
	testbed.Check(err)
	defer func() { _ = conn.CloseNow() }()
	// The deletion is the last event.
	for frame := []byte{}; !bytes.Contains(frame, []byte("deleted")); read += string(frame) {
		_, frame, err = conn.Read(ctx)
		testbed.Check(err)
	}
	if strings.Contains(read, "private") || !strings.Contains(read, "public") {
		t.Errorf("without a credential, the port gave %q", read)
	}
}
