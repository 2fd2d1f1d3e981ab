//go:build soak && linux

// Package soak runs many agents on the real binaries while processes are
// killed, the server misbehaves and the disk fills, and then audits the result.
package soak

import (
	"context"
	"flag"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

var (
	kills = flag.Int("kills", 1000, "how many SIGKILLs must land")
	seed  = flag.Uint64("seed", 1, "seeds what each agent does, and the order of the faults")
	limit = flag.Duration("limit", 20*time.Minute, "how long each test may keep its agents at work")
	// Going on can mend an account that was left in the wrong state, so they are checked often.
	round = flag.Int("round", 100, "how many kills land between two audits")
	pace  = flag.Int("pace", 4, "how many events must pass between two kills")
)

func TestMain(m *testing.M) { testbed.Main(m) }

// dice returns the seeded stream for one goroutine.
func dice(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }

func TestKillsAndAFaultyServerLoseNothing(t *testing.T) {
	w := newWorld(t, testbed.New(t), 16)
	rule, r := w.misbehave(dice(-1)), dice(-2)
	w.install(testbed.BuildRelease(t))
	w.configure()
	// The first round is short, and runs on the last release.
	roundSize := min(*kills/4, 100)
	victims := []string{hookKind, syncKind, mcpKind, hookKind, syncKind, commandKind}
	for n := 0; n < *kills && !t.Failed(); {
		w.proxy.Set(rule)
		w.work(func(ctx context.Context) {
			for goal := min(n+roundSize, *kills); n < goal && ctx.Err() == nil; n++ {
				// Kills follow the agents' progress, so that a slow machine does as much between them.
				w.await(ctx, "events", *pace)
				w.killOne(ctx, r, victims[n%len(victims)])
			}
			for ctx.Err() == nil && (!w.everyAgentHasPosted() || !w.triedEveryFeature()) {
				w.await(ctx, "events", 4)
			}
		})
		// These accounts close under faults, and no resume will hide how that went.
		for _, s := range w.sessions[:12] {
			s.end(r.IntN(4) == 0)
		}
		if !w.upgraded {
			w.upgrade()
		}
		w.Try("sync")
		w.settle()
		roundSize = *round
	}
	w.audit()

	for kind, share := range map[string]int{hookKind: 4, syncKind: 4, mcpKind: 8, commandKind: 10} {
		w.require("killed "+kind, *kills/share)
	}
	for _, server := range w.servers {
		w.require("acknowledged on "+server.name, *kills/4)
	}
	for _, f := range faults {
		w.require("proxy "+f.name, 1)
	}
	w.require("sessions resumed", 1)
	w.require("subagents resumed", 1)
}

// triedEveryFeature reports whether each feature has been seen to work.
func (w *world) triedEveryFeature() bool {
	if w.upgraded && (w.counted("imports begun") == 0 || w.counted("claims acknowledged") == 0) {
		return false
	}
	return w.counted("notes retracted") > 0 && w.counted("runs registered") > 0 && w.counted("stamped passed") > 0
}

var faults = []struct {
	name  string
	apply faultproxy.Fault
}{
	{"dropped a request", faultproxy.Drop},
	{"dropped a reply", faultproxy.DropReply},
	{"stalled", faultproxy.Stall},
	{"answered 429", faultproxy.RateLimit(1)},
	{"answered 500", faultproxy.ServerError()},
	{"answered 500 after the write", func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		upstream.ServeHTTP(httptest.NewRecorder(), r)
		faultproxy.ServerError()(w, r, upstream)
	}},
}

// misbehave fails one request in twelve, with each fault in turn.
func (w *world) misbehave(r *rand.Rand) faultproxy.Rule {
	next := r.IntN(len(faults))
	return func(faultproxy.Request) faultproxy.Fault {
		if r.IntN(12) != 0 {
			return nil
		}
		next = (next + 1) % len(faults)
		w.count("proxy " + faults[next].name)
		return faults[next].apply
	}
}
