// Package accounts makes each agent's account what the hooks want it to be, and
// publishes the notes that wait for it.
//
// A job is the work for one agent on one server. A plan is a job's next step,
// which the pure rule in rule.go chooses. A job is done by planning and taking
// steps, under the job's lock, until the rule has none left.
package accounts

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/journal/intake"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/state"
)

// DetachedSlots is how many detached syncs work at once on one server, and how
// many on the home as a whole. One more waits for each, and any others exit.
const DetachedSlots = 3

// Work is the accounts of one home.
type Work struct {
	dir     home.Dir
	journal *journal.Journal
	store   *state.Store
	intake  *intake.Importer
	servers *reconcile.Servers
	log     zerolog.Logger
	// config is asked before each step, and so must be cheap while nothing changes.
	config func(context.Context) (*config.Config, error)
}

// New returns the work on the accounts of the home that importer reads.
func New(importer *intake.Importer, pool *reconcile.Servers, current func(context.Context) (*config.Config, error)) *Work {
	return &Work{dir: importer.Dir, journal: importer.Journal, store: importer.Store, intake: importer, servers: pool, log: importer.Log, config: current}
}

// Kind implements reconcile.Work.
func (*Work) Kind() reconcile.Kind { return reconcile.Accounts }

// Do implements reconcile.Work.
func (w *Work) Do(ctx context.Context, pass reconcile.Pass) (time.Time, error) {
	if pass.By == reconcile.Person {
		home.ReconsiderRefusals(w.dir)
	}
	switch {
	case pass.By == reconcile.Detached:
		return time.Time{}, w.syncDetached(ctx, pass.Config, pass.Agent)
	case pass.Routine:
		return time.Time{}, w.syncOncePerPeriod(ctx)
	case !pass.Agent.IsZero():
		return time.Time{}, w.syncAgent(ctx, pass.Config, pass.Agent, false)
	}
	return time.Time{}, w.syncAll(ctx, pass.Waits(), everyServer)
}

// syncOncePerPeriod is syncAll for a timer. A home has one for each session, and
// only the first in each period reads the agents.
func (w *Work) syncOncePerPeriod(ctx context.Context) error {
	// The second to spare lets a lone timer take every period.
	taken, err := w.journal.TakePeriod(ctx, string(w.Kind()), reconcile.Period-time.Second)
	if !taken {
		return err
	}
	return w.syncAll(ctx, false, everyServer)
}

// syncDetached works only while it holds a slot. Hooks start syncs however
// slowly the earlier ones finish, and without a bound those would use up the
// machine, finish slower still and never catch up.
func (w *Work) syncDetached(ctx context.Context, cfg *config.Config, key state.Key) error {
	server := everyServer
	if !key.IsZero() {
		agent, _ := w.store.Get(key) // its faults are reported when it is read again
		server = chosenServer(cfg, agent).URL
	}
	release, waited, err := home.AdmitWork(ctx, w.dir, DetachedSlots, server)
	if err != nil {
		return err
	}
	defer release()
	if waited || key.IsZero() {
		return w.syncAll(ctx, false, server)
	}
	return w.syncAgent(ctx, cfg, key, true)
}

// syncAgent does an agent's job on the server that the config gives it, after
// getting its ancestors accounts there, and then its jobs on any other server.
// With hookWaits, it waits for another process that is creating those accounts.
func (w *Work) syncAgent(ctx context.Context, cfg *config.Config, key state.Key, hookWaits bool) error {
	agent, err := w.intake.Agent(ctx, key)
	if err != nil {
		return err
	}
	server := chosenServer(cfg, agent).URL
	var left []error
	if agent.DID(server) != "" && agent.Account.Parent == "" && agent.Life.Running() {
		left = append(left, w.provideAncestors(ctx, agent, server, hookWaits))
	}
	left = append(left, w.runUnlessBusy(ctx, job{key, server}, hookWaits && agent.Life.NeedsAccount))

	accounts, err := w.journal.Accounts(ctx, key)
	left = append(left, err)
	for _, account := range accounts {
		if account.Server != server {
			left = append(left, w.runUnlessBusy(ctx, job{key, account.Server}, false))
		}
	}
	return joinDistinct(left)
}

// chosenServer returns the server that the config gives an agent.
func chosenServer(cfg *config.Config, agent state.Agent) config.Server {
	return cfg.ServerFor(agent.Origin.Dir, agent.Origin.Checkout)
}

// StopAll marks every running agent as stopped. A sync then closes their accounts.
func (w *Work) StopAll() error {
	var errs []error
	for _, key := range w.store.Live() {
		_, err := w.store.Update(key, func(a *state.Agent) { a.Life = a.Life.Next(state.Event{Kind: state.Stopped}) })
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
