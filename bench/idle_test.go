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
// with 300 running agents against one with 10.
func BenchmarkIdle(b *testing.B) {
	idling := func(agents int) func() time.Duration {
		bed := testbed.New(b)
		main := bed.Main("s", "opus")
		testbed.Must(main.Start())
		for i := range agents - 1 {
			testbed.Must(testbed.Must(main.Spawn(fmt.Sprint("a", i), "Explore", "haiku", "look")).Start())
		}
		bed.Run("sync")
		h := testbed.Must(app.Open(b.Context(), bed.Home, zerolog.Nop()))
		b.Cleanup(func() { h.Close() })
		round := func() { testbed.Check(h.Reconciler.Sync(b.Context(), reconcile.Pass{By: reconcile.Timer})) }
		testbed.Eventually(b, "the home to rest", func() bool {
			round()
			return !testbed.Must(h.Journal.Rest(b.Context())).Until.IsZero()
		})
		return func() time.Duration { return timed(round) }
	}
	ratio(b, "round", "x-10-agents", 500, idling(300), idling(10))
}
