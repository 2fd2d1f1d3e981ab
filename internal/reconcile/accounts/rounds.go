package accounts

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/pds"
)

const (
	// everyServer, in place of a server's URL, leaves none out.
	everyServer = ""
	// maxRounds ends a sync even while busy agents keep making new work.
	maxRounds = 20
	// jobsAtOnce is how many jobs one sync does on a server at the same time.
	jobsAtOnce = 4
	// A sync stops asking a server after maxFailures in a row, or after one that
	// took slowFailure. Fewer would let one bad account stop the rest.
	maxFailures = 3
	slowFailure = 3 * time.Second
)

// syncAll does the due jobs in rounds, since one job can make another due.
func (w *Work) syncAll(ctx context.Context, wait bool, server string) error {
	failed := map[job]error{} // these are not tried again
	for round := 1; ; round++ {
		cfg, err := w.config(ctx)
		if err != nil {
			return err
		}
		plans, skipped, err := w.due(ctx, cfg)
		if err != nil {
			return err
		}
		left := []error{skipped}
		var untried []plan
		for _, p := range plans {
			switch why := failed[p.job]; {
			case server != everyServer && p.server != server:
			case why == nil:
				untried = append(untried, p)
			case wait || !errors.Is(why, home.ErrWorkBusy): // otherwise another process is doing that job
				left = append(left, why)
			}
		}
		if len(untried) > 0 && round <= maxRounds {
			maps.Copy(failed, w.runRound(ctx, untried, wait))
			continue
		}
		if wait {
			left = append(left, w.warnUndeletable(ctx, cfg))
		}
		if wait && len(untried) > 0 {
			left = append(left, errors.New("running agents keep making more"))
		}
		return joinDistinct(left)
	}
}

// runRound does jobs and returns the faults of those that failed. Each server
// has a queue of its own, so that its outage delays no other server.
func (w *Work) runRound(ctx context.Context, plans []plan, wait bool) map[job]error {
	// In a fixed order, a few accounts that always fail would starve the rest.
	rand.Shuffle(len(plans), func(a, b int) { plans[a], plans[b] = plans[b], plans[a] })
	// Hooks may be waiting for the new accounts, so those go first, parents before children.
	slices.SortStableFunc(plans, func(a, b plan) int {
		if a.step == create && b.step == create {
			return a.agent.Started.Compare(b.agent.Started)
		}
		return cmp.Compare(urgency(b), urgency(a))
	})
	queues := map[string]*serverQueue{}
	for _, p := range plans {
		if queues[p.server] == nil {
			queues[p.server] = &serverQueue{refused: map[step]error{}, faults: map[job]error{}}
		}
		queues[p.server].waiting = append(queues[p.server].waiting, p)
	}
	var workers sync.WaitGroup
	for _, l := range queues {
		for range min(jobsAtOnce, len(plans)) {
			workers.Go(func() {
				for p, ok := l.next(); ok; p, ok = l.next() {
					began := time.Now()
					err := w.run(ctx, p.job, wait)
					l.record(p, err, time.Since(began))
				}
			})
		}
	}
	workers.Wait()
	faults := map[job]error{}
	for _, l := range queues {
		maps.Copy(faults, l.faults)
	}
	return faults
}

func urgency(p plan) int {
	if p.step == create {
		return 1
	}
	return 0
}

// serverQueue is one round's jobs on one server, and what their failures say of that server.
type serverQueue struct {
	mu       sync.Mutex
	waiting  []plan
	faults   map[job]error
	failures int            // in a row
	down     error          // why the server is asked nothing more
	refused  map[step]error // what it will do for no agent just now
}

// next returns a job that is worth trying, and fails those that are not.
func (l *serverQueue) next() (plan, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.waiting) > 0 {
		p := l.waiting[0]
		l.waiting = l.waiting[1:]
		why := cmp.Or(l.down, l.refused[p.step])
		if why == nil {
			return p, true
		}
		l.faults[p.job] = why
	}
	return plan{}, false
}

func (l *serverQueue) record(p plan, err error, took time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.faults[p.job] = err
	}
	unavailable, isOutage := errors.AsType[*pds.UnavailableError](err)
	limited := isOutage && unavailable.RetryAfter > 0
	switch {
	case p.step == create && limited:
		l.refused[p.step] = err
	case errors.Is(err, errAccountLimited): // it says nothing of the other accounts
	case !isOutage:
		l.failures = 0
	default:
		l.failures++
		if l.failures >= maxFailures || limited || took > slowFailure {
			l.down = err
		}
	}
}

// joinDistinct joins faults in a fixed order, and each text only once.
func joinDistinct(faults []error) error {
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil })
	slices.SortFunc(faults, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
	return errors.Join(slices.CompactFunc(faults, func(a, b error) bool { return a.Error() == b.Error() })...)
}
