package pdstest

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bluesky-social/indigo/atproto/atclient"
	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/pds"
)

var suite = map[string]func(*run){
	"an invite code is required":          inviteCodes,
	"handle and email rules":              signupRules,
	"a lost reply adopts the account":     lostAccountReply,
	"racing signups make one account":     racingSignups,
	"a lost reply makes no second record": lostRecordReply,
	"bad records are rejected":            badRecords,
	"tokens are renewed":                  renewal,
	"a token reaches one repository":      tokenScope,
	"rate limits are passed up":           rateLimit,
	"lifecycle":                           lifecycle,
	"proofs and exports verify":           proofs,
}

func inviteCodes(t *run) {
	before := t.countAccounts()
	for _, code := range []string{"", "not-a-code"} {
		_, err := t.client.CreateAccount(t.ctx, Signup(code))
		t.is(err, pds.ErrCredentials)
	}
	t.equal("accounts", t.countAccounts(), before)
}

func signupRules(t *run) {
	t.equal("domain", testbed.Must(t.client.HandleDomain(t.ctx)), ".test")
	taken, _, _ := t.account()
	for _, handle := range []string{"ab.test", strings.Repeat("a", 19) + ".test", "two.labels.test", "a_b.test", "-ab.test", "agent.invalid", taken.Handle} {
		in := Signup(t.Invite())
		in.Handle = handle
		_, err := t.client.CreateAccount(t.ctx, in)
		t.is(err, pds.ErrRejected)
	}
	for _, email := range []string{"", "nobody", taken.Email} {
		in := Signup(t.Invite())
		in.Email = email
		_, err := t.client.CreateAccount(t.ctx, in)
		t.is(err, pds.ErrRejected)
	}
	in := Signup(t.Invite())
	in.Handle = "UPPER" + in.Handle // 18 characters before the dot
	t.equal("handle", t.create(in).Handle, strings.ToLower(in.Handle))
}

func lostAccountReply(t *run) {
	before, in := t.countAccounts(), Signup(t.Invite())
	t.proxy.Set(faultproxy.Always("", faultproxy.DropReply))
	_, err := t.client.CreateAccount(t.ctx, in)
	t.unavailable(err)
	t.proxy.Set(nil)
	first := t.create(in) // the handle is taken, and the invite may be spent

	t.is(t.client.Account(first, in.Password, nil).Deactivate(t.ctx), nil)
	in.InviteCode = t.Invite()
	t.equal("DID of the deactivated account", t.create(in).DID, first.DID)

	t.proxy.Set(faultproxy.Once("createAccount", faultproxy.DropReply))
	t.create(Signup(t.Invite()))
	t.equal("accounts", t.countAccounts(), before+2)
}

func racingSignups(t *run) {
	before, in := t.countAccounts(), Signup(t.Invite())
	var dids [4]string
	var group errgroup.Group
	for i := range dids {
		group.Go(func() error {
			s, err := t.client.CreateAccount(t.ctx, in)
			dids[i] = s.DID
			return err
		})
	}
	t.is(group.Wait(), nil)
	t.equal("DIDs", dids, [4]string{dids[0], dids[0], dids[0], dids[0]})
	t.equal("accounts", t.countAccounts(), before+1)
}

func lostRecordReply(t *run) {
	_, s, a := t.account()
	empty := t.revision(s.DID)
	t.proxy.Set(faultproxy.Once("putRecord", faultproxy.DropReply))
	t.unavailable(a.Create(t.ctx, Notes, "toolu_01AbC", Note("once")))
	written := t.revision(s.DID)
	t.is(a.Create(t.ctx, Notes, "toolu_01AbC", Note("once")), nil)
	t.is(a.Create(t.ctx, Notes, "toolu_01AbC", Note("other")), pds.ErrRejected)
	t.equal("the first write committed", written > empty, true)
	t.equal("revision", t.revision(s.DID), written)
	t.is(a.Put(t.ctx, Notes, "toolu_01AbC", Note("other")), nil)
	t.equal("Put committed", t.revision(s.DID) > written, true)
}

func badRecords(t *run) {
	_, s, a := t.account()
	before := t.revision(s.DID)
	for _, record := range []any{nil, "text", map[string]any{"n": 1.5}, map[string]any{"$type": "com.example.other"}, Note(strings.Repeat("x", 1_000_001))} {
		t.is(a.Create(t.ctx, Notes, "a", record), pds.ErrRejected)
	}
	t.is(a.Create(t.ctx, Notes, "a/b", Note("x")), pds.ErrRejected)
	t.is(a.Create(t.ctx, "notes", "a", Note("x")), pds.ErrRejected)
	t.equal("revision", t.revision(s.DID), before)
}

