package journal

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const (
	// maxOutbox is how many events wait for one endpoint before the oldest are dropped.
	maxOutbox = 100_000
	// maxAbsence is how long they wait for one that has left the config, which
	// may only have been moved aside.
	maxAbsence = 7 * 24 * time.Hour
)

// Event is the body of a webhook.
type Event struct {
	ID        string    `json:"id"`
	Version   int       `json:"version"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Facts     `json:"data"`
}

// Facts is all that an event can carry: no text, path or session id.
type Facts struct {
	DID          note.DID `json:"did,omitempty"`
	Parent       note.DID `json:"parent,omitempty"`
	Note         string   `json:"id,omitempty"`
	URI          string   `json:"uri,omitempty"`
	Verification string   `json:"verification,omitempty"` // the status alone
	By           string   `json:"by,omitempty"`           // who refused a stamp: "hook" or "server"

	Source string     `json:"source,omitempty"`
	Run    note.RunID `json:"run,omitempty"`
	Commit string     `json:"commit,omitempty"`
}

// NewEvent returns an event that happens now. Its id derives from subject, or
// is random if that is empty.
func NewEvent(kind, subject string, facts Facts) Event {
	if subject == "" {
		subject = rand.Text()
	}
	return Event{ID: "evt_" + stamp.NewID(kind, subject), Version: 1, Type: kind, Timestamp: time.Now().UTC(), Data: facts}
}

func noteEvent(kind string, posted Entry) Event {
	facts := Facts{DID: posted.DID, Note: posted.ID, URI: posted.uri()}
	if posted.Verification != nil {
		facts.Verification = string(posted.Verification.Status)
	}
	return NewEvent(kind, posted.ID, facts)
}

// emit queues an event for each endpoint that wants it, in the transaction of
// the change that it reports.
func emit(ctx context.Context, tx *sqlite.Tx, e Event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT OR IGNORE INTO outbox (endpoint, id, body) SELECT id, ?, ? FROM endpoints WHERE left_at = 0 AND (events = '' OR instr(events, ?))`, e.ID, string(body), e.Type)
	return err
}

// Emit queues an event that goes with no other change.
func (j *Journal) Emit(ctx context.Context, e Event) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error { return emit(ctx, tx, e) })
}

// EndpointID names a webhook without storing its URL.
func EndpointID(w config.Webhook) string { return stamp.NewID("endpoint", w.URL) }

// Subscribe makes the endpoints those of the config. One that has left it gets
// no more events.
func (j *Journal) Subscribe(ctx context.Context, hooks []config.Webhook) error {
	want := map[string]string{}
	for _, w := range hooks {
		want[EndpointID(w)] = strings.Join(w.Events, " ")
	}
	have, err := sqlite.Map(ctx, j.db, sqlite.Two[string, string], `SELECT id, events FROM endpoints WHERE left_at = 0`)
	if err != nil || maps.Equal(want, have) {
		return err
	}
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		// All leave, and those that are wanted come back.
		if _, err := tx.Exec(ctx, `UPDATE endpoints SET left_at = ? WHERE left_at = 0`, time.Now().UnixMicro()); err != nil {
			return err
		}
		for id, events := range want {
			_, err := tx.Exec(ctx, `INSERT INTO endpoints (id, events) VALUES (?, ?)
				ON CONFLICT DO UPDATE SET events = excluded.events, left_at = 0`, id, events)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// SweepEndpoints forgets the endpoints that left the config long ago, with their events.
func (j *Journal) SweepEndpoints(ctx context.Context) error {
	_, err := j.db.Exec(ctx, `DELETE FROM endpoints WHERE left_at BETWEEN 1 AND ?`, time.Now().Add(-maxAbsence).UnixMicro())
	return err
}

// Endpoint is how deliveries to a webhook stand.
type Endpoint struct {
	Waiting     int       `json:"waiting"`
	Failures    int       `json:"failures"` // in a row
	Dropped     int       `json:"dropped,omitempty"`
	LastError   string    `json:"last_error,omitempty"`
	RetryAt     time.Time `json:"retry_at,omitzero"`
	NotBefore   time.Time `json:"not_before,omitzero"` // the end of a pause that it asked for
	Gone        bool      `json:"gone,omitempty"`      // it answered that it wants no more
	DeliveredAt time.Time `json:"delivered_at,omitzero"`
}

// Endpoint returns how an endpoint stands.
func (j *Journal) Endpoint(ctx context.Context, id string) (e Endpoint, err error) {
	err = j.db.QueryRow(ctx, `SELECT (SELECT count(*) FROM outbox WHERE endpoint = ?1), failures, dropped, last_error, retry_at, not_before, gone, delivered_at FROM endpoints WHERE id = ?1`, id).
		Scan(&e.Waiting, &e.Failures, &e.Dropped, &e.LastError, instant{&e.RetryAt}, instant{&e.NotBefore}, &e.Gone, instant{&e.DeliveredAt})
	return e, notFound(err)
}

// NextDelivery returns the oldest of the least-tried events for an endpoint,
// so that one which it always rejects holds up no other.
func (j *Journal) NextDelivery(ctx context.Context, endpoint string) (id string, body []byte, err error) {
	err = j.db.QueryRow(ctx, `SELECT id, body FROM outbox WHERE endpoint = ? ORDER BY attempts, seq LIMIT 1`, endpoint).Scan(&id, &body)
	return id, body, notFound(err)
}

const noFailures = `failures = 0, retry_at = 0, not_before = 0, gone = 0, last_error = ''`

// Delivered removes an event and resets its endpoint's count of failures.
func (j *Journal) Delivered(ctx context.Context, endpoint, event string) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM outbox WHERE endpoint = ? AND id = ?`, endpoint, event); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `UPDATE endpoints SET `+noFailures+`, delivered_at = ? WHERE id = ?`, time.Now().UnixMicro(), endpoint)
		return err
	})
}

// DeliveryFailure is why a delivery failed, and what follows for its endpoint.
type DeliveryFailure struct {
	Why                error
	RetryAt, NotBefore time.Time
	Gone               bool
}

// NotDelivered counts a failure.
func (j *Journal) NotDelivered(ctx context.Context, endpoint, event string, f DeliveryFailure) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := tx.Exec(ctx, `UPDATE outbox SET attempts = attempts + 1 WHERE endpoint = ? AND id = ?`, endpoint, event); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, `UPDATE endpoints SET failures = failures + 1, retry_at = ?, not_before = ?, gone = ?, last_error = ? WHERE id = ?`,
			f.RetryAt.UnixMicro(), max(f.NotBefore.UnixMicro(), 0), f.Gone, f.Why.Error(), endpoint)
		return err
	})
}

// Enable forgets an endpoint's failures.
func (j *Journal) Enable(ctx context.Context, endpoint string) error {
	_, err := j.db.Exec(ctx, `UPDATE endpoints SET `+noFailures+` WHERE id = ?`, endpoint)
	return err
}

// TrimOutbox drops an endpoint's oldest events past the limit, and counts them.
func (j *Journal) TrimOutbox(ctx context.Context, endpoint string, e Endpoint) error {
	if e.Waiting <= maxOutbox {
		return nil
	}
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		n, err := tx.Exec(ctx, `DELETE FROM outbox WHERE seq IN (SELECT seq FROM outbox WHERE endpoint = ? ORDER BY seq DESC LIMIT -1 OFFSET ?)`, endpoint, maxOutbox)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `UPDATE endpoints SET dropped = dropped + ? WHERE id = ?`, n, endpoint)
		return err
	})
}
