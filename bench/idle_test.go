//go:build bench

package bench

import (
	"fmt"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/reconcile"
)

// BenchmarkIdle times all that an MCP server's timers do in one round, in a home
// with 300 running agents against one with 10. In each period one server of the
// home reads the agents, and the others leave them to it.
func BenchmarkIdle(b *testing.B) {
	idling := func(agents int, routine bool) func() time.Duration {
		bed := testbed.New(b)
		main := bed.Main("s", "opus")
		testbed.Must(main.Start())
		for i := range agents - 1 {
			testbed.Must(testbed.Must(main.Spawn(fmt.Sprint("a", i), "Explore", "haiku", "look")).Start())
		}
		bed.Run("sync")
		h := testbed.Must(app.Open(b.Context(), bed.Home, zerolog.Nop()))
		b.Cleanup(func() { h.Close() })
		pass := reconcile.Pass{By: reconcile.Timer, Routine: routine}
		return func() time.Duration {
			return timed(func() { testbed.Check(h.Reconciler.Sync(b.Context(), pass)) })
		}
	}
	ratio(b, "the server that takes the period", "x-10-agents", 21, idling(300, false), idling(10, false))
	ratio(b, "each other server", "x-10-agents", 201, idling(300, true), idling(10, true))
}
