// Package reconcile makes other systems match what the hooks and the journal
// want, and asks them for what byline needs to know.
//
// [Upkeep] and each sub-package are a kind of [Work]. They share one process's
// [Servers]. [Reconciler.Sync] does the work that is owed, and it is idempotent:
// a crash, an outage and a lost event are all cured by calling it again.
package reconcile

import (
	"context"
	"errors"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/state"
)

// Kind names a kind of Work.
type Kind string

// The kinds of Work that the reconciler or a front end asks for by name.
const (
	Accounts Kind = "accounts"
	Webhooks Kind = "webhooks"
)

// Work is one kind of owed work.
type Work interface {
	Kind() Kind
	// Do does what is due, and its error says what is left. It may return the
	// time at which more falls due; a timer otherwise calls it once in each [Period].
	//
	// Calls overlap, within a process and between processes, so Do takes a work
	// lock for anything that must happen once. Unless a Person asked, it leaves
	// busy work to the holder of that lock. It must cost little when nothing is due.
	Do(ctx context.Context, pass Pass) (again time.Time, err error)
}

// Caller is who asked for a pass, which decides how patient the pass is.
type Caller int

// The callers.
const (
	// Person is `byline sync`. It waits for other processes, and tries at once
	// what would otherwise wait for a backoff.
	Person Caller = iota
	// Detached is a background sync that a hook or an ending MCP server started.
	Detached
	// Poster has just accepted or approved a note, and wants it published.
	Poster
	// Timer is the timer of an MCP server. A home may have dozens.
	Timer
	// Server is the timer of `byline serve`, for which Do may stay connected to
	// another system until ctx ends.
	Server
)

// Pass is one request to do what is due.
type Pass struct {
	By Caller
	// Config is the reading under which the pass works. Sync sets it.
	Config *config.Config
	// Only limits the pass to one kind of work, unless it is empty.
	Only Kind
	// Agent, unless it is zero, is the one agent whose change prompted the pass.
	// Work that has nothing to do with agents' changes can ignore such a pass.
	Agent state.Key
	// Routine marks a timer's pass that only the end of a [Period] has prompted. It is
	// not the first, nor a retry, nor asked for, so it may be left to another timer.
	Routine bool
}

// Waits reports whether the pass waits for work that another process is doing.
func (p Pass) Waits() bool { return p.By == Person }

// OnTimer reports whether the pass comes from a long-lived process's timer.
func (p Pass) OnTimer() bool { return p.By == Timer || p.By == Server }

// Reconciler does the work of one home. It is safe for concurrent use, beside
// others in other processes.
type Reconciler struct {
	readConfig func(context.Context) (*config.Config, error)
	log        zerolog.Logger
	timers     []*timer // one for each kind of work, in order
}

// New returns a reconciler that does the kinds of work in the order given.
func New(readConfig func(context.Context) (*config.Config, error), log zerolog.Logger, kinds ...Work) *Reconciler {
	r := &Reconciler{readConfig: readConfig, log: log}
	for _, work := range kinds {
		r.timers = append(r.timers, newTimer(work))
	}
	return r
}

// Sync does the work that is due, and its error says what is left. It fails with
// home.ErrWorkQueued if a detached sync that is waiting will do the same work.
func (r *Reconciler) Sync(ctx context.Context, pass Pass) error {
	var left []error
	for _, t := range r.timers {
		if pass.Only != "" && pass.Only != t.work.Kind() {
			continue
		}
		var err error
		if pass.Config, err = r.readConfig(ctx); err != nil {
			return errors.Join(append(left, err)...)
		}
		again, err := t.work.Do(ctx, pass)
		if errors.Is(err, home.ErrWorkQueued) {
			return err
		}
		t.passEnded(again, err)
		if t.work.Kind() != Webhooks { // any other work may have made events
			r.Wake(Webhooks)
		}
		left = append(left, err)
	}
	return errors.Join(left...)
}
