package hook

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/detach"
	"github.com/byline-dev/byline/internal/home/outage"
	"github.com/byline-dev/byline/state"
)

// The failure may be an earlier sync's, with the one that has the work yet to try.
func TestAHookThatHandedItsWorkOverOutwaitsOneFailure(t *testing.T) {
	const server, failsAt = "https://pds.example", 50 * time.Millisecond
	for name, c := range map[string]struct {
		did, want string
		within    time.Duration
	}{
		"the next try succeeds": {"did:plc:a", "<nil>", failsAt + recoveryWait},
		"no try succeeds":       {"", "no account yet: it hung up", failsAt + 2*recoveryWait},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := home.Dir(t.TempDir())
				h := handler{dir: dir, began: time.Now(), store: state.Open(dir.State()), chosenServer: config.Server{URL: server}}
				a := agent{Agent: state.Agent{Key: testbed.Must(state.NewKey("s", ""))}}
				exited, result := make(chan int, 1), make(chan error)
				exited <- detach.NotNeeded
				go func() { result <- h.awaitDID(&a, exited, callWait) }()

				time.Sleep(failsAt)
				outage.Mark(dir, server, outage.Outage{Reason: "it hung up"})
				time.Sleep(recoveryWait / 2)
				testbed.Must(h.store.Update(a.Key, func(record *state.Agent) {
					record.Session, record.Account = a.Key, state.Account{Server: server, DID: c.did}
				}))
				if got := fmt.Sprint(<-result); got != c.want || time.Since(h.began) > c.within {
					t.Errorf("got %s after %v on the test's clock, want %s within %v", got, time.Since(h.began), c.want, c.within)
				}
			})
		})
	}
}
