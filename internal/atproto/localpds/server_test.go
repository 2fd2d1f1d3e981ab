package localpds

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/ipld/go-car"
	carutil "github.com/ipld/go-car/util"
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

func TestThePortChangesNothingWithoutACredential(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	before := f.number(`SELECT head FROM firehose`)
	body := fmt.Sprintf(`{"handle":"new.test","email":"new@agents.invalid","inviteCode":"","identifier":%[1]q,"password":"",
		"did":%[1]q,"repo":%[1]q,"collection":"a.b.c","rkey":"a","record":{}}`, u.DID)
	for name := range procedures {
		for _, authorization := range []string{"", "Bearer ", "Basic YWRtaW46"} { // admin, with an empty password
			r, w := httptest.NewRequest(http.MethodPost, "/xrpc/"+name, strings.NewReader(body)), httptest.NewRecorder()
			r.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {authorization}, "Origin": {"https://page.invalid"}}
			f.Handler(Options{}).ServeHTTP(w, r)
			refusal := gjson.Get(w.Body.String(), "error").Str
			if !strings.Contains("AuthenticationRequired InvalidToken InvalidInviteCode", refusal) || refusal == "" || w.Header().Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%s with %q: %d %s", name, authorization, w.Code, w.Body)
			}
		}
	}
	f.equal("events", f.number(`SELECT head FROM firehose`), before)
	err := f.client.Account(pds.Session{DID: u.DID, Access: f.user().Access}, "", nil).Put(f.ctx, notes, "a", fields{})
	f.equal("another's token, in-process, is refused", errors.Is(err, pds.ErrCredentials), true)
}

func TestTheFileHoldsNoTokenOrPassword(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	testbed.Check(f.Close())
	file := string(testbed.Must(os.ReadFile(f.path)))
	for text, want := range map[string]bool{u.DID: true, u.Access: false, u.Refresh: false, "the password": false} {
		f.equal(text, strings.Contains(file, text), want)
	}
}

func TestReads(t *testing.T) {
	f := newFixture(t)
	u, closed := f.user(), f.user()
	for _, key := range []string{"b", "a", "~", "c"} {
		u.put(key, key)
	}
	testbed.Check(errors.Join(u.Put(f.ctx, notes+"s", "a", fields{}), closed.Deactivate(f.ctx)))
	expand := strings.NewReplacer("$U", u.DID, "$C", closed.DID, "$N", "repo="+u.DID+"&collection="+notes, "/x/", "/xrpc/com.atproto.").Replace
	for _, c := range [][3]string{
		{"/$U", "[id,alsoKnownAs.0,service.0.serviceEndpoint]", `["$U","at://user1.test","http://localhost:1"]`},
		{"/$C/log", "#.type", `["plc_operation"]`},
		{"/did:plc:unknown", "error", "NotFound"},
		{"/$U/data", "message", "No such route"},
		{"/elsewhere", "error", "NotFound"},
		{"/x/repo.uploadBlob", "error", "MethodNotImplemented"},
		{"/x/repo.putRecord", "error", "InvalidRequest"},
		{"/x/identity.resolveHandle?handle=USER1.test", "did", "$U"},
		{"/x/identity.resolveHandle?handle=user2.test", "error", "HandleNotFound"},
		{"/x/repo.describeRepo?repo=user1.test", "[didDoc.id,collections]", `["$U",["com.example.note","com.example.notes"]]`},
		{"/x/repo.getRecord?$N&rkey=b", "[uri,value]", `["at://$U/com.example.note/b",{"$type":"com.example.note","text":"b"}]`},
		{"/x/repo.getRecord?$N&rkey=z", "error", "RecordNotFound"},
		{"/x/repo.getRecord?$N&rkey=b&cid=other", "error", "RecordNotFound"},
		{"/x/repo.listRecords?$N", "[records.#.value.text,cursor]", `[["~","c","b","a"]]`},
		{"/x/repo.listRecords?$N&limit=2", "[records.#.value.text,cursor]", `[["~","c"],"c"]`},
		{"/x/repo.listRecords?$N&cursor=c", "records.#.value.text", `["b","a"]`},
		{"/x/repo.listRecords?$N&cursor=b&reverse=true", "records.#.value.text", `["c","~"]`},
		{"/x/repo.listRecords?$N&cursor=a", "records", `[]`},
		{"/x/repo.listRecords?$N&limit=101", "error", "InvalidRequest"},
		{"/x/repo.listRecords?repo=$C&collection=a.b.c", "error", "RepoDeactivated"},
		{"/x/sync.getRepo?did=$C", "error", "RepoDeactivated"},
		{"/x/sync.getRepo", "error", "InvalidRequest"},
		{"/x/sync.getRepoStatus?did=$C", "[active,status]", `[false,"deactivated"]`},
		{"/x/sync.getBlocks?did=$U&cids=other", "error", "BlockNotFound"},
		{"/x/sync.listBlobs?did=$U", "cids", "[]"},
		{"/x/sync.listRepos?limit=1", "[repos.#.did,cursor]", `[["$U"],"1"]`},
		{"/x/sync.listRepos?limit=1001", "error", "InvalidRequest"},
		{"/x/sync.listRepos?cursor=1", "[repos.#.active,cursor]", `[[false]]`},
		{"/x/sync.subscribeRepos?cursor=x", "error", "InvalidRequest"},
	} {
		body := f.get(expand(c[0]))
		f.equal(c[0], gjson.Get(body, c[1]).String(), expand(c[2]))
	}

	latest := f.get(expand("/x/sync.getLatestCommit?did=$U"))
	head := gjson.Get(latest, "cid").Str
	blocks := f.get(expand("/x/sync.getBlocks?did=$U&cids=" + head))
	in := bufio.NewReader(strings.NewReader(blocks))
	testbed.Must(car.ReadHeader(in))
	_, block, err := carutil.ReadNode(in)
	f.equal("the block asked for", fmt.Sprint(cidOf(block), err), head+" <nil>")
}

