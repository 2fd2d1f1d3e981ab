// Package webhook delivers the journal's outbox, at least once, signed per
// Standard Webhooks.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile"
)

const (
	timeout   = 10 * time.Second
	lookAgain = 50 * time.Millisecond
)

// Sender delivers one home's events.
type Sender struct {
	dir             home.Dir
	journal         *journal.Journal
	public, private *http.Client
}

// NewSender returns a Sender that uses the real network.
func NewSender(dir home.Dir, j *journal.Journal) *Sender {
	dial := new(net.Dialer).DialContext
	return &Sender{dir: dir, journal: j, public: client(guard{net.DefaultResolver.LookupNetIP, dial}.DialContext), private: client(dial)}
}

// client uses no proxy: the guard must see the address that the event goes to.
func client(dial dialer) *http.Client {
	return &http.Client{
		Timeout:       timeout,
		Transport:     &http.Transport{DialContext: dial, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Status is how an endpoint stands.
type Status struct {
	Number   int    `json:"number"` // its place in the config, from 1
	Origin   string `json:"origin"` // not the whole URL, which may be secret
	Disabled bool   `json:"disabled"`
	journal.Endpoint
}

func (s Status) String() string { return fmt.Sprintf("webhook %d (%s)", s.Number, s.Origin) }

// Summary says in a few words how the endpoint stands.
func (s Status) Summary() string {
	text := "enabled, "
	if s.Disabled {
		text = "disabled, "
	}
	text += plain.Count(s.Waiting, "event") + " waiting"
	if s.Dropped > 0 {
		text += fmt.Sprintf(", %d dropped", s.Dropped)
	}
	if s.Failures > 0 {
		text += fmt.Sprintf(", %s in a row: %s", plain.Count(s.Failures, "failure"), s.LastError)
	}
	if time.Now().Before(s.NotBefore) {
		text += "; it asked for a pause until " + s.NotBefore.Local().Format(time.DateTime)
	}
	return text
}

// Status returns how hooks[i] stands.
func (s *Sender) Status(ctx context.Context, hooks []config.Webhook, i int) (Status, error) {
	endpoint, err := s.journal.Endpoint(ctx, journal.EndpointID(hooks[i]))
	u, _ := url.Parse(hooks[i].URL) // the config has checked it
	return Status{i + 1, u.Scheme + "://" + u.Host, endpoint.Gone || endpoint.Failures >= maxFailures, endpoint}, err
}

// Kind implements reconcile.Work.
func (*Sender) Kind() reconcile.Kind { return reconcile.Webhooks }

// Do implements reconcile.Work. It returns the end of the earliest pause, since
// a timer's own backoff also grows with each pass that only finds a pause.
func (s *Sender) Do(ctx context.Context, pass reconcile.Pass) (again time.Time, err error) {
	hooks := pass.Config.Webhooks
	if err = s.Deliver(ctx, hooks, pass.Waits()); err == nil {
		return again, nil
	}
	for i := range hooks {
		status, readErr := s.Status(ctx, hooks, i)
		at := status.nextTry(false)
		if readErr != nil || status.Disabled || !at.After(time.Now()) {
			continue
		}
		if again.IsZero() || at.Before(again) {
			again = at
		}
	}
	return again, err
}

// Deliver sends what is waiting, to all endpoints at once. With now, it waits
// for another sender, and does not wait out its own backoff.
func (s *Sender) Deliver(ctx context.Context, hooks []config.Webhook, now bool) error {
	errs := make([]error, len(hooks))
	var wg sync.WaitGroup
	var busy atomic.Int64
	busy.Store(int64(len(hooks)))
	for i := range hooks {
		// While a slow endpoint keeps the caller here, the others look for new events.
		wg.Go(func() {
			for {
				errs[i] = s.deliver(ctx, hooks, i, now)
				if busy.Add(-1) == 0 || errs[i] != nil {
					return
				}
				if time.Sleep(lookAgain); busy.Load() == 0 {
					return
				}
				busy.Add(1)
			}
		})
	}
	wg.Wait()
	return errors.Join(errs...)
}

// deliver looks again after it unlocks, for a sender that found the lock taken.
func (s *Sender) deliver(ctx context.Context, hooks []config.Webhook, i int, now bool) error {
	id := journal.EndpointID(hooks[i])
	for {
		if _, _, err := s.journal.NextDelivery(ctx, id); errors.Is(err, journal.ErrNotFound) {
			return nil
		}
		release, err := home.LockWork(ctx, s.dir, now, "webhook", id)
		if !now && errors.Is(err, home.ErrWorkBusy) {
			return nil
		} else if err != nil {
			return err
		}
		status, err := s.Status(ctx, hooks, i)
		if err == nil {
			err = s.drain(ctx, hooks[i], status, now)
		}
		release()
		if err != nil || status.Disabled {
			return err
		}
	}
}

func (s *Sender) drain(ctx context.Context, hook config.Webhook, status Status, now bool) error {
	endpoint := journal.EndpointID(hook)
	if err := s.journal.TrimOutbox(ctx, endpoint, status.Endpoint); err != nil || status.Disabled {
		return err
	}
	if time.Now().Before(status.nextTry(now)) {
		return fmt.Errorf("%v: %s", status, status.LastError)
	}
	for failures := status.Failures; ; failures = 0 {
		id, body, err := s.journal.NextDelivery(ctx, endpoint)
		if errors.Is(err, journal.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if err := s.post(ctx, hook, id, body); err != nil {
			// A cancelled ctx fails this too, so that stopping is not held against the endpoint.
			outcome := failure(err, failures, time.Now())
			saveErr := s.journal.NotDelivered(ctx, endpoint, id, outcome)
			if outcome.Gone || failures+1 >= maxFailures {
				err = fmt.Errorf("%w; it is now disabled: fix it and run `byline webhook enable`", err)
			}
			return errors.Join(fmt.Errorf("%v: %w", status, err), saveErr)
		}
		if err := s.journal.Delivered(ctx, endpoint, id); err != nil {
			return err
		}
	}
}

// Test sends a webhook.test event at once, whatever the endpoint's events and
// standing. A success resets its count of failures.
func (s *Sender) Test(ctx context.Context, hook config.Webhook) error {
	event := journal.NewEvent(config.WebhookTest, "", journal.Facts{})
	body, err := json.Marshal(event)
	if err == nil {
		err = s.post(ctx, hook, event.ID, body)
	}
	if err != nil {
		return err
	}
	return s.journal.Delivered(ctx, journal.EndpointID(hook), event.ID)
}

func (s *Sender) post(ctx context.Context, hook config.Webhook, id string, body []byte) error {
	signer, err := standardwebhooks.NewWebhook(hook.Secret)
	if err != nil {
		return errors.New("its secret is not valid")
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, hook.URL, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "byline/"+version.String())
	req.Header.Set(standardwebhooks.HeaderWebhookID, id)
	req.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	req.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	client := s.public
	if hook.AllowPrivate {
		client = s.private
	}
	resp, err := client.Do(req)
	if err != nil {
		return withoutURL(err)
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4096) // so that the connection can be reused
	if resp.StatusCode/100 != 2 {
		return refusal{resp.StatusCode, resp.Header.Get("Retry-After")}
	}
	return nil
}

func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
