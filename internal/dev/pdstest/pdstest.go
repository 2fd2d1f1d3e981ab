// Package pdstest is the one suite that the client must pass against every
// server, and a quick way to start the embedded one.
package pdstest

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"
	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

// Notes is the collection that the tests write to.
const Notes = "com.vibescrobble.scrobble"

// Server is a running server that requires invite codes.
type Server struct {
	URL, AdminPassword string
	Invite             func() string                 // a code good for at least one account
	Expire             func(pds.Session) pds.Session // ages the access token past its life
}

// Embedded serves a new embedded PDS on a loopback port until the test ends.
func Embedded(t testing.TB) Server {
	path := filepath.Join(t.TempDir(), "pds.db")
	store := testbed.Must(localpds.Open(t.Context(), path))
	web := httptest.NewUnstartedServer(nil)
	o := localpds.Options{URL: "http://" + web.Listener.Addr().String(), InviteCode: rand.Text(), AdminPassword: rand.Text()}
	web.Config.Handler = store.Handler(o)
	web.Start()
	t.Cleanup(func() {
		web.Close()
		store.Close()
	})
	return Server{o.URL, o.AdminPassword, func() string { return o.InviteCode }, func(s pds.Session) pds.Session {
		db := testbed.Must(sql.Open("sqlite", path+"?_pragma=busy_timeout(30000)"))
		defer db.Close()
		testbed.Must(db.Exec(`UPDATE sessions SET access_expires = 1 WHERE account = (SELECT id FROM accounts WHERE did = ?)`, s.DID))
		return s
	}}
}

// Signup describes an account that no server has yet.
func Signup(inviteCode string) pds.Signup {
	label := "t" + strings.ToLower(rand.Text()[:12])
	return pds.Signup{Handle: label + ".test", Email: label + "@agents.invalid", Password: rand.Text(), InviteCode: inviteCode}
}

// Note is a record with the given text.
func Note(text string) map[string]any { return map[string]any{"$type": Notes, "text": text} }

// API is a plain XRPC client, for what package pds has no method for.
func API(origin, token string) *atclient.APIClient {
	api := atclient.NewAPIClient(origin)
	if token != "" {
		api.Headers.Set("Authorization", "Bearer "+token)
	}
	return api
}

// run is one test, whose client reaches the server through a proxy of its own.
type run struct {
	*testing.T
	Server
	ctx    context.Context
	proxy  *faultproxy.Proxy
	client *pds.Client
}

// Run runs the suite.
func Run(t *testing.T, s Server) {
	for name, test := range suite {
		t.Run(name, func(t *testing.T) {
			proxy := faultproxy.New(t, s.URL)
			test(&run{t, s, t.Context(), proxy, testbed.Must(pds.New(proxy.URL, nil))})
		})
	}
}

func (t *run) is(err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// unavailable requires that kind of error, and returns the wait that it asks for.
func (t *run) unavailable(err error) time.Duration {
	t.Helper()
	down, ok := errors.AsType[*pds.UnavailableError](err)
	if !ok {
		t.Fatalf("got error %v, want an UnavailableError", err)
	}
	return down.RetryAfter
}

func (t *run) equal(what string, got, want any) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func (t *run) create(in pds.Signup) pds.Session {
	t.Helper()
	s, err := t.client.CreateAccount(t.ctx, in)
	t.is(err, nil)
	return s
}

func (t *run) account() (pds.Signup, pds.Session, *pds.Account) {
	t.Helper()
	in := Signup(t.Invite())
	s := t.create(in)
	return in, s, t.client.Account(s, in.Password, nil)
}

func (t *run) query(endpoint syntax.NSID, params map[string]any, out any) {
	t.Helper()
	t.is(API(t.URL, "").Get(t.ctx, endpoint, params, out), nil)
}

func (t *run) countAccounts() int {
	var out struct{ Repos []any }
	t.query("com.atproto.sync.listRepos", nil, &out)
	return len(out.Repos)
}

func (t *run) revision(did string) string {
	var out struct{ Rev string }
	t.query("com.atproto.sync.getLatestCommit", map[string]any{"did": did}, &out)
	return out.Rev
}
