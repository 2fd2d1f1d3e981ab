package team_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/coder/websocket"
	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/internal/reconcile/team"
	"github.com/byline-dev/byline/pds"
)

// world is a server, one teammate's account on it, and a home that reads it through a proxy.
type world struct {
	t      *testing.T
	file   string
	direct string // the server's URL without the proxy
	proxy  *faultproxy.Proxy
	home   *app.Home
	mate   *pds.Account
	keys   *syntax.TIDClock
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, file: filepath.Join(t.TempDir(), "pds.db"), keys: syntax.NewTIDClock(0)}
	server := testbed.Must(localpds.Open(t.Context(), w.file))
	t.Cleanup(func() { server.Close() })
	handler := server.Handler(localpds.Options{InviteCode: "invite"})
	direct := httptest.NewServer(handler)
	t.Cleanup(direct.Close)
	w.direct, w.proxy = direct.URL, faultproxy.Wrap(t, handler)
	dir := home.Dir(t.TempDir())
	testbed.Check(os.WriteFile(dir.Config(), fmt.Appendf(nil, "[[server]]\nurl = %q\nteam = true", w.proxy.URL), 0o600))
	w.home = testbed.Must(app.Open(t.Context(), dir, zerolog.Nop()))
	t.Cleanup(func() { w.home.Close() })
	w.mate = w.join("mate")
	return w
}

func (w *world) join(name string) *pds.Account {
	client := testbed.Must(pds.New(w.direct, nil))
	signup := pds.Signup{Handle: name + ".test", Email: name + "@agents.invalid", Password: "x", InviteCode: "invite"}
	return client.Account(testbed.Must(client.CreateAccount(w.t.Context(), signup)), "x", nil)
}

// post writes a note, with more fields as names and values in turn, and returns its key.
func (w *world) post(text any, more ...any) string {
	rkey := w.keys.Next().String()
	record := scrobble.Record{"$type": scrobble.Notes, "text": text, "createdAt": syntax.DatetimeNow().String()}
	for i := 0; i < len(more); i += 2 {
		record[more[i].(string)] = more[i+1]
	}
	testbed.Check(w.mate.Put(w.t.Context(), scrobble.Notes, rkey, record))
	return rkey
}

func (w *world) sync() error {
	return w.home.Reconciler.Sync(w.t.Context(), reconcile.Pass{By: reconcile.Person, Only: team.Kind})
}

// want syncs, and checks the notes that were copied and the count of what was skipped.
func (w *world) want(texts string, skipped int) {
	w.t.Helper()
	if err := w.sync(); err != nil {
		w.t.Fatal(err)
	}
	var got []string
	for e, err := range w.home.Journal.Entries(w.t.Context(), journal.Filter{Team: true}, journal.OldestFirst) {
		testbed.Check(err)
		got = append(got, e.Text)
	}
	read := testbed.Must(w.home.Journal.TeamServer(w.t.Context(), w.proxy.URL))
	if strings.Join(got, " ") != texts || read.Skipped != skipped {
		w.t.Fatalf("got %q and skipped %d (%s), want %q and %d", got, read.Skipped, read.Why, texts, skipped)
	}
}

func (w *world) wantRequests(method string, n int) {
	w.t.Helper()
	if got := len(w.proxy.Requests(method)); got != n {
		w.t.Fatalf("%d calls of %s, want %d", got, method, n)
	}
}

// edit changes the server's file behind its back.
func (w *world) edit(statements string) {
	db := testbed.Must(sql.Open("sqlite", w.file+"?_pragma=busy_timeout(30000)"))
	defer db.Close()
	testbed.Must(db.Exec(statements))
}

