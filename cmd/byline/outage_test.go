package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
)

var dropAll = faultproxy.Always("", faultproxy.Drop)

func TestNotesQueueInAnOutageAndTheTimerDeliversThem(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Run("sync")
	server.Set(dropAll)
	for _, text := range []string{"one", "two", "three"} {
		wantText(t, b.Post(main, text), "queued")
	}
	wantFailure(b, "cannot publish notes", "sync")
	wantNotes(b, "one:queued two:queued three:queued")

	server.Set(faultproxy.Once("putRecord", faultproxy.DropReply))
	testbed.Eventually(t, "the MCP server's timer", func() bool { return b.Log()[2].Status == "published" })
	var texts []any
	for _, record := range server.records(b.Log()[0].DID, scrobble.Notes) {
		texts = append(texts, record["text"])
	}
	wantEqual(t, "the server's notes", fmt.Sprint(texts), "[one two three]")
}

func TestMCPServerLeavesASyncBehind(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Run("sync")
	server.Set(faultproxy.Once("putRecord", faultproxy.Stall))
	b.Post(main, "hi")
	testbed.Eventually(t, "the stalled request", func() bool { return len(server.Requests("putRecord")) == 3 })
	testbed.Check(b.MCP().Close())
	testbed.Eventually(t, "the detached sync", func() bool { return b.Log()[0].Status == "published" })
}

func TestStartInAnOutage(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	arrived, release := server.hold(t, "createAccount")
	reply := testbed.Must(hasty(b, b.Main("s", "opus")).Start())
	<-arrived
	wantText(t, reply.Output.Context, "scrobble")
	wantText(t, reply.Stderr, "did not answer within 2s")

	// For a while, a start does not wait: it reports the failure that is on file.
	server.Set(faultproxy.Always("describeServer", faultproxy.Stall))
	wantText(t, testbed.Must(hasty(b, b.Main("second", "opus")).Start()).Stderr, "did not answer within 2s")

	release() // the sync has run on past the hook's deadline
	testbed.Eventually(t, "the first account", func() bool { return b.Agents()[0].Status == "open" })
}

func TestLostCreateReplyMakesOneAccountAndClosesIt(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	server.Set(func(r faultproxy.Request) faultproxy.Fault {
		return map[string]faultproxy.Fault{"createAccount": faultproxy.DropReply, "createSession": faultproxy.Drop}[r.Method]
	})
	main := begin(b, "s")
	testbed.Must(main.End("other"))
	wantFailure(b, "cannot create an account", "sync")
	wantStatuses(b, "pending")
	server.Set(nil)
	b.Run("sync")
	wantEqual(t, "the server's accounts", fmt.Sprint(server.accounts()), fmt.Sprint(map[string]bool{b.Agents()[0].DID: false}))
}

func TestRejectedNoteIsKeptAndBlocksNoOther(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	server.Set(func(r faultproxy.Request) faultproxy.Fault {
		if strings.Contains(r.Body, "poison") {
			return faultproxy.Answer(http.StatusBadRequest, `{"error":"InvalidRequest","message":"no thanks"}`, "Content-Type", "application/json")
		}
		return nil
	})
	main := begin(b, "s")
	b.Post(main, "poison")
	b.Post(main, "fine")
	finish(b, main)
	wantNotes(b, "poison:failed fine:published")
	wantText(t, b.Run("show", b.Log()[0].ID), "no thanks")
}

func TestRetryAfterIsRespected(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Run("sync")
	server.Set(faultproxy.Once("putRecord", faultproxy.RateLimit(1)))
	b.Post(main, "soon")
	b.Run("sync") // it sits a short limit out
	server.Set(faultproxy.Once("putRecord", faultproxy.RateLimit(80_000)))
	b.Post(main, "later")
	wantFailure(b, "left alone until", "sync")
	asked := len(server.Requests(""))
	wantFailure(b, "left alone until", "sync")
	wantEqual(t, "requests during the limit", len(server.Requests("")), asked)
	wantNotes(b, "soon:published later:queued")
	if limit, _ := home.RecentOutage(b.Home, server.URL); time.Until(limit.NotBefore) > time.Hour {
		t.Fatalf("it will wait until %v", limit.NotBefore)
	}
}

