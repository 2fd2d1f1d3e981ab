// Package repair finds damage in a home, and mends it from the copies that are
// left. [Find] changes nothing, and [Run] mends all that Find reports.
//
// A published note has up to three copies: in the journal, in its account's
// repository on the server and, once the account has closed, in an archive.
// Final answers and unpublished notes are only in the journal.
package repair

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home"
)

// settleTime is how long Find waits for work that a running session is in the middle of.
const settleTime = 500 * time.Millisecond

// Find describes each kind of damage in the home. It contacts no other server.
func Find(ctx context.Context, dir home.Dir) (faults []string, err error) {
	for _, db := range databases(dir) {
		if err := db.check(ctx); errors.Is(err, sqlite.ErrDamaged) {
			faults = append(faults, err.Error())
		} else if err != nil {
			return nil, err
		}
	}
	if len(faults) > 0 {
		return faults, nil
	}

	h, err := app.Open(ctx, dir, zerolog.Nop())
	if err != nil {
		return nil, err
	}
	defer h.Close()
	found, err := damagedAccounts(ctx, h)
	if err == nil && len(found) > 0 {
		time.Sleep(settleTime)
		found, err = damagedAccounts(ctx, h)
	}
	return describe(dir, found), err
}

// Report says what Run did, in whole sentences.
type Report struct {
	Restored []string `json:"restored"`
	Gone     []string `json:"gone"`
	// Aside is the folder that holds the damaged files, if there were any.
	Aside string `json:"aside,omitempty"`
}

// repairer is one run of the repair.
type repairer struct {
	dir   home.Dir
	aside string // made when the first file is moved into it
	done  outcome
}

// Run mends the home. The report holds what it did, even if it then failed.
func Run(ctx context.Context, dir home.Dir, log zerolog.Logger) (Report, error) {
	release, err := home.LockWork(ctx, dir, true, "repair")
	if err != nil {
		return Report{}, err
	}
	defer release()

	r := &repairer{dir: dir, aside: filepath.Join(dir.Damaged(), time.Now().UTC().Format("2006-01-02T150405.000Z"))}
	err = r.run(ctx, log)
	report := r.done.report()
	if _, statErr := os.Stat(r.aside); statErr == nil {
		report.Aside = r.aside
	}
	return report, err
}

func (r *repairer) run(ctx context.Context, log zerolog.Logger) error {
	if err := r.salvageDatabases(ctx); err != nil {
		return err
	}
	h, err := app.Open(ctx, r.dir, log)
	if err != nil {
		return err
	}
	defer h.Close()
	found, err := damagedAccounts(ctx, h)
	if err != nil {
		return err
	}
	if len(found) == 0 && len(r.done.salvaged) == 0 {
		return nil
	}
	if err := r.repairAccounts(ctx, h, found); err != nil {
		return err
	}
	if err := finishWork(ctx, h); err != nil {
		return err
	}
	// Closing an account on another server has brought home a copy of its notes.
	if found, err = damagedAccounts(ctx, h); err != nil {
		return err
	}
	if err := r.repairAccounts(ctx, h, found); err != nil {
		return err
	}
	if err := r.fetchOpenAccounts(ctx, h); err != nil {
		return err
	}
	return finishWork(ctx, h)
}

// finishWork does on the servers what the repair has recorded as owed.
func finishWork(ctx context.Context, h *app.Home) error {
	if err := h.Sync(ctx); err != nil {
		return fmt.Errorf("work is left for `byline sync`; run `byline repair` again after it: %w", err)
	}
	return nil
}
