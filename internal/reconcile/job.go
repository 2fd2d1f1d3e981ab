package reconcile

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/outage"
	"github.com/byline-dev/byline/internal/home/worklock"
	"github.com/byline-dev/byline/pds"
)

const (
	// maxRetryAfter caps how long a server can ask to be left alone.
	maxRetryAfter = time.Hour
	// shortLimit is the longest rate limit that a waiting sync sits out.
	shortLimit = 5 * time.Second
	// maxRepeats stops a job whose server undoes each step, such as by
	// deactivating an account again as soon as it is reopened.
	maxRepeats = 50
)

// run does a job to its end. Without wait it fails with worklock.ErrBusy if
// another process has the job; that process will see what is wanted now,
// because it looks again after it unlocks.
func (r *Reconciler) run(ctx context.Context, j job, wait bool) error {
	for {
		release, err := worklock.Take(ctx, r.Dir, wait, j.key.String(), j.server)
		if err != nil {
			return err
		}
		err = r.drain(ctx, j, wait)
		release()
		if err != nil {
			return err
		}
		if p, err := r.plan(ctx, j); err != nil || p.step == idle {
			return err
		}
	}
}

// plan reads afresh all that decides a job's next step, the config included.
func (r *Reconciler) plan(ctx context.Context, j job) (plan, error) {
	cfg, err := config.Load(r.Dir.Config())
	if err != nil {
		return plan{}, err
	}
	a, err := r.load(ctx, j.key)
	if err != nil {
		return plan{}, err
	}
	plans, err := r.plans(ctx, cfg, a)
	for _, p := range plans {
		if p.server == j.server && p.step != idle {
			return p, nil
		}
	}
	return plan{}, err
}

func (r *Reconciler) drain(ctx context.Context, j job, wait bool) error {
	sitOut := 0
	if wait {
		sitOut = 3
	}
	for repeats := map[step]int{}; ; {
		p, err := r.plan(ctx, j)
		if err != nil || p.step == idle {
			return err
		}
		if repeats[p.step]++; p.step != publish && repeats[p.step] > maxRepeats {
			return fmt.Errorf("%s: cannot %s: it does not stay done", j.server, p.step)
		}
		last, _ := outage.Recent(r.Dir, j.server)
		if pause := time.Until(last.NotBefore); pause > 0 && p.step != tell && (!last.OnlyNew || p.step == provision) {
			if sitOut--; sitOut < 0 || pause > shortLimit {
				return &pds.UnavailableError{RetryAfter: pause, Err: fmt.Errorf("%s asked to be left alone until %s", j.server, last.NotBefore.Local().Format(time.TimeOnly))}
			}
			time.Sleep(pause)
			continue
		}
		if err = r.do(ctx, p); err == nil {
			// A server that names its handle domain may yet refuse the account.
			if intended := p.step == provision && p.account.ID == 0; !intended && p.step != tell && !last.At.IsZero() {
				outage.Clear(r.Dir, j.server)
			}
			continue
		}
		err = fmt.Errorf("%s: cannot %s: %w", j.server, p.step, err)
		if limited := r.noteFailure(ctx, p, err); !limited {
			return err
		}
	}
}

// noteFailure tells hooks not to wait for a server that would not give them an
// account, and reports whether the server set a rate limit.
func (r *Reconciler) noteFailure(ctx context.Context, p plan, err error) (limited bool) {
	unavailable, isOutage := errors.AsType[*pds.UnavailableError](err)
	if ctx.Err() != nil || !isOutage && p.step != provision && p.step != ask {
		return false
	}
	failure := outage.Outage{Reason: err.Error()}
	if limited = isOutage && unavailable.RetryAfter > 0; limited {
		failure.NotBefore, failure.OnlyNew = time.Now().Add(min(unavailable.RetryAfter, maxRetryAfter)), p.step == provision
	}
	outage.Mark(r.Dir, p.server, failure)
	return limited
}
