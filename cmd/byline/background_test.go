package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home/detach"
	"github.com/byline-dev/byline/internal/home/worklock"
)

func TestSyncsDoNotPileUpBehindAStalledWriter(t *testing.T) {
	const started, stay = 10, 2
	for name, c := range map[string]struct {
		args    []string
		surplus int // the exit status of a sync that is not needed
	}{
		"one agent's": {[]string{"sync", "--background", "--agent=s"}, detach.NotNeeded},
		"the home's":  {[]string{"sync", "--background"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := parallelBed(t)
			b.Config("")
			b.Run("sync")
			db := journalDB(b)
			defer db.Close()
			stalled := testbed.Must(db.BeginTx(t.Context(), nil))
			testbed.Must(stalled.Exec("DELETE FROM endpoints")) // for the write lock
			main := hasty(b, b.Main("s", "opus"))
			testbed.Must(main.Start())

			exits := make(chan int, started)
			for range started {
				go func() { exits <- b.Try(c.args...).Exit }()
			}
			for range started - stay {
				wantEqual(t, "the exit status of a surplus sync", <-exits, c.surplus)
			}
			// A hook goes on waiting for the sync that has its work.
			wantText(t, testbed.Must(main.Start()).Stderr, "did not answer within 2s")

			testbed.Check(stalled.Rollback())
			for range stay {
				if exit := <-exits; exit != 0 && exit != c.surplus {
					t.Errorf("a sync that waited exited with %d", exit)
				}
			}
			testbed.Eventually(t, "the account", func() bool { return b.Agents()[0].Status == "open" })
			wantEqual(t, "logs that report a surplus sync", len(filesWith(b.Home.Log(), "about to do")), 0)
			finish(b, main)
		})
	}
}

func TestASyncAtAStalledServerHoldsUpNoLaterOne(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL, fmt.Sprintf("dirs = [%q]", filepath.Join(b.Root, "far"))))
	far := b.Main("far", "opus")
	far.Cwd = filepath.Join(b.Root, "far")
	testbed.Must(far.Start())
	near := begin(b, "near")
	b.Run("sync")
	arrived, release := server.hold(t, "getRepo")
	testbed.Must(hasty(b, far).End("other"))
	<-arrived
	testbed.Must(near.End("other"))
	testbed.Eventually(t, "the embedded account to close", func() bool { return b.Agents()[1].Status == "closed" })
	wantEqual(t, "requests while the first was held", len(server.Requests("getRepo")), 1)
	release()
	b.Run("sync")
	wantStatuses(b, "closed closed")
}

func TestASyncThatHasFailedAJobTurnsNoFreshOneAway(t *testing.T) {
	b, server := parallelBed(t), newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Run("sync")
	server.Set(faultproxy.Always("", faultproxy.Drop))
	testbed.Must(main.End("other"))

	// The first sync fails the job, and finds the turn taken for its next round.
	releases := make(chan func(), 1)
	server.Set(faultproxy.Once("getRepo", func(w http.ResponseWriter, r *http.Request, upstream http.Handler) {
		releases <- testbed.Must(worklock.Take(t.Context(), b.Home, true, "plan"))
		faultproxy.ServerError()(w, r, upstream)
	}))
	var syncs sync.WaitGroup
	start := func() { syncs.Go(func() { b.Try("sync", "--background") }) }
	start()
	release := <-releases
	// The pauses let a wrong order happen. No order fails a right sync.
	time.Sleep(500 * time.Millisecond)
	start()
	time.Sleep(500 * time.Millisecond)
	release()
	syncs.Wait()
	wantEqual(t, "the server's accounts", fmt.Sprint(server.accounts()), fmt.Sprint(map[string]bool{b.Agents()[0].DID: false}))
}
