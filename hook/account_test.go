package hook

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/state"
)

func TestAHookThatHandedItsWorkOverWaitsOnlyForAHealthyServer(t *testing.T) {
	const server, answersAt = "https://pds.example", 3 * time.Second
	for name, c := range map[string]struct {
		failure home.Outage
		want    string
		within  time.Duration
	}{
		"it is only slow": {home.Outage{Reason: "it is slow", Slow: true}, "<nil>", answersAt + 30*time.Millisecond},
		"it has failed":   {home.Outage{Reason: "it hung up"}, "no account yet: it hung up", 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				dir := home.Dir(t.TempDir())
				h := handler{dir: dir, began: time.Now(), store: state.Open(dir.State()), chosenServer: config.Server{URL: server}}
				a := agent{Agent: state.Agent{Key: testbed.Must(state.NewKey("s", ""))}}
				exited := make(chan int, 1)
				exited <- home.SyncNotNeeded
				home.MarkOutage(dir, server, c.failure)
				key := a.Key
				answer := time.AfterFunc(answersAt, func() {
					testbed.Must(h.store.Update(key, func(record *state.Agent) {
						record.Session, record.Account = key, state.Account{Server: server, DID: "did:plc:a"}
					}))
				})
				defer answer.Stop()
				if got := fmt.Sprint(h.awaitDID(&a, exited, callWait)); got != c.want || time.Since(h.began) > c.within {
					t.Errorf("got %s after %v on the test's clock, want %s within %v", got, time.Since(h.began), c.want, c.within)
				}
			})
		})
	}
}
