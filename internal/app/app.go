// Package app opens a byline home and gives the front ends what they need of
// it. Start with [Open]. The front ends themselves are its sub-packages.
package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/journal/intake"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/internal/reconcile/accounts"
	"github.com/byline-dev/byline/internal/reconcile/erasure"
	"github.com/byline-dev/byline/internal/reconcile/runs"
	"github.com/byline-dev/byline/internal/reconcile/team"
	"github.com/byline-dev/byline/internal/reconcile/webhook"
	"github.com/byline-dev/byline/state"
)

// Home is an open byline home. It is safe for concurrent use, beside others in
// other processes.
type Home struct {
	Dir     home.Dir
	Journal *journal.Journal
	Store   *state.Store
	Servers *reconcile.Servers
	Log     zerolog.Logger
	// ReadOnly means that this process cannot write the home. Its databases are then
	// copies in memory, as of when they were opened, and it does no work.
	ReadOnly bool

	// Reconciler does every kind of work. The kinds below it also answer
	// questions about that work.
	Reconciler *reconcile.Reconciler
	Accounts   *accounts.Work
	Eraser     *erasure.Eraser
	Runs       *runs.Work
	Webhooks   *webhook.Sender

	journalFile fs.FileInfo // as it was opened
	intake      *intake.Importer
	lastLoaded  atomic.Pointer[loadedConfig]
}

// Open opens the journal of a home that exists. It contacts no server.
func Open(ctx context.Context, dir home.Dir, log zerolog.Logger) (*Home, error) {
	j, err := journal.Open(ctx, dir.Journal())
	if err != nil {
		return nil, err
	}
	return newHome(dir, j, log), nil
}

// OpenReadOnly is Open for a process that cannot write the home, as in a sandbox.
// It answers as Open's would, also about what hooks have left in the spool.
func OpenReadOnly(ctx context.Context, dir home.Dir, log zerolog.Logger) (*Home, error) {
	j, err := journal.OpenCopy(ctx, dir.Journal())
	if err != nil {
		return nil, err
	}
	h := newHome(dir, j, log)
	h.ReadOnly = true
	h.intake.ReadOnly = true
	h.Servers.ReadOnly = true
	h.Reconciler = reconcile.New(h.currentConfig, log) // work that only a copy recorded would be done twice
	return h, nil
}

func newHome(dir home.Dir, j *journal.Journal, log zerolog.Logger) *Home {
	h := &Home{Dir: dir, Journal: j, Store: state.Open(dir.State()), Servers: reconcile.NewServers(dir, j), Log: log}
	h.journalFile, _ = os.Stat(dir.Journal()) // if it is gone already, Replaced says so
	h.intake = &intake.Importer{Dir: dir, Journal: j, Store: h.Store, Log: log}
	h.Accounts = accounts.New(h.intake, h.Servers, h.currentConfig)
	h.Eraser = &erasure.Eraser{Dir: dir, Journal: j, Servers: h.Servers}
	h.Runs = &runs.Work{Dir: dir, Journal: j, Store: h.Store}
	h.Webhooks = webhook.NewSender(dir, j)
	// Webhooks come after every kind of work that makes events.
	h.Reconciler = reconcile.New(h.currentConfig, log,
		erasure.Masking{Eraser: h.Eraser},
		h.Accounts,
		erasure.Scrubbing{Eraser: h.Eraser},
		erasure.Secrets{Eraser: h.Eraser},
		&reconcile.Upkeep{Dir: dir, Journal: j, Servers: h.Servers},
		h.Runs,
		h.Webhooks,
		&team.Work{Dir: dir, Journal: j, Servers: h.Servers, Log: log, Config: h.currentConfig},
	)
	return h
}

// ErrReplaced refuses work on a home that is no longer the one that was opened.
var ErrReplaced = errors.New("the byline home or its journal was deleted or replaced while this byline was running: restart it")

// Replaced reports whether the journal that h has open is no longer the home's.
// Anything that h then wrote would be lost, so it reads no config and does no work.
func (h *Home) Replaced() bool {
	if h.ReadOnly {
		return false
	}
	now, err := os.Stat(h.Dir.Journal())
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(h.journalFile, now)
}

// Close closes the journal and the embedded server.
func (h *Home) Close() error {
	return errors.Join(h.Journal.Close(), h.Servers.Close())
}

// Import brings the journal up to date with what hooks have written, and
// contacts no server. A file that it cannot read is left for Sync to report.
func (h *Home) Import(ctx context.Context) error {
	// Under a bad config, the last known webhooks stand.
	if _, err := h.currentConfig(ctx); errors.Is(err, ErrReplaced) {
		return err
	}
	_, _, err := h.intake.All(ctx)
	return err
}

// ImportAgent is Import for the agent that has a key, which it returns.
func (h *Home) ImportAgent(ctx context.Context, key string) (state.Agent, error) {
	parsed, err := state.ParseKey(key)
	if err != nil {
		return state.Agent{}, err
	}
	agent, err := h.intake.Agent(ctx, parsed)
	if err == nil && agent.Revision == 0 {
		err = errors.New("this agent is not on file: call scrobble again")
	}
	return agent, err
}

// Sync does all the work that is owed, and waits for what another process is
// doing. Its error says what is left.
func (h *Home) Sync(ctx context.Context) error {
	return h.Reconciler.Sync(ctx, reconcile.Pass{By: reconcile.Person})
}

// Publish sends what an agent's accounts are owed, unless another process is
// doing so. What fails is left to a timer or a later sync.
func (h *Home) Publish(ctx context.Context, agent state.Key) error {
	return h.Reconciler.Sync(ctx, reconcile.Pass{By: reconcile.Poster, Only: reconcile.Accounts, Agent: agent})
}
