package main

import (
	"database/sql"
	"testing"

	"github.com/byline-dev/byline/internal/detach"
	"github.com/byline-dev/byline/internal/testbed"
)

func TestSyncsDoNotPileUpBehindAStalledWriter(t *testing.T) {
	const started = 12
	for name, c := range map[string]struct {
		args []string
		stay int
	}{
		"one agent's": {[]string{"sync", "--background", "--agent=s"}, 2},
		"the home's":  {[]string{"sync", "--background"}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			b := parallelBed(t)
			b.Config("")
			b.Run("sync")
			db := testbed.Must(sql.Open("sqlite", b.Home.Journal()+"?_txlock=immediate"))
			defer db.Close()
			stalled := testbed.Must(db.BeginTx(t.Context(), nil))
			main := begin(b, "s")

			exits := make(chan int, started)
			for range started {
				go func() { exits <- b.Try(c.args...).Exit }()
			}
			for range started - c.stay {
				wantEqual(t, "the exit status of a surplus sync", <-exits, detach.NotNeeded)
			}
			// A hook goes on waiting for the sync that has its work.
			wantText(t, testbed.Must(main.Start()).Stderr, "did not answer within 2s")

			testbed.Check(stalled.Rollback())
			for range c.stay {
				if exit := <-exits; exit != 0 && exit != detach.NotNeeded {
					t.Errorf("a sync that waited exited with %d", exit)
				}
			}
			testbed.Eventually(t, "the account", func() bool { return b.Agents()[0].Status == "open" })
			wantEqual(t, "logs that report a surplus sync", len(filesWith(b.Home.Log(), "about to do")), 0)
			finish(b, main)
		})
	}
}
