package localpds

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/bluesky-social/indigo/atproto/atclient"
	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

const notes = "com.example.note"

// fixture is a server with a trusted client, and a port that has no credentials.
type fixture struct {
	*Server
	t        *testing.T
	ctx      context.Context
	path     string
	client   *pds.Client
	url      string
	accounts int
}

func newFixture(t *testing.T) *fixture { return openFixture(t, filepath.Join(t.TempDir(), "pds.db")) }

func openFixture(t *testing.T, path string) *fixture {
	s := testbed.Must(Open(t.Context(), path))
	web := httptest.NewServer(s.Handler(Options{URL: "http://localhost:1"}))
	t.Cleanup(func() {
		web.Close()
		s.Close()
	})
	return &fixture{Server: s, t: t, ctx: t.Context(), path: path, client: testbed.Must(pds.New(URL, s.Transport())), url: web.URL}
}

type user struct {
	*pds.Account
	pds.Session
	f *fixture
}

func (f *fixture) signUp(label string) user {
	s := testbed.Must(f.client.CreateAccount(f.ctx, pds.Signup{Handle: label + ".test", Email: label + "@agents.invalid", Password: "the password"}))
	return user{f.client.Account(s, "the password", nil), s, f}
}

func (f *fixture) user() user {
	f.accounts++
	return f.signUp(fmt.Sprint("user", f.accounts))
}

func (u user) put(key string, text any) {
	testbed.Check(u.Put(u.f.ctx, notes, key, fields{"text": text}))
}

type written struct {
	URI, CID string
	Commit   struct{ CID string }
}

// write calls a com.atproto.repo procedure through the port.
func (u user) write(name string, in fields) (out written, err error) {
	api := atclient.NewAPIClient(u.f.url)
	api.Headers.Set("Authorization", "Bearer "+u.Access)
	in["repo"], in["collection"] = u.DID, notes
	err = api.Post(u.f.ctx, syntax.NSID("com.atproto.repo."+name), in, &out)
	return out, err
}

func (u user) export() *bytes.Buffer {
	var car bytes.Buffer
	testbed.Check(u.Export(u.f.ctx, &car))
	return &car
}

func (f *fixture) get(path string) string {
	resp, err := http.Get(f.url + path)
	testbed.Check(err)
	defer resp.Body.Close()
	return string(testbed.Must(io.ReadAll(resp.Body)))
}

func (f *fixture) number(query string, args ...any) (n int) {
	testbed.Check(f.db.QueryRow(f.ctx, query, args...).Scan(&n))
	return n
}

func (f *fixture) exec(query string, args ...any) { testbed.Must(f.db.Exec(f.ctx, query, args...)) }

func (f *fixture) equal(what string, got, want any) {
	f.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		f.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func errorName(_ any, err error) string {
	if api, ok := errors.AsType[*atclient.APIError](err); ok {
		return api.Name
	}
	return fmt.Sprint(err)
}
