package main

import (
	"os"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// closeIn leaves one closed account, of a session that began in dir.
func closeIn(b *testbed.Bed, dir string) (did string) {
	main := b.Main("s", "opus")
	main.Cwd = dir
	b.Post(main, "hi")
	finish(b, main)
	wantStatuses(b, "closed")
	return b.Log()[0].DID
}

func TestOnlyAnAccountsOwnTableDeletesIt(t *testing.T) {
	table := func(lines ...string) string { return serverTable("embedded", lines...) }
	const own, other = `dirs = ["~/acme"]`, `dirs = ["~/scratch"]`
	elsewhere := serverTable(newRemotePDS(t).URL)
	for name, c := range map[string]struct{ before, after, want string }{
		"its server is left to other dirs": {table(keeping), table(other, deleting) + elsewhere, "closed"},
		"so is the implied one":            {"", table(other, deleting) + elsewhere, "closed"},
		"its dirs are renamed":             {table(own, keeping), table(other, keeping) + table(deleting), "closed"},
		"it falls to wider dirs":           {table(own, keeping), table(`dirs = ["~"]`, deleting), "closed"},
		"its table changes":                {table(own, keeping), table(own, deleting), "deleted"},
		"a narrower table takes it":        {table(keeping), table(own, deleting) + table(keeping), "deleted"},
		"a default is written":             {"", table(deleting), "deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			b := parallelBed(t)
			b.Config(c.before)
			closeIn(b, b.UserHome+"/acme/api")
			b.Config(c.after)
			b.Run("sync")
			b.Run("sync")
			wantStatuses(b, c.want)
		})
	}
}

func TestAMissingLinkDeletesNothing(t *testing.T) {
	b := parallelBed(t)
	testbed.Check(os.Symlink(b.Project, b.UserHome+"/acme"))
	b.Config(serverTable("embedded", `dirs = ["~/acme"]`, keeping) + serverTable("embedded", deleting))
	closeIn(b, b.Project)
	testbed.Check(os.Remove(b.UserHome + "/acme"))
	b.Run("sync")
	wantStatuses(b, "closed")
}

func TestAMissingConfigDeletesNothing(t *testing.T) {
	b := parallelBed(t)
	closeIn(b, b.Project)
	b.Config(serverTable("embedded", keeping)) // chosen after it closed
	b.Run("sync")
	backdate(b, "accounts", "closed_at")
	testbed.Check(os.Remove(b.Home.Config()))
	b.Run("sync")
	wantStatuses(b, "closed")

	b.Config(serverTable("embedded"))
	b.Run("sync")
	wantStatuses(b, "deleted")
}

func TestLeavingKeepDeactivatesClosedAccounts(t *testing.T) {
	for name, lines := range map[string][]string{"deactivate": nil, "delete without the password": {deleting}, "delete while pinned": {deleting, withAdmin}} {
		t.Run(name, func(t *testing.T) {
			b, server := parallelBed(t), newRemotePDS(t)
			b.Config(serverTable(server.URL, keeping))
			did := closeIn(b, b.Project)
			if len(lines) == 2 {
				b.Run("pin", did)
			}
			b.Config(serverTable(server.URL, lines...))
			b.Run("sync")
			active, held := server.accounts()[did]
			wantEqual(t, "held and active on the server", [2]bool{held, active}, [2]bool{true, false})
		})
	}
}
