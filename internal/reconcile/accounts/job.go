package accounts

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/home/outage"
	"github.com/byline-dev/byline/internal/home/worklock"
	"github.com/byline-dev/byline/pds"
)

const (
	// maxRetryAfter caps how long a server can ask to be left alone.
	maxRetryAfter = time.Hour
	// A sync that waits sits out up to maxPauses rate limits of at most shortLimit.
	shortLimit = 5 * time.Second
	maxPauses  = 3
	// maxRepeats stops a job whose server undoes each step, such as by
	// deactivating an account again as soon as it is reopened.
	maxRepeats = 50
)

// run does a job to its end. Unless wait is set, it fails with worklock.ErrBusy
// if another process has the job. That process will see what is wanted now,
// because it looks again after it unlocks.
func (w *Work) run(ctx context.Context, j job, wait bool) error {
	for {
		release, err := worklock.Take(ctx, w.dir, wait, j.key.String(), j.server)
		if err != nil {
			return err
		}
		err = w.takeSteps(ctx, j, wait)
		release()
		if err != nil {
			return err
		}
		if p, err := w.plan(ctx, j); err != nil || p.step == idle {
			return err
		}
	}
}

// runUnlessBusy is run, but unless wait is set, ErrBusy is dropped: another
// process is doing that job.
func (w *Work) runUnlessBusy(ctx context.Context, j job, wait bool) error {
	err := w.run(ctx, j, wait)
	if !wait && errors.Is(err, worklock.ErrBusy) {
		return nil
	}
	return err
}

// plan reads afresh all that decides a job's next step.
func (w *Work) plan(ctx context.Context, j job) (plan, error) {
	cfg, err := w.config(ctx)
	if err != nil {
		return plan{}, err
	}
	agent, err := w.intake.Agent(ctx, j.key)
	if err != nil {
		return plan{}, err
	}
	plans, err := w.plans(ctx, cfg, agent)
	for _, p := range plans {
		if p.server == j.server && p.step != idle {
			return p, nil
		}
	}
	return plan{}, err
}

// takeSteps plans and takes steps until none is left. The caller holds the job's lock.
func (w *Work) takeSteps(ctx context.Context, j job, wait bool) error {
	pauses := 0
	repeats := map[step]int{}
	for {
		p, err := w.plan(ctx, j)
		if err != nil || p.step == idle {
			return err
		}
		repeats[p.step]++
		if p.step != publish && repeats[p.step] > maxRepeats {
			return fmt.Errorf("%s: cannot %s: it does not stay done", j.server, p.step)
		}
		last, _ := outage.Recent(w.dir, j.server)
		if pause := time.Until(last.NotBefore); pause > 0 && p.step != updateState && (!last.OnlyNew || p.step == create) {
			pauses++
			if !wait || pauses > maxPauses || pause > shortLimit {
				return &pds.UnavailableError{RetryAfter: pause, Err: fmt.Errorf("%s asked to be left alone until %s", j.server, last.NotBefore.Local().Format(time.TimeOnly))}
			}
			time.Sleep(pause)
			continue
		}
		if err = w.takeStep(ctx, p); err == nil {
			// A server that names its handle domain may yet refuse the account.
			onlyNamedDomain := p.step == create && p.account.ID == 0
			if !onlyNamedDomain && p.step != updateState && !last.At.IsZero() {
				outage.Clear(w.dir, j.server)
			}
			continue
		}
		err = fmt.Errorf("%s: cannot %s: %w", j.server, p.step, err)
		if limited := w.noteFailure(ctx, p, err); !limited {
			return err
		}
	}
}

// noteFailure tells hooks not to wait for a server that would not give them an
// account, and reports whether the server set a rate limit.
func (w *Work) noteFailure(ctx context.Context, p plan, err error) (limited bool) {
	unavailable, isOutage := errors.AsType[*pds.UnavailableError](err)
	if ctx.Err() != nil || !isOutage && p.step != create && p.step != locate {
		return false
	}
	failure := outage.Outage{Reason: err.Error()}
	if limited = isOutage && unavailable.RetryAfter > 0; limited {
		failure.NotBefore, failure.OnlyNew = time.Now().Add(min(unavailable.RetryAfter, maxRetryAfter)), p.step == create
	}
	outage.Mark(w.dir, p.server, failure)
	return limited
}
