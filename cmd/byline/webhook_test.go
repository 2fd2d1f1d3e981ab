package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/reconcile/webhook"
)

const (
	webhookSecret = "whsec_bm90IGEgcmVhbCBzZWNyZXQsIGp1c3QgZm9yIHRlc3Rz"
	neverAnswer   = 0
)

// receiver verifies each request with the stock library.
type receiver struct {
	url     string
	answer  atomic.Int32 // a status, or neverAnswer
	hanging atomic.Int32

	mu       sync.Mutex
	seen     map[string]string // bodies by id
	accepted map[string]string // types by id
}

func newReceiver(t *testing.T, answer int32) *receiver {
	r := &receiver{seen: map[string]string{}, accepted: map[string]string{}}
	r.answer.Store(answer)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		body, err := io.ReadAll(req.Body)
		if err != nil {
			return // its sender was killed
		}
		var event struct{ ID, Type string }
		if err := testbed.Must(standardwebhooks.NewWebhook(webhookSecret)).Verify(body, req.Header); err != nil || json.Unmarshal(body, &event) != nil || event.ID != req.Header.Get("webhook-id") {
			t.Errorf("%s does not verify: %v", body, err)
		}
		status := int(r.answer.Load())
		r.mu.Lock()
		if before, again := r.seen[event.ID]; again && before != string(body) {
			t.Errorf("%s came again as %s", before, body)
		}
		if r.seen[event.ID] = string(body); status == http.StatusOK {
			r.accepted[event.ID] = event.Type
		}
		r.mu.Unlock()
		if status != neverAnswer {
			w.WriteHeader(status)
			return
		}
		r.hanging.Add(1)
		defer r.hanging.Add(-1)
		select {
		case <-req.Context().Done():
		case <-t.Context().Done():
		}
	}))
	t.Cleanup(web.Close)
	r.url = web.URL + "/secret-path"
	return r
}

func (r *receiver) config() string {
	return fmt.Sprintf("[[webhook]]\nurl = %q\nsecret = %q\nallow_private = true\n", r.url, webhookSecret)
}

func (r *receiver) want(t *testing.T, types string) {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if got := strings.Join(slices.Sorted(maps.Values(r.accepted)), " "); got != types || len(r.seen) != len(r.accepted) {
		t.Errorf("of %d events seen, it accepted %q, want %q", len(r.seen), got, types)
	}
}

func webhookStatus(b *testbed.Bed) webhook.Status {
	return testbed.Lines[webhook.Status](b, "webhook", "status", "--json")[0]
}

func TestEveryEventArrivesThoughTheSenderIsKilled(t *testing.T) {
	b, all, choosy := parallelBed(t), newReceiver(t, http.StatusOK), newReceiver(t, http.StatusOK)
	b.Config(reviewingConfig + all.config() + choosy.config() + `events = ["scrobble.published", "agent.closed"]`)
	agent := b.Main("private-session", "opus")
	testbed.Must(agent.Start())
	b.Post(agent, "private words")
	b.Post(agent, "private too")
	testbed.Check(b.MCP().Close())
	b.Run("sync")

	// The sender takes the endpoint, and is left in the middle of a request.
	all.answer.Store(neverAnswer)
	testbed.Must(agent.Stamp(standin.NewTurn(), standin.Fields{"text": "private forgery", "_model": "another"}))
	sender := testbed.StartServer(b)
	testbed.Eventually(t, "a request", func() bool { return all.hanging.Load() == 1 })
	drafts := b.Log()
	sender.Call("POST /api/review/" + drafts[0].ID + "/approve")
	sender.Call("POST /api/review/" + drafts[1].ID + "/discard")
	all.answer.Store(http.StatusOK)
	testbed.Check(sender.Process.Kill())

	testbed.Must(agent.End("other"))
	b.Run("sync")
	b.Run("webhook", "test", "1")
	all.want(t, "agent.closed agent.opened scrobble.discarded scrobble.held scrobble.held scrobble.published stamp.refused webhook.test")
	choosy.want(t, "agent.closed scrobble.published")
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, body := range all.seen {
		if strings.Contains(body, "private") || strings.Contains(body, b.Root) || !strings.Contains(body, drafts[0].DID) && !strings.Contains(body, "webhook.test") {
			t.Errorf("an event says too much, or names no agent: %s", body)
		}
	}
}

