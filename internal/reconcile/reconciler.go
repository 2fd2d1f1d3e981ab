// Package reconcile makes the servers match what the hooks and the journal
// want. It is the only code that changes a PDS, and it is idempotent: a crash,
// an outage and a lost event are all cured by running it again.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/installkey"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile/webhook"
	"github.com/byline-dev/byline/pds"
	"github.com/byline-dev/byline/state"
)

// Reconciler works on one home. It is safe for concurrent use, beside others
// in other processes.
type Reconciler struct {
	Dir      home.Dir
	Journal  *journal.Journal
	Store    *state.Store
	Webhooks *webhook.Sender

	log zerolog.Logger
	// Run hears on these that there is work to retry, or events to deliver.
	retry, events chan struct{}

	mu       sync.Mutex
	embedded *localpds.Server
	clients  map[string]*pds.Client
}

// Open opens the journal of a home that exists.
func Open(ctx context.Context, dir home.Dir, log zerolog.Logger) (*Reconciler, error) {
	j, err := journal.Open(ctx, dir.Journal())
	if err != nil {
		return nil, err
	}
	return &Reconciler{
		Dir: dir, Journal: j, Store: state.Open(dir.State()), Webhooks: webhook.NewSender(dir, j),
		log: log, retry: make(chan struct{}, 1), events: make(chan struct{}, 1), clients: map[string]*pds.Client{},
	}, nil
}

// Close closes the journal and the embedded server.
func (r *Reconciler) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.embedded == nil {
		return r.Journal.Close()
	}
	return errors.Join(r.Journal.Close(), r.embedded.Close())
}

// Config reads the config as it is now, and tells the journal of its webhooks.
func (r *Reconciler) Config(ctx context.Context) (*config.Config, error) {
	cfg, err := config.Load(r.Dir.Config())
	if err != nil {
		return nil, err
	}
	return cfg, r.Journal.Subscribe(ctx, cfg.Webhooks)
}

// Embedded returns the embedded server, which is opened at first use.
func (r *Reconciler) Embedded(ctx context.Context) (*localpds.Server, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var err error
	if r.embedded == nil {
		r.embedded, err = localpds.Open(ctx, r.Dir.PDS())
	}
	return r.embedded, err
}

// Client returns the client for a server's URL as the config gives it.
func (r *Reconciler) Client(ctx context.Context, server string) (client *pds.Client, err error) {
	var transport http.RoundTripper
	url := server
	if server == config.Embedded {
		embedded, err := r.Embedded(ctx)
		if err != nil {
			return nil, err
		}
		url, transport = localpds.URL, embedded.Transport()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.clients[server] == nil {
		r.clients[server], err = pds.New(url, transport)
	}
	return r.clients[server], err
}

// Session returns an account's own access to its server.
func (r *Reconciler) Session(ctx context.Context, c journal.Account) (*pds.Account, error) {
	client, err := r.Client(ctx, c.Server)
	if err != nil {
		return nil, err
	}
	key, err := installkey.Load(r.Dir)
	if err != nil {
		return nil, err
	}
	session := pds.Session{DID: string(c.DID), Handle: c.Handle, Access: c.Access, Refresh: c.Refresh}
	return client.Account(session, key.Password(c.Agent, c.Realm), func(fresh pds.Session) {
		// Tokens that are not saved cost only another login.
		_ = r.Journal.SaveTokens(ctx, c, fresh.Access, fresh.Refresh)
	}), nil
}

// Probe checks that a server answers.
func (r *Reconciler) Probe(ctx context.Context, server config.Server) error {
	client, err := r.Client(ctx, server.URL)
	if err == nil {
		_, err = client.HandleDomain(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", server.URL, err)
	}
	return nil
}
