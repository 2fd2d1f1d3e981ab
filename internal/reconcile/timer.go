package reconcile

import (
	"context"
	"sync"
	"time"
)

// Period is how often a timer looks for work that nothing has announced.
const Period = 20 * time.Second

const firstRetry = 2 * time.Second

// Run calls Sync on a timer until ctx ends. Each kind of work has its own
// timer, so that a dead webhook endpoint delays no note.
func (r *Reconciler) Run(ctx context.Context, by Caller) {
	var timers sync.WaitGroup
	for _, t := range r.timers {
		timers.Go(func() {
			t.run(ctx, func(routine bool) {
				err := r.Sync(ctx, Pass{By: by, Only: t.work.Kind(), Routine: routine})
				if ctx.Err() == nil && t.isNews(err) {
					r.log.Warn().Err(err).Msg("will try again")
				}
			})
		})
	}
	timers.Wait()
}

// Wake has Run do a kind of work now. It does nothing in a process without Run.
func (r *Reconciler) Wake(kind Kind) {
	for _, t := range r.timers {
		if t.work.Kind() == kind {
			t.noLaterThan(time.Now())
		}
	}
}

// timer decides when a long-lived process does one kind of work.
type timer struct {
	work    Work
	changed chan struct{} // tells run that next has moved

	mu        sync.Mutex
	next      time.Time // zero means at once
	routine   bool      // nothing has asked for the next pass
	backoff   time.Duration
	lastError string
}

func newTimer(work Work) *timer {
	return &timer{work: work, changed: make(chan struct{}, 1), backoff: firstRetry}
}

// run starts pass each time that it is due, without waiting for earlier ones.
func (t *timer) run(ctx context.Context, pass func(routine bool)) {
	var passes sync.WaitGroup
	defer passes.Wait()
	for ctx.Err() == nil {
		wait, due, routine := t.take()
		if due {
			passes.Go(func() {
				// A pass that is stuck at one server must not put off another's retry.
				stuck := time.AfterFunc(firstRetry, t.retry)
				defer stuck.Stop()
				pass(routine)
			})
		}
		select {
		case <-ctx.Done():
		case <-t.changed:
		case <-time.After(wait):
		}
	}
}

// take reports whether a pass is due now, and how long it is until the next.
func (t *timer) take() (wait time.Duration, due, routine bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if wait = time.Until(t.next); wait > 0 {
		return wait, false, false
	}
	routine = t.routine
	t.routine = true
	t.next = time.Now().Add(Period)
	return Period, true, routine
}

// passEnded brings the next pass forward if this one failed or asked for that.
func (t *timer) passEnded(again time.Time, err error) {
	if !again.IsZero() {
		t.noLaterThan(again)
	}
	if err != nil {
		t.retry()
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.backoff = firstRetry
}

// retry asks for a pass after the backoff. The backoff doubles only when it is
// used, so that many failures at once count as one.
func (t *timer) retry() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.advance(time.Now().Add(t.backoff)) {
		t.backoff = min(2*t.backoff, Period)
	}
}

func (t *timer) noLaterThan(at time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.advance(at)
}

// advance asks for the next pass, and moves it to at if that is sooner. The caller holds mu.
func (t *timer) advance(at time.Time) bool {
	t.routine = false
	if !at.Before(t.next) {
		return false
	}
	t.next = at
	select {
	case t.changed <- struct{}{}:
	default:
	}
	return true
}

// isNews reports whether err is a failure that differs from the last pass's.
func (t *timer) isNews(err error) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	last := t.lastError
	if err == nil {
		t.lastError = ""
		return false
	}
	t.lastError = err.Error()
	return t.lastError != last
}
