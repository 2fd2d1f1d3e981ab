package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
)

// Stranded writes the accounts that a purge would leave on their servers. Every
// readable one is named, since nothing else will remember it.
func (p Printer) Stranded(accounts []journal.Account) {
	if len(accounts) == 0 {
		return
	}
	readable := 0
	hidden := 0
	for _, account := range accounts {
		if account.Status == journal.Closed && account.Doing == "" && account.Policy.Teardown != config.Keep {
			hidden++
			continue
		}
		if readable++; readable == 1 {
			fmt.Fprintln(p.w, p.Warn("These accounts would stay readable on their servers:"))
		}
		fmt.Fprintf(p.w, "  %s on %s\n", plain.Line(string(account.DID)), plain.Line(account.Server))
	}
	if hidden > 0 {
		fmt.Fprintf(p.w, "Other servers would keep %s, which only their operators can read.\n", plain.Count(hidden, "deactivated account"))
	}
	fmt.Fprintln(p.w, "A purge deletes the key to those accounts, so use `byline retract` or `byline redact` first.")
}