func TestHeadIsForQueriesOnly(t *testing.T) {
	f := newFixture(t)
	for name, want := range map[string]int{"_health": 200, "com.atproto.server.deleteSession": 400} {
		w := httptest.NewRecorder()
		f.Handler(Options{}).ServeHTTP(w, httptest.NewRequest(http.MethodHead, "/xrpc/"+name, nil))
		f.equal(name, w.Code, want)
	}
}

func TestDeletionLeavesOnlyTheIdentityUntilForgotten(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	u.put("a", "x")
	testbed.Check(f.Forget(f.ctx, u.DID)) // too soon
	document, genesis, err := f.Identity(f.ctx, u.DID)
	testbed.Check(errors.Join(err, f.client.Delete(f.ctx, u.DID, "")))
	f.equal("content", f.number(`SELECT (SELECT count(*) FROM nodes) + (SELECT count(*) FROM records) + (SELECT count(key) FROM accounts)`), 0)
	f.equal("events", f.subscribe("?cursor=0").take(1), "[6 #account deleted]")
	after, genesisAfter, err := f.Identity(f.ctx, u.DID)
	f.equal("the identity is kept", err == nil && bytes.Equal(document, after) && bytes.Equal(genesis, genesisAfter), true)

	testbed.Check(f.Forget(f.ctx, u.DID))
	_, _, err = f.Identity(f.ctx, u.DID)
	f.equal("the identity is gone", errors.Is(err, pds.ErrNoAccount), true)
	f.equal("rows", f.number(`SELECT (SELECT count(*) FROM events) + (SELECT count(*) FROM sessions)`), 0)
	f.user()
	f.equal("numbers are not reused", f.subscribe("?cursor=0").take(1), "[7 #identity]")
}

func TestSweep(t *testing.T) {
	f := newFixture(t)
	u := f.user()
	// A sweep that wrote would wait for this transaction for ever.
	testbed.Check(f.db.Write(f.ctx, func(*sqlite.Tx) error { return f.Sweep(f.ctx) }))

	for i := range 6 {
		u.put("a", strings.Repeat("x", 900_000+i))
	}
	u.put("a", "small")
	f.user()
	f.exec(`UPDATE events SET at = 1 WHERE seq <= 10`)
	f.exec(`UPDATE sessions SET refresh_expires = 1 WHERE account = 1`)
	testbed.Check(f.Sweep(f.ctx))
	f.equal("oldest event", f.number(`SELECT min(seq) FROM events`), 11)
	f.equal("sessions", f.number(`SELECT count(*) FROM sessions`), 1)
	if size := testbed.Must(os.Stat(f.path)).Size(); size > 1<<20 {
		t.Errorf("the file still has %d bytes", size)
	}
	u.put("b", "after logging in again")

	f.exec(`UPDATE firehose SET head = ?`, maxEvents+12)
	testbed.Check(f.Sweep(f.ctx))
	f.equal("oldest event by count", f.number(`SELECT min(seq) FROM events`), 13)
}