// rewriting passes each frame of the firehose through change. It drops those that come back empty.
func (w *world) rewriting(change func(frame []byte) []byte) faultproxy.Fault {
	return func(out http.ResponseWriter, r *http.Request, _ http.Handler) {
		server, _, err := websocket.Dial(r.Context(), w.direct+r.URL.RequestURI(), nil) //nolint:bodyclose // Dial owns it
		if err != nil {
			return
		}
		defer server.CloseNow() //nolint:errcheck // the connection is over either way
		client, err := websocket.Accept(out, r, nil)
		if err != nil {
			return
		}
		defer client.CloseNow() //nolint:errcheck // likewise
		for ctx := client.CloseRead(r.Context()); err == nil; {
			var frame []byte
			if _, frame, err = server.Read(ctx); err == nil {
				if frame = change(frame); len(frame) > 0 {
					err = client.Write(ctx, websocket.MessageBinary, frame)
				}
			}
		}
	}
}

// replacing is rewriting for the frames that hold a text.
func (w *world) replacing(text string, with []byte) {
	w.proxy.Set(faultproxy.Always("subscribeRepos", w.rewriting(func(frame []byte) []byte {
		if bytes.Contains(frame, []byte(text)) {
			return with
		}
		return frame
	})))
}

func TestACatchUpAsksOnlyAboutWhatIsNew(t *testing.T) {
	w := newWorld(t)
	w.join("silent")
	first := w.post("one")
	w.want("one", 0)
	w.post("two")
	testbed.Check(w.mate.Remove(t.Context(), scrobble.Notes, first))
	edited := w.post("tree")
	testbed.Check(w.mate.Put(t.Context(), scrobble.Notes, edited, scrobble.Record{"$type": scrobble.Notes, "text": "three", "createdAt": syntax.DatetimeNow().String()}))
	w.want("two three", 0)
	connections := len(w.proxy.Requests("subscribeRepos"))
	w.want("two three", 0)
	w.wantRequests("listRepos", 1)
	w.wantRequests("getRepo", 2)
	w.wantRequests("subscribeRepos", connections+2)
}

func TestABadRecordIsSkippedAndCounted(t *testing.T) {
	for _, firstRead := range []bool{true, false} {
		t.Run(fmt.Sprint("on the first read: ", firstRead), func(t *testing.T) {
			w := newWorld(t)
			if !firstRead {
				w.want("", 0)
			}
			w.post(7)
			w.post(strings.Repeat("long ", 100))
			w.post("padded", "padding", strings.Repeat("x", 100_000))
			w.post("undated", "createdAt", "yesterday")
			w.post("orphan", "parent", "nobody")
			w.post("newer", "byline", scrobble.Record{"version": 2})
			testbed.Check(w.mate.Put(t.Context(), scrobble.VouchCollection, "did:plc:a", scrobble.Vouch("did:plc:b", "")))
			testbed.Check(w.mate.Put(t.Context(), "com.example.other", "self", scrobble.Record{"$type": "com.example.other"}))
			w.post("good")
			w.want("good", 7)
		})
	}
}

func TestACommitSignedWithAnotherKeyIsNotBelieved(t *testing.T) {
	w := newWorld(t)
	w.join("other")
	w.post("real")
	w.want("real", 0)
	w.edit(`UPDATE accounts SET key = (SELECT key FROM accounts WHERE handle = 'other.test')`)
	w.post("forged")
	w.want("", 2) // the commit, and then the repository that it spoiled
}

func TestAnEventThatWasAlteredOrLostIsMadeUpFromTheRepository(t *testing.T) {
	for name, c := range map[string]struct {
		spoil   func(w *world)
		skipped int
	}{
		"altered": {func(w *world) {
			w.proxy.Set(faultproxy.Always("subscribeRepos", w.rewriting(func(frame []byte) []byte {
				return bytes.ReplaceAll(frame, []byte("failing"), []byte("passing"))
			})))
		}, 1},
		"lost":      {func(w *world) { w.replacing("failing", nil) }, 0},
		"malformed": {func(w *world) { w.replacing("failing", []byte("\xff\x00")) }, 1},
		"oversized": {func(w *world) { w.replacing("failing", make([]byte, 6<<20)) }, 1},
		"trimmed":   {func(w *world) { w.edit(`DELETE FROM events; UPDATE firehose SET trimmed = head`) }, 0},
		"restored":  {func(w *world) { w.edit(`DELETE FROM events WHERE seq > 2; UPDATE firehose SET head = 2`) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			retracted := w.post("retracted")
			w.want("retracted", 0)
			w.post("failing")
			testbed.Check(w.mate.Remove(t.Context(), scrobble.Notes, retracted))
			c.spoil(w)
			w.want("failing", c.skipped)
			lists := len(w.proxy.Requests("listRepos"))
			w.post("next")
			w.want("failing next", c.skipped)
			w.wantRequests("listRepos", lists)
		})
	}
}