func TestHooksAloneDeliverEvents(t *testing.T) {
	b, r := parallelBed(t), newReceiver(t, http.StatusOK)
	b.Config(r.config())
	arrived := func(n int) {
		t.Helper()
		testbed.Eventually(t, fmt.Sprint(n, " events"), func() bool {
			r.mu.Lock()
			defer r.mu.Unlock()
			return len(r.accepted) == n
		})
	}
	lead := b.Main("s1", "opus")
	testbed.Must(lead.Stamp(standin.NewTurn(), standin.Fields{"text": "before there is a journal", "_model": "another"}))
	b.Run("log") // which imports the refusal, and sends nothing
	testbed.Must(lead.Start())
	arrived(2)
	sub := testbed.Must(lead.Spawn("a1", "reviewer", "haiku", "Review"))
	testbed.Must(sub.Start())
	arrived(3)
	testbed.Must(sub.Stop("done"))
	arrived(4)
	testbed.Must(lead.End("other"))
	arrived(5)
	r.want(t, "agent.closed agent.closed agent.opened agent.opened stamp.refused")
}

func TestAFailingEndpointIsDisabledUntilEnabled(t *testing.T) {
	b, r := parallelBed(t), newReceiver(t, http.StatusServiceUnavailable)
	b.Config(r.config())
	testbed.Must(b.Main("s1", "opus").Start())
	var said string
	testbed.Eventually(t, "it to be disabled", func() bool {
		said += b.Try("sync").Stderr
		return webhookStatus(b).Disabled
	})
	failedTest := b.Try("webhook", "test")
	said += b.Run("webhook", "status") + b.Try("doctor").Stdout + failedTest.Stderr
	if !strings.Contains(said, "disabled, 1 event waiting, 10 failures in a row: it answered 503") || !strings.Contains(said, "`byline webhook enable 1`") ||
		strings.Contains(said, "secret-path") || strings.Contains(said, webhookSecret) || failedTest.Exit != 1 {
		t.Errorf("byline said:\n%s", said)
	}

	r.answer.Store(http.StatusOK)
	b.Run("sync")
	if s := webhookStatus(b); s.Waiting != 1 {
		t.Errorf("a disabled endpoint was sent an event: %+v", s.Endpoint)
	}
	b.Run("webhook", "enable")
	b.Run("sync")
	if s := webhookStatus(b); s.Disabled || s.Waiting != 0 || s.Failures != 0 || s.DeliveredAt.IsZero() {
		t.Errorf("after enabling: %+v", s.Endpoint)
	}
	wantFailure(b, "no such [[webhook]]", "webhook", "enable", "2")
}

func TestADeadEndpointDelaysNoNoteAndNoOtherEndpoint(t *testing.T) {
	b, dead, alive := parallelBed(t), newReceiver(t, neverAnswer), newReceiver(t, http.StatusOK)
	b.Config(dead.config() + alive.config() + `events = ["scrobble.published"]`)
	agent := hasty(b, b.Main("s1", "opus"))
	b.Post(agent, "one")
	testbed.Eventually(t, "a request", func() bool { return dead.hanging.Load() == 1 })
	b.Post(agent, "two")
	testbed.Eventually(t, "both to be published and told of", func() bool {
		alive.mu.Lock()
		defer alive.mu.Unlock()
		return len(alive.accepted) == 2
	})
	if s := webhookStatus(b); s.Failures != 0 {
		t.Errorf("that waited for the dead endpoint to time out: %+v", s.Endpoint)
	}
}

func TestALoopbackEndpointNeedsAllowPrivate(t *testing.T) {
	b, r := parallelBed(t), newReceiver(t, http.StatusOK)
	b.Config(strings.NewReplacer("http:", "https:", "= true", "= false").Replace(r.config()))
	wantFailure(b, "127.0.0.1 is not a public address", "webhook", "test")
}

func TestEventsWaitAWhileForAConfigThatIsMovedAside(t *testing.T) {
	b, r := parallelBed(t), newReceiver(t, http.StatusServiceUnavailable)
	b.Config(r.config())
	begin(b, "before")
	b.Try("sync")
	b.Config("")
	begin(b, "meanwhile")
	b.Run("sync")
	b.Config(r.config())
	wantEqual(t, "events waiting", webhookStatus(b).Waiting, 1)

	b.Config("")
	b.Run("log")
	backdate(b, "endpoints", "left_at")
	b.Run("sync")
	b.Config(r.config())
	wantEqual(t, "events waiting after a year", webhookStatus(b).Waiting, 0)
}
