package reconcile

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	firstRetry = 2 * time.Second
	idleEvery  = 20 * time.Second
)

var errSlow = errors.New("the pass is still going")

// Run retries owed work on a timer until ctx ends. Webhooks have a loop of
// their own, so that a dead endpoint delays no note.
func (r *Reconciler) Run(ctx context.Context) {
	var wg sync.WaitGroup
	wg.Go(func() {
		r.loop(ctx, r.retry, firstRetry, func() error {
			done := make(chan error, 1)
			wg.Go(func() {
				done <- r.accounts(ctx, false, anyTime)
				r.Announce()
			})
			select {
			case err := <-done:
				return err
			case <-time.After(firstRetry): // a stalled server must not put off another's retry
				return errSlow
			}
		})
	})
	r.loop(ctx, r.events, 0, func() error { return r.deliver(ctx, false) })
	wg.Wait()
}

// Announce has Run deliver the events that are waiting.
func (r *Reconciler) Announce() { wake(r.events) }

func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// loop runs pass at once, then with backoff while it fails, and a delay after
// being woken.
func (r *Reconciler) loop(ctx context.Context, woken <-chan struct{}, delay time.Duration, pass func() error) {
	backoff, said := firstRetry, ""
	for {
		pause := idleEvery
		if err := pass(); err == nil {
			backoff, said = firstRetry, ""
		} else if ctx.Err() == nil {
			if err.Error() != said && !errors.Is(err, errSlow) {
				said = err.Error()
				r.log.Warn().Err(err).Msg("will try again")
			}
			pause, backoff = backoff, min(2*backoff, idleEvery)
		}
		for next := time.Now().Add(pause); time.Now().Before(next); {
			select {
			case <-ctx.Done():
				return
			case <-woken:
				if soon := time.Now().Add(delay); soon.Before(next) {
					next = soon
				}
			case <-time.After(time.Until(next)):
			}
		}
	}
}