func TestADeactivatedAccountKeepsItsNotesUnlessAChangeWasMissed(t *testing.T) {
	w := newWorld(t)
	w.post("one")
	second := w.post("two")
	w.want("one two", 0)
	testbed.Check(w.mate.Deactivate(t.Context()))
	w.want("one two", 0)

	reopened := func(change func()) {
		testbed.Check(w.mate.Activate(t.Context()))
		change()
		testbed.Check(w.mate.Deactivate(t.Context()))
	}
	reopened(func() { testbed.Check(w.mate.Remove(t.Context(), scrobble.Notes, second)) })
	w.want("one", 0)
	reopened(func() { w.post("unseen") })
	w.edit(`DELETE FROM events; UPDATE firehose SET trimmed = head`)
	w.want("", 0)
}

func TestAnAccountIsReadOnceThePLCDirectoryIsBack(t *testing.T) {
	w := newWorld(t)
	w.post("one")
	const down = `{"error": "InvalidRequest", "message": "Could not resolve DID: TypeError: fetch failed"}`
	w.proxy.Set(faultproxy.Always("describeRepo", faultproxy.Answer(http.StatusBadRequest, down)))
	if err := w.sync(); err == nil || !strings.Contains(err.Error(), "Could not resolve DID") {
		t.Fatalf("the sync gave %v, and not the server's reason", err)
	}
	w.proxy.Set(nil)
	w.want("one", 0)
}

func TestOnlyAPersonsSyncSitsOutAShortRateLimit(t *testing.T) {
	w := newWorld(t)
	w.post("one")
	w.proxy.Set(faultproxy.Once("subscribeRepos", faultproxy.RateLimit(2)))
	background := reconcile.Pass{By: reconcile.Detached, Only: team.Kind}
	if err := w.home.Reconciler.Sync(t.Context(), background); err == nil || !strings.Contains(err.Error(), "rate limited") {
		t.Fatal(err)
	}
	// The person's sync finds that limit on file, and then meets one of its own.
	w.proxy.Set(faultproxy.Once("getRepo", faultproxy.RateLimit(1)))
	w.want("one", 0)
}

func TestASyncGivesUpOnRateLimitsThatKeepComing(t *testing.T) {
	w := newWorld(t)
	w.proxy.Set(faultproxy.Always("subscribeRepos", faultproxy.RateLimit(1)))
	if err := w.sync(); err == nil || !strings.Contains(err.Error(), "rate limited") {
		t.Fatal(err)
	}
	w.wantRequests("subscribeRepos", 4)
}

func TestReadingLeavesHalfOfARateLimitForPosting(t *testing.T) {
	w := newWorld(t)
	for i := range 33 {
		w.join(fmt.Sprint("mate", i))
	}
	w.proxy.Set(faultproxy.Always("describeRepo", func(out http.ResponseWriter, r *http.Request, upstream http.Handler) {
		out.Header().Set("RateLimit-Limit", "3000")
		out.Header().Set("RateLimit-Remaining", "1499")
		out.Header().Set("RateLimit-Reset", strconv.FormatInt(time.Now().Unix()+300, 10))
		upstream.ServeHTTP(out, r)
	}))
	if err := w.sync(); err == nil || !strings.Contains(err.Error(), "left for posting") {
		t.Fatal(err)
	}
	w.wantRequests("getRepo", 32)
	asked := len(w.proxy.Requests(""))
	if err := w.sync(); err == nil || !strings.Contains(err.Error(), "puts off reading") {
		t.Fatal(err)
	}
	w.wantRequests("", asked)
}
