// Package team copies into the journal what others have published on a server.
//
// It reads the server's firehose from a stored cursor. A repository that is new,
// or of which a commit was missed, is marked stale and then fetched whole. Every
// commit is verified, and nothing here changes anything on the server.
package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile"
)

// Kind names this work.
const Kind reconcile.Kind = "team"

const (
	// timerEvery is how often the MCP servers of a home catch up, between them.
	timerEvery = time.Minute
	// takeOver is how soon `byline serve` looks again at a server that another process is reading.
	takeOver = 2 * time.Second
)

// Work reads the team servers of one home.
type Work struct {
	Dir     home.Dir
	Journal *journal.Journal
	Servers *reconcile.Servers
	Log     zerolog.Logger
	// Config returns the config as it is now, and is cheap while that does not change.
	Config func(context.Context) (*config.Config, error)
}

// Kind implements reconcile.Work.
func (*Work) Kind() reconcile.Kind { return Kind }

// Do implements reconcile.Work.
func (w *Work) Do(ctx context.Context, pass reconcile.Pass) (again time.Time, err error) {
	if !pass.Agent.IsZero() {
		return again, nil
	}
	urls := pass.Config.TeamServers()
	faults := make([]error, len(urls))
	var readers sync.WaitGroup
	for i, url := range urls {
		readers.Go(func() {
			if err := w.read(ctx, url, pass); err != nil {
				faults[i] = fmt.Errorf("%s: cannot read the team: %w", url, err)
			}
		})
	}
	readers.Wait()
	if pass.By == reconcile.Server && len(urls) > 0 {
		again = time.Now().Add(takeOver)
	}
	return again, errors.Join(errors.Join(faults...), w.dropFormer(ctx, pass))
}

// read catches up with one server, and under `byline serve` stays connected.
func (w *Work) read(ctx context.Context, url string, pass reconcile.Pass) error {
	// One background reader is enough. A person's sync reads beside it, and so need not wait for it to end.
	if pass.By != reconcile.Person {
		release, err := home.LockWork(ctx, w.Dir, false, "team reader", url)
		if errors.Is(err, home.ErrWorkBusy) {
			return nil
		} else if err != nil {
			return err
		}
		defer release()
	}
	before, err := w.Journal.TeamServer(ctx, url)
	if err != nil || pass.By == reconcile.Timer && time.Since(before.ReadAt).Abs() < timerEvery {
		return err
	}
	client, err := w.Servers.Client(ctx, url)
	if err != nil {
		return err
	}
	r := &reader{Work: w, url: url, client: client, stay: pass.By == reconcile.Server, skipped: before.Skipped}
	err = r.runWithinLimits(ctx, pass.Waits())
	r.reportSkipped(ctx)
	return err
}

// dropFormer removes the copies from servers that are no longer read, since a
// retraction there would never reach them.
func (w *Work) dropFormer(ctx context.Context, pass reconcile.Pass) error {
	known, err := w.Journal.TeamServers(ctx)
	for _, server := range known {
		if err != nil || slices.Contains(pass.Config.TeamServers(), server.URL) {
			continue
		}
		// The pass's own reading of the config is old if it has stayed connected.
		if pass.Config, err = w.Config(ctx); err == nil && !slices.Contains(pass.Config.TeamServers(), server.URL) {
			err = w.underLock(ctx, server.URL, func() error { return w.Journal.DropTeamServer(ctx, server.URL) })
		}
	}
	return err
}

// underLock does one short piece of work on a server's copy, which it first reads
// afresh. So any number of processes can read the same server.
func (w *Work) underLock(ctx context.Context, url string, work func() error) error {
	release, err := home.LockWork(ctx, w.Dir, true, "team", url)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// reportSkipped logs what has been skipped since it was last called.
func (r *reader) reportSkipped(ctx context.Context) {
	now, err := r.Journal.TeamServer(ctx, r.url)
	if err == nil && now.Skipped > r.skipped {
		r.Log.Warn().Int("count", now.Skipped-r.skipped).Msg(r.url + ": skipped what could not be believed, last of all " + now.Why)
		r.skipped = now.Skipped
	}
}
