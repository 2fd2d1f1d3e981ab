package webhook

import (
	"database/sql"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/reconcile"
)

type fixture struct {
	*Sender
	t        *testing.T
	hooks    []config.Webhook
	requests atomic.Int32
}

func newFixture(t *testing.T, answer http.HandlerFunc) *fixture {
	dir := home.Dir(t.TempDir())
	j := testbed.Must(journal.Open(t.Context(), dir.Journal()))
	t.Cleanup(func() { j.Close() })
	f := &fixture{Sender: NewSender(dir, j), t: t}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.requests.Add(1)
		answer(w, r)
	}))
	t.Cleanup(web.Close)
	f.hooks = []config.Webhook{{URL: web.URL, Secret: "whsec_dGVzdA==", AllowPrivate: true}}
	testbed.Check(j.Subscribe(t.Context(), f.hooks))
	return f
}

func (f *fixture) emit(did note.DID) {
	testbed.Check(f.journal.Emit(f.t.Context(), journal.NewEvent(config.AgentOpened, "", journal.Facts{DID: did})))
}

func (f *fixture) attempt(now bool) Status {
	_ = f.Deliver(f.t.Context(), f.hooks, now) // the status has the error
	return testbed.Must(f.Status(f.t.Context(), f.hooks, 0))
}

func TestFailuresBackOffAndASuccessResetsThem(t *testing.T) {
	var mended atomic.Bool
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	f.emit("a")
	for i, seconds := range []time.Duration{2, 8, 32, 128, 512, 2048, 3600, 3600} {
		before := time.Now().Truncate(time.Microsecond)
		s := f.attempt(true)
		if failedAt := s.RetryAt.Add(-seconds * time.Second); s.Failures != i+1 || failedAt.Before(before) || failedAt.After(time.Now()) {
			t.Errorf("after failure %d: %+v, want a pause of %d s", i+1, s.Endpoint, seconds)
		}
	}
	mended.Store(true)
	if f.attempt(false); f.requests.Load() != 8 {
		t.Error("it did not wait out the backoff")
	}
	if s := f.attempt(true); s.Failures != 0 || s.Waiting != 0 || s.LastError != "" || !s.RetryAt.IsZero() {
		t.Errorf("after a success: %+v", s.Endpoint)
	}
}

func TestGoneDisablesAnEndpointAtOnce(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	f.emit("a")
	f.attempt(true)
	if s := f.attempt(true); f.requests.Load() != 1 || !s.Disabled || s.Waiting != 1 {
		t.Errorf("%d requests, and %+v", f.requests.Load(), s)
	}
	testbed.Check(f.journal.Enable(t.Context(), journal.EndpointID(f.hooks[0])))
	if f.attempt(false); f.requests.Load() != 2 {
		t.Error("it was not tried once enabled")
	}
}

func TestNotEvenASyncSkipsRetryAfter(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	f.emit("a")
	f.attempt(true)
	f.attempt(false)
	if s := f.attempt(true); f.requests.Load() != 1 || time.Until(s.RetryAt) < time.Hour {
		t.Errorf("%d requests, and %+v", f.requests.Load(), s)
	}
}

func TestRetryAfterOnlyLengthensThePause(t *testing.T) {
	now := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": firstBackoff, "soon": firstBackoff, "-5": firstBackoff, "1": firstBackoff, "90": 90 * time.Second,
		"99999999999999999999999":       maxRetryAfter,
		"Wed, 02 Jan 2030 03:14:05 GMT": 10 * time.Minute,
		"Tue, 01 Jan 2030 03:14:05 GMT": firstBackoff,
	} {
		if got := failure(refusal{http.StatusTooManyRequests, header}, 0, now).RetryAt.Sub(now); got != want {
			t.Errorf("Retry-After: %s gave a pause of %v, want %v", header, got, want)
		}
	}
}

func TestAPauseFromBeforeTheClockWentBackIsOver(t *testing.T) {
	nextYear := time.Now().AddDate(1, 0, 0)
	if at := (Status{Endpoint: journal.Endpoint{RetryAt: nextYear, NotBefore: nextYear}}).nextTry(false); !at.IsZero() {
		t.Errorf("the next try is at %v", at)
	}
}

// Each new note wakes the timer for a pass that only finds the pause.
func TestEveryPassAsksForTheNextAtThePausesEnd(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	f.emit("a")
	for range 3 { // a pause that is long enough for a loaded machine
		f.attempt(true)
	}
	retryAt := f.attempt(true).RetryAt
	for range 3 {
		again, err := f.Do(t.Context(), reconcile.Pass{By: reconcile.Timer, Config: &config.Config{Webhooks: f.hooks}})
		if err == nil || !again.Equal(retryAt) {
			t.Errorf("got %v and %v, want %v", again, err, retryAt)
		}
	}
}

func TestARedirectIsAFailure(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
	})
	f.emit("a")
	if s := f.attempt(true); f.requests.Load() != 1 || s.Waiting != 1 || !strings.Contains(s.LastError, "307") {
		t.Errorf("%d requests, and %+v", f.requests.Load(), s.Endpoint)
	}
}

func TestASilentEndpointTimesOut(t *testing.T) {
	f := newFixture(t, func(http.ResponseWriter, *http.Request) { <-t.Context().Done() })
	f.private.Timeout /= 200
	f.emit("a")
	if s := f.attempt(true); s.Failures != 1 || s.Waiting != 1 {
		t.Errorf("%+v", s.Endpoint)
	}
}

func TestARejectedEventHoldsUpNoOther(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(string(testbed.Must(io.ReadAll(r.Body))), "unwelcome") {
			w.WriteHeader(http.StatusBadRequest)
		}
	})
	f.emit("unwelcome")
	f.emit("b")
	f.attempt(true)
	if s := f.attempt(true); s.Waiting != 1 || s.Failures != 1 {
		t.Errorf("%+v", s.Endpoint)
	}
}

func TestTheOutboxDropsItsOldestPastTheLimit(t *testing.T) {
	f := newFixture(t, func(http.ResponseWriter, *http.Request) { t.Error("a disabled endpoint was called") })
	db := testbed.Must(sql.Open("sqlite", f.dir.Journal()))
	defer db.Close()
	testbed.Must(db.Exec(`UPDATE endpoints SET failures = 10;
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100003)
		INSERT INTO outbox (endpoint, id, body) SELECT endpoints.id, i, '' FROM n, endpoints`))
	s := f.attempt(true)
	if next, _, err := f.journal.NextDelivery(t.Context(), journal.EndpointID(f.hooks[0])); s.Waiting != 100_000 || s.Dropped != 3 || next != "4" {
		t.Errorf("%+v, and the next is %q (%v)", s.Endpoint, next, err)
	}
}