func TestOneServersOutageDelaysNoOther(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL, fmt.Sprintf("dirs = [%q]", filepath.Join(b.Root, "far"))))
	other, kill := otherHarness(b)
	far, near := other.Main("far", "opus"), other.Main("near", "opus")
	far.Cwd = filepath.Join(b.Root, "far")
	testbed.Must(far.Start())
	testbed.Must(near.Start())
	b.Run("sync")
	arrived, release := server.hold(t, "getRepo")
	kill()
	sync := b.Command(testbed.Program("byline"), "sync")
	testbed.Check(sync.Start())
	<-arrived
	testbed.Eventually(t, "the embedded account to close", func() bool { return b.Agents()[1].Status == "closed" })
	wantEqual(t, "requests while the first was held", len(server.Requests("getRepo")), 1)

	waiter := b.Command(testbed.Program("byline"), "sync")
	testbed.Check(waiter.Start())
	release()
	testbed.Check(waiter.Wait()) // it has waited for the other process
	wantStatuses(b, "closed closed")
	testbed.Check(sync.Wait())
}

func TestProxyIsNotUsedForLoopback(t *testing.T) {
	b := parallelBed(t)
	server, proxy := newRemotePDS(t), faultproxy.Wrap(t, http.NotFoundHandler())
	b.Env = append(b.Env, "HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)
	b.Config(serverTable(server.URL))
	finish(b, begin(b, "near"))
	wantStatuses(b, "closed")
	wantEqual(t, "requests through the proxy", len(proxy.Requests("")), 0)

	b.Config(serverTable("https://pds.invalid"))
	begin(b, "far")
	testbed.Eventually(t, "a request through the proxy", func() bool { return len(proxy.Requests("")) > 0 })
}

func TestLimitOnNewAccountsHoldsUpNoNote(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Run("sync")
	server.Set(faultproxy.Always("createAccount", faultproxy.RateLimit(300)))
	begin(b, "late")
	b.Post(main, "hi")
	wantFailure(b, "left alone until", "sync")
	wantNotes(b, "hi:published")
}

func TestNothingIsDeletedWithoutAWholeArchive(t *testing.T) {
	cutShort := func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		whole := httptest.NewRecorder()
		upstream.ServeHTTP(whole, r)
		_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()*2/3])
	}
	noDirectory := faultproxy.Answer(http.StatusBadRequest, `{"error":"InvalidRequest","message":"Could not resolve DID"}`, "Content-Type", "application/json")
	for method, fault := range map[string]faultproxy.Fault{"getRepo": cutShort, "describeRepo": noDirectory} {
		t.Run(method, func(t *testing.T) {
			b := parallelBed(t)
			server := newRemotePDS(t)
			server.Set(faultproxy.Always(method, fault))
			b.Config(serverTable(server.URL, withAdmin, deleting))
			main := begin(b, "s")
			b.Post(main, "hi")
			testbed.Must(main.End("other"))
			wantFailure(b, "cannot archive", "sync")
			wantStatuses(b, "open")
			server.Set(nil)
			b.Run("sync")
			wantStatuses(b, "deleted")
			wantText(t, b.Run("show", b.Log()[0].ID), "verified")
		})
	}
}

func TestGivingUpAServerThatIsGone(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Post(main, "archived")
	finish(b, main)
	begin(b, "s")
	b.Run("sync")
	server.Set(dropAll)
	b.Post(main, "stranded")
	testbed.Must(main.End("other"))
	wantFailure(b, "still in the config", "sync", "--give-up", server.URL)
	wantFailure(b, "no account is on", "sync", "--give-up", server.direct.URL)

	b.Config("")
	wantFailure(b, server.URL, "sync")
	wantFailure(b, "--give-up "+server.URL, "export", "--out", "export")
	wantText(t, b.Run("sync", "--give-up", server.URL+"/"), "Gave up 1 account")
	wantStatuses(b, "deleted")
	wantNotes(b, "archived:published stranded:failed")
	b.Run("export", "--out", "export")
	wantText(t, b.Run("verify", "export"), "Verified 1 note")
}

func TestAServerThatAnswersIsNotGivenUp(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL))
	closeIn(b, b.Project)
	b.Config("")
	wantFailure(b, "still answers", "sync", "--give-up", server.URL)
	wantStatuses(b, "closed")
}
