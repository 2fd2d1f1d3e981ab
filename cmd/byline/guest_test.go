package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// onAccount applies a fault to the requests whose body names a DID.
func onAccount(did string, fault faultproxy.Fault) faultproxy.Rule {
	return func(r faultproxy.Request) faultproxy.Fault {
		if strings.Contains(r.Body, did) {
			return fault
		}
		return nil
	}
}

func refusing(status int, name string) faultproxy.Fault {
	return faultproxy.Answer(status, `{"error":"`+name+`","message":"no"}`, "Content-Type", "application/json")
}

func TestABadInviteIsNotTriedAgainUntilTheConfigChanges(t *testing.T) {
	for name, line := range map[string]string{"wrong": `invite_code = "stale-41bb"`, "missing": ""} {
		t.Run(name, func(t *testing.T) {
			b, server := parallelBed(t), newRemotePDS(t)
			b.Config(strings.Replace(serverTable(server.URL), `invite_code = "invite-7f3a"`, line, 1))
			main := begin(b, "s")
			reply := testbed.Must(main.Stamp("t", standin.Fields{"text": "hi"}))
			wantText(t, reply.SystemMessage, "invite_code")
			b.Post(beginSub(main, "a1"), "kept")
			wantFailure(b, "until config.toml changes", "sync")
			wantEqual(t, "sign-ups", len(server.Requests("createAccount")), 1)
			wantText(t, b.Try("doctor").Stdout, "invite")
			wantEqual(t, "places that repeat the code", len(filesWith(b.Home.Log(), "stale-41bb"))+len(filesWith(b.Home.Outages(), "stale-41bb")), 0)

			b.Config(serverTable(server.URL))
			didOf(t, main)
			finish(b, main)
			wantNotes(b, "kept:published")
		})
	}
}

func TestNothingStaysOwedForAnAccountThatWasRefusedAndNeverUsed(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(strings.Replace(serverTable(server.URL), "invite-7f3a", "stale-41bb", 1))
	finish(b, begin(b, "s"))
}

func TestATakedownFailsOnlyThatAccountsNotes(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL))
	banned, other := begin(b, "banned"), begin(b, "other")
	b.Run("sync")
	server.Set(onAccount(didOf(t, banned), refusing(http.StatusUnauthorized, "AccountTakedown")))
	b.Post(banned, "one")
	b.Post(other, "two")
	b.Run("sync")
	asked := len(server.Requests(""))
	b.Run("sync")
	wantEqual(t, "requests once the note has failed", len(server.Requests("")), asked)
	wantEqual(t, "logins", len(server.Requests("createSession")), 0)
	wantText(t, b.Run("show", b.Log()[0].ID), "taken down")

	server.Set(nil)
	b.Post(banned, "three")
	b.Run("sync")
	wantNotes(b, "one:failed two:published three:published")

	server.Set(faultproxy.Always("getRepo", refusing(http.StatusBadRequest, "RepoTakendown")))
	finish(b, banned)
	wantStatuses(b, "closed open")
}

func TestALimitOnOneAccountStopsNoOther(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL))
	busy, other := begin(b, "busy"), begin(b, "other")
	b.Run("sync")
	server.Set(onAccount(didOf(t, busy), faultproxy.RateLimit(300)))
	b.Post(busy, "one")
	wantFailure(b, "left alone until", "sync")
	b.Post(other, "two")
	b.Post(begin(b, "new"), "three")
	wantFailure(b, "for one account", "sync")
	wantNotes(b, "one:queued two:published three:published")
}

func TestALongLivedServerLogsASlowFailure(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL))
	server.Set(dropAll)
	begin(b, "s")
	server.Set(faultproxy.Always("", func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		time.Sleep(2500 * time.Millisecond)
		refusing(http.StatusBadGateway, "SlowToFail")(w, r, upstream)
	}))
	b.MCP()
	testbed.Eventually(t, "a line in the log", func() bool { return len(filesWith(b.Home.Log(), "SlowToFail")) == 1 })
}