func renewal(t *run) {
	in, s, _ := t.account()
	write := func(with pds.Session, refreshes, logins int) (saved pds.Session) {
		t.Helper()
		saves := 0
		a := t.client.Account(with, in.Password, func(s pds.Session) { saved = s; saves++ })
		var group errgroup.Group
		for range 4 {
			group.Go(func() error { return a.Put(t.ctx, Notes, "a", Note("x")) })
		}
		t.is(group.Wait(), nil)
		t.equal("saves", saves, 1)
		t.equal("refreshes so far", len(t.proxy.Requests("refreshSession")), refreshes)
		t.equal("logins so far", len(t.proxy.Requests("createSession")), logins)
		return saved
	}
	s = t.Expire(s)
	t.proxy.Set(faultproxy.Once("refreshSession", faultproxy.DropReply))
	t.unavailable(t.client.Account(s, in.Password, nil).Activate(t.ctx))
	s = write(s, 2, 0)
	logout := testbed.Must(API(t.URL, s.Refresh).Do(t.ctx, atclient.NewAPIRequest(atclient.MethodProcedure, "com.atproto.server.deleteSession", nil)))
	t.is(logout.Body.Close(), nil)
	write(t.Expire(s), 3, 1)
	write(pds.Session{DID: s.DID, Access: "unknown", Refresh: "unknown"}, 4, 2)
	write(pds.Session{DID: s.DID}, 4, 3)
	t.is(t.client.Account(pds.Session{DID: s.DID}, "wrong", nil).Activate(t.ctx), pds.ErrCredentials)
}

func tokenScope(t *run) {
	_, mine, _ := t.account()
	_, theirs, owner := t.account()
	before := t.revision(theirs.DID)
	for _, token := range []string{mine.Access, theirs.Refresh} {
		intruder := t.client.Account(pds.Session{DID: theirs.DID, Access: token}, "wrong", nil)
		t.is(intruder.Put(t.ctx, Notes, "a", Note("x")), pds.ErrCredentials)
	}
	t.equal("revision", t.revision(theirs.DID), before)
	t.is(owner.Deactivate(t.ctx), nil)
	t.is(t.client.Account(pds.Session{DID: theirs.DID, Access: mine.Access}, "wrong", nil).Export(t.ctx, io.Discard), pds.ErrDeactivated)
}

func rateLimit(t *run) {
	_, _, a := t.account()
	t.proxy.Set(faultproxy.Always("", faultproxy.RateLimit(7)))
	_, err := t.client.CreateAccount(t.ctx, Signup(t.Invite()))
	t.equal("wait", t.unavailable(err), 7*time.Second)
	t.equal("wait", t.unavailable(a.Create(t.ctx, Notes, "a", Note("x"))), 7*time.Second)
	t.equal("requests, with no retry or login", len(t.proxy.Requests("")), 3)
}

func lifecycle(t *run) {
	in, s, a := t.account()
	for range 2 {
		t.is(a.Deactivate(t.ctx), nil)
	}
	t.equal("active", testbed.Must(t.client.Status(t.ctx, s.DID)), false)
	t.is(a.Create(t.ctx, Notes, "a", Note("x")), pds.ErrDeactivated)
	_, err := t.client.Document(t.ctx, s.DID)
	t.is(err, pds.ErrDeactivated)
	_, err = t.client.Proof(t.ctx, s.DID, Notes, "a")
	t.is(err, pds.ErrDeactivated)
	for range 2 {
		t.is(a.Activate(t.ctx), nil)
	}
	t.is(a.Create(t.ctx, Notes, "a", Note("x")), nil)

	t.is(t.client.Delete(t.ctx, s.DID, "wrong"), pds.ErrCredentials)
	t.equal("active", testbed.Must(t.client.Status(t.ctx, s.DID)), true)
	for range 2 {
		t.is(t.client.Delete(t.ctx, s.DID, t.AdminPassword), nil)
	}
	_, err = t.client.Status(t.ctx, s.DID)
	t.is(err, pds.ErrNoAccount)
	_, err = t.client.Document(t.ctx, s.DID)
	t.is(err, pds.ErrNoAccount)
	for _, session := range []pds.Session{s, {DID: s.DID, Refresh: s.Refresh}, {DID: s.DID}} {
		gone := t.client.Account(session, in.Password, nil)
		t.is(gone.Create(t.ctx, Notes, "b", Note("x")), pds.ErrNoAccount)
		t.is(gone.Activate(t.ctx), pds.ErrNoAccount)
		t.is(gone.Deactivate(t.ctx), pds.ErrNoAccount)
		t.is(gone.Export(t.ctx, io.Discard), pds.ErrNoAccount)
	}
	in.InviteCode = t.Invite()
	t.equal("the handle gives a new DID", t.create(in).DID != s.DID, true)
}

func proofs(t *run) {
	in, s, a := t.account()
	keys := strings.Fields("a b c d e f g h i j k l")
	for _, key := range keys {
		t.is(a.Create(t.ctx, Notes, key, Note("note "+key)), nil)
	}
	document := testbed.Must(t.client.Document(t.ctx, s.DID))
	check := func(car []byte, key string) {
		t.Helper()
		record, err := bundle.CheckRecord(car, document, s.DID, Notes, key)
		t.is(err, nil)
		t.equal("text", record["text"], "note "+key)
	}
	for _, key := range keys {
		check(testbed.Must(t.client.Proof(t.ctx, s.DID, Notes, key)), key)
	}
	t.is(a.Deactivate(t.ctx), nil)
	var car, file bytes.Buffer
	t.is(t.client.Account(t.Expire(s), in.Password, nil).Export(t.ctx, &car), nil)
	check(car.Bytes(), "f")

	w := bundle.NewWriter(&file)
	t.is(errors.Join(w.Add(bundle.Repo{DID: s.DID, Document: document, CAR: car.Bytes()}), w.Close()), nil)
	path := filepath.Join(t.TempDir(), "export")
	t.is(os.WriteFile(path, file.Bytes(), 0o600), nil)
	if report := testbed.Must(bundle.Verify(t.ctx, path)); !report.OK() || report.Repos[0].Notes != len(keys) {
		t.Errorf("report: %+v", report)
	}
}
