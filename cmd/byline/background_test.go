package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/reconcile/accounts"
)

func TestSyncsDoNotPileUpBehindAStalledWriter(t *testing.T) {
	const started, stay = 10, accounts.DetachedSlots + 1
	for name, args := range map[string][]string{
		"one agent's": {"sync", "--background", "--agent=s"},
		"the home's":  {"sync", "--background"},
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
				go func() { exits <- b.Try(args...).Exit }()
			}
			for range started - stay {
				wantEqual(t, "the exit status of a surplus sync", <-exits, home.SyncNotNeeded)
			}
			// A hook goes on waiting for the sync that has its work.
			wantText(t, testbed.Must(main.Start()).Stderr, "did not answer within 2s")

			testbed.Check(stalled.Rollback())
			for range stay {
				if exit := <-exits; exit != 0 && exit != home.SyncNotNeeded {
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
