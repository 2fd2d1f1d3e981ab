package accounts_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"pgregory.net/rapid"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

func TestMain(m *testing.M) { testbed.Seeded(m, 25) }

// Whatever agents do, and wherever syncs fail or are cut off, one clean sync
// makes the server match what is wanted.
func TestOneCleanSyncCuresEverything(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		ctx, dir := outer.Context(), home.Dir(outer.TempDir())
		server := testbed.Must(localpds.Open(ctx, filepath.Join(outer.TempDir(), "pds.db")))
		defer server.Close()
		handler := server.Handler(localpds.Options{URL: "http://localhost", InviteCode: "invite", AdminPassword: "admin"})
		proxy := faultproxy.Wrap(outer, handler)
		teardown := rapid.SampledFrom([]string{"deactivate", "delete"}).Draw(t, "teardown")
		testbed.Check(os.WriteFile(dir.Config(), fmt.Appendf(nil, "[[server]]\nurl = %q\ninvite_code = \"invite\"\nadmin_password = \"admin\"\nteardown = %q", proxy.URL, teardown), 0o600))
		testbed.Must(home.EnsureKey(dir))
		h := testbed.Must(app.Open(ctx, dir, zerolog.Nop()))
		defer h.Close()

		keys := []state.Key{testbed.Must(state.ParseKey("one")), testbed.Must(state.ParseKey("two"))}
		acknowledged := map[string][]string{}
		for n := range rapid.IntRange(5, 40).Draw(t, "steps") {
			key := rapid.SampledFrom(keys).Draw(t, "agent")
			switch rapid.SampledFrom([]string{"start", "stop", "note", "note", "retract", "sync", "sync"}).Draw(t, "action") {
			case "start":
				apply(h, key, state.Ran, state.Asked)
			case "stop":
				apply(h, key, state.Stopped)
			case "note":
				posted := &stamp.Stamp{DID: note.DID(testbed.Must(h.Store.Get(key)).Account.DID), Text: fmt.Sprint(n)}
				if _, err := h.Journal.AddNote(ctx, posted, note.CodeState{}, false); err == nil {
					acknowledged[string(posted.DID)] = append(acknowledged[string(posted.DID)], posted.Text)
				} else if !errors.Is(err, journal.ErrNotFound) && !errors.Is(err, journal.ErrDeleted) {
					t.Fatal(err)
				}
			case "retract":
				for _, e := range testbed.Must(h.Journal.Latest(ctx, journal.Filter{Key: key}, 1)) {
					testbed.Check(h.Journal.Retract(ctx, e.ID))
					acknowledged[string(e.DID)] = slices.DeleteFunc(acknowledged[string(e.DID)], func(text string) bool { return text == e.Text })
				}
			case "sync":
				faultySync(ctx, h, proxy, rapid.Uint64().Draw(t, "faults"))
			}
		}
		proxy.Set(nil)
		if err := h.Sync(ctx); err != nil {
			t.Fatal(err)
		}

		var held struct {
			Repos []struct {
				DID    string
				Active bool
			}
			Records []struct{ Value struct{ Text string } }
		}
		query := func(q string) {
			reply := httptest.NewRecorder()
			handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/xrpc/com.atproto."+q, nil))
			testbed.Check(json.Unmarshal(reply.Body.Bytes(), &held))
		}
		query("sync.listRepos")
		got, want := map[string]bool{}, map[string]bool{}
		for _, repo := range held.Repos {
			got[repo.DID] = repo.Active
		}
		for _, key := range keys {
			if a := testbed.Must(h.Store.Get(key)); a.Life.Running() || teardown == "deactivate" && a.Account.DID != "" {
				want[a.DID(proxy.URL)] = a.Life.Running()
			}
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Fatalf("the server's accounts are %v, want %v", got, want)
		}
		if n := testbed.Must(h.Journal.Count(ctx, journal.Queued)) + testbed.Must(h.Journal.Count(ctx, journal.Failed)); n != 0 {
			t.Fatalf("%d notes are not published", n)
		}
		for did, active := range got {
			if !active {
				testbed.Check(testbed.Must(h.Servers.Session(ctx, testbed.Must(h.Journal.Account(ctx, note.DID(did))))).Activate(ctx))
			}
			var texts []string
			query("repo.listRecords?reverse=true&collection=" + scrobble.Notes + "&repo=" + did)
			for _, record := range held.Records {
				texts = append(texts, record.Value.Text)
			}
			if !slices.Equal(texts, acknowledged[did]) {
				t.Fatalf("%s has the notes %v, want %v", did, texts, acknowledged[did])
			}
		}
	})
}

func apply(h *app.Home, key state.Key, kinds ...state.Kind) {
	testbed.Must(h.Store.Update(key, func(a *state.Agent) {
		if a.Session = key; a.Started.IsZero() {
			a.Started = time.Now().UTC()
		}
		for _, kind := range kinds {
			a.Life = a.Life.Next(state.Event{Kind: kind, Time: time.Now()})
		}
	}))
}

// faultySync loses requests and replies, and may be cut off as by a crash.
func faultySync(ctx context.Context, h *app.Home, proxy *faultproxy.Proxy, seed uint64) {
	ctx, crash := context.WithCancel(ctx)
	defer crash()
	crashAfter := func(w http.ResponseWriter, req *http.Request, upstream http.Handler) {
		upstream.ServeHTTP(httptest.NewRecorder(), req)
		crash()
		faultproxy.Drop(w, req, upstream)
	}
	faults := append(make([]faultproxy.Fault, 20), faultproxy.Drop, faultproxy.DropReply, faultproxy.ServerError(), crashAfter)
	random := rand.New(rand.NewPCG(seed, 0))
	proxy.Set(func(faultproxy.Request) faultproxy.Fault { return faults[random.IntN(len(faults))] })
	_ = h.Sync(ctx) // failing is the point
}
