package accounts

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/home"
)

// maxRepeats stops a job whose server undoes each step, such as by
// deactivating an account again as soon as it is reopened.
const maxRepeats = 50

// run does a job to its end. Unless wait is set, it fails with home.ErrWorkBusy
// if another process has the job. That process will see what is wanted now,
// because it looks again after it unlocks.
func (w *Work) run(ctx context.Context, j job, wait bool) error {
	for {
		release, err := home.LockWork(ctx, w.dir, wait, j.key.String(), j.server)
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
	if !wait && errors.Is(err, home.ErrWorkBusy) {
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
	var vouchErr error
	progress := progress{wait: wait, repeats: map[step]int{}}
	for {
		configVersion := home.ConfigVersion(w.dir)
		p, err := w.plan(ctx, j)
		if p.step == vouch && vouchErr != nil {
			p.step = p.instead
		}
		if err == nil && p.step != idle {
			err = w.attempt(ctx, p, configVersion, &progress)
		}
		switch {
		case err != nil && p.step == vouch && ctx.Err() == nil:
			vouchErr = errors.Join(err, w.oweVouch(ctx, p.account))
		case err != nil || p.step == idle:
			return errors.Join(err, vouchErr)
		}
	}
}

// progress is what one run of a job has done so far.
type progress struct {
	wait              bool
	pauses            int
	repeats           map[step]int
	ancestorsProvided bool
}

// attempt takes a step, or does what must come before it. Either way the job is then planned again.
func (w *Work) attempt(ctx context.Context, p plan, configVersion string, done *progress) error {
	done.repeats[p.step]++
	if p.step != publish && done.repeats[p.step] > maxRepeats {
		return fmt.Errorf("%s: cannot %s: it does not stay done", p.server, p.step)
	}
	if err := w.refusalOnFile(p); err != nil {
		return err
	}
	if limit := w.limitOnFile(p); limit != nil {
		if !done.wait || !home.WorthWaiting(limit.RetryAfter, done.pauses) {
			return limit
		}
		done.pauses++
		return process.Sleep(ctx, limit.RetryAfter)
	}
	createsWanted := p.step == create && p.wanted
	assignsOrphan := p.step == assign && p.account.Parent == ""
	needsParent := createsWanted || assignsOrphan
	if needsParent && !done.ancestorsProvided && p.key.Agent() != "" {
		done.ancestorsProvided = true
		return w.provideAncestors(ctx, p.agent, p.server, true)
	}
	err := w.takeStep(ctx, p)
	if err == nil {
		w.noteSuccess(p)
		return nil
	}
	err = fmt.Errorf("%s: cannot %s: %w", p.server, p.step, err)
	if ctx.Err() == nil && w.noteFailure(p, configVersion, err) {
		return nil // the rate limit is now on file
	}
	return err
}
