package reconcile

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/spool"
	"github.com/byline-dev/byline/internal/home/worklock"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
)

const (
	// maxRounds ends a sync even while busy agents keep making new work.
	maxRounds = 20
	// A server is given up on for this sync after this many failures in a row,
	// or after one that took slowFailure. One bad account must not stop the rest.
	maxFailures = 3
	slowFailure = 3 * time.Second
)

// Sync does all work that is due, and waits for what another process is doing.
// Its error says what is left.
func (r *Reconciler) Sync(ctx context.Context) error {
	return errors.Join(r.accounts(ctx, true, anyTime), r.deliver(ctx, true))
}

func (r *Reconciler) runUnlessBusy(ctx context.Context, j job, wait bool) error {
	if err := r.run(ctx, j, wait); wait || !errors.Is(err, worklock.ErrBusy) {
		return err
	}
	return nil
}

// Publish does an account's work now. If that fails, Run tries again soon.
func (r *Reconciler) Publish(ctx context.Context, did note.DID) error {
	c, err := r.Journal.Account(ctx, did)
	if err == nil {
		err = r.runUnlessBusy(ctx, job{c.Agent, c.Server}, false)
	}
	if err != nil {
		wake(r.retry)
	}
	r.Announce()
	return err
}

// anyTime is the turn of a pass that does not queue.
func anyTime(int) (release func(), err error) { return func() {}, nil }

// accounts does the due jobs in rounds, since one can make another due. Each
// server has a lane of its own, so that an outage delays no other server. A
// round is planned in a turn, which is not held while servers are asked.
func (r *Reconciler) accounts(ctx context.Context, wait bool, turn func(round int) (release func(), err error)) error {
	var mu sync.Mutex
	failed := map[job]error{} // these are not tried again
	for round := 1; ; round++ {
		release, err := turn(round)
		if errors.Is(err, worklock.ErrQueued) {
			return reasons(slices.Collect(maps.Values(failed)), wait)
		} else if err != nil {
			return err
		}
		lanes, left := r.nextRound(ctx, failed, wait, round > maxRounds)
		if release(); len(lanes) == 0 {
			return left
		}
		var wg sync.WaitGroup
		for _, lane := range lanes {
			wg.Go(func() {
				faults := r.lane(ctx, lane, wait)
				mu.Lock()
				defer mu.Unlock()
				maps.Copy(failed, faults)
			})
		}
		wg.Wait()
	}
}

// nextRound returns the due jobs by server. If there are none to try, or it is
// too late for more, it sweeps and says what is left.
func (r *Reconciler) nextRound(ctx context.Context, failed map[job]error, wait, late bool) (lanes map[string][]plan, left error) {
	cfg, err := r.Config(ctx)
	if err != nil {
		return nil, err
	}
	plans, skipped, err := r.due(ctx, cfg)
	if err != nil {
		return nil, err
	}
	lanes = map[string][]plan{}
	var faults []error
	for _, p := range plans {
		if why := failed[p.job]; why == nil {
			lanes[p.server] = append(lanes[p.server], p)
		} else {
			faults = append(faults, why)
		}
	}
	if len(lanes) > 0 && !late {
		return lanes, nil
	}
	left = errors.Join(skipped, r.sweep(ctx))
	if wait {
		left = errors.Join(left, r.warnUndeletable(ctx, cfg))
	}
	if len(lanes) > 0 && wait {
		left = errors.Join(left, errors.New("running agents keep making more"))
	}
	return nil, errors.Join(left, reasons(faults, wait))
}

// reasons joins the distinct faults. Without wait, a job that is in other hands is none.
func reasons(faults []error, wait bool) error {
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil || !wait && errors.Is(err, worklock.ErrBusy) })
	slices.SortFunc(faults, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errors.Join(slices.CompactFunc(faults, func(a, b error) bool { return a.Error() == b.Error() })...)
}

func (r *Reconciler) lane(ctx context.Context, plans []plan, wait bool) map[job]error {
	faults, inARow := map[job]error{}, 0
	var down error
	barred := map[step]error{} // what the server will do for no agent just now
	// In a fixed order, a few accounts that always fail would starve the rest.
	rand.Shuffle(len(plans), func(a, b int) { plans[a], plans[b] = plans[b], plans[a] })
	for _, p := range plans {
		if faults[p.job] = cmp.Or(down, barred[p.step]); faults[p.job] != nil {
			continue
		}
		began := time.Now()
		err := r.run(ctx, p.job, wait)
		unavailable, isOutage := errors.AsType[*pds.UnavailableError](err)
		limited := isOutage && unavailable.RetryAfter > 0
		switch faults[p.job] = err; {
		case p.step == provision && limited, (p.step == provision || p.step == remove) && errors.Is(err, pds.ErrCredentials):
			barred[p.step] = err
		case !isOutage:
			inARow = 0
		default:
			if inARow++; inARow == maxFailures || limited || time.Since(began) > slowFailure {
				down = err
			}
		}
	}
	return faults
}

func (r *Reconciler) deliver(ctx context.Context, now bool) error {
	cfg, err := config.Load(r.Dir.Config())
	if err != nil {
		return nil // reported with the accounts' work
	}
	return r.Webhooks.Deliver(ctx, cfg.Webhooks, now)
}

// sweep keeps bounded all that is not history.
func (r *Reconciler) sweep(ctx context.Context) error {
	spool.Sweep(r.Dir)
	worklock.Sweep(r.Dir)
	atomicfile.Sweep(r.Dir.Outages())
	err := errors.Join(evidence.Open(r.Dir.Evidence()).Sweep(time.Now()), r.Journal.SweepEndpoints(ctx))
	if _, absent := os.Stat(r.Dir.PDS()); absent != nil {
		return err
	}
	embedded, openErr := r.Embedded(ctx)
	if openErr != nil {
		return errors.Join(err, openErr)
	}
	return errors.Join(err, embedded.Sweep(ctx))
}
