// Package erasure takes retracted and redacted text out of the home.
//
// It is two kinds of work, one on each side of the accounts' work, which deletes
// records from servers. [Masking] comes first: it finds a redacted text, masks
// it and retracts the notes that hold it. [Scrubbing] comes last, and removes
// the copies that are left in archives and in the databases' unused space.
package erasure

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/reconcile"
)

// Eraser holds what both kinds of work need of a home.
type Eraser struct {
	Dir     home.Dir
	Journal *journal.Journal
	Servers *reconcile.Servers
}

// underLock runs work under the lock that both kinds share. Unless a person waits,
// it leaves the work to a process that holds the lock.
func (e *Eraser) underLock(ctx context.Context, pass reconcile.Pass, work func() error) error {
	release, err := home.LockWork(ctx, e.Dir, pass.Waits(), "erasure")
	if err == nil {
		defer release()
		err = work()
	}
	if errors.Is(err, home.ErrWorkBusy) && !pass.Waits() {
		return nil
	}
	return err
}

// Scrubbing is the work that follows the deletion of records.
type Scrubbing struct{ *Eraser }

// Kind implements reconcile.Work.
func (Scrubbing) Kind() reconcile.Kind { return "scrubbing" }

// Do implements reconcile.Work.
func (s Scrubbing) Do(ctx context.Context, pass reconcile.Pass) (time.Time, error) {
	if !pass.Agent.IsZero() {
		return time.Time{}, nil
	}
	owed, err := s.Owed(ctx)
	if err != nil || len(owed) == 0 {
		return time.Time{}, err
	}
	if err := s.Scrub(ctx, pass); err != nil || !pass.Waits() {
		return time.Time{}, err
	}
	owed, err = s.Owed(ctx)
	for _, line := range owed {
		err = errors.Join(err, errors.New(line))
	}
	return time.Time{}, err
}

// Scrub removes the copies of retracted and masked text that the home still has.
func (e *Eraser) Scrub(ctx context.Context, pass reconcile.Pass) error {
	return e.underLock(ctx, pass, func() error {
		archivesErr := e.dropArchives(ctx, pass.Waits())
		return errors.Join(archivesErr, e.scrubDatabases(ctx))
	})
}

// dropArchives removes the archives that hold a record which is still to be
// deleted. Its server is down or has deleted the account, so no new archive can be had.
func (e *Eraser) dropArchives(ctx context.Context, wait bool) error {
	records, err := e.Journal.Withdrawals(ctx, "")
	for _, record := range slices.CompactFunc(records, func(a, b journal.Withdrawal) bool { return a.DID == b.DID }) {
		err = errors.Join(err, e.dropArchive(ctx, record.DID, wait))
	}
	return err
}

func (e *Eraser) dropArchive(ctx context.Context, did note.DID, wait bool) error {
	account, err := e.Journal.Account(ctx, did)
	if err != nil {
		return err
	}
	// The account's own lock keeps a new archive from being written meanwhile.
	release, err := home.LockWork(ctx, e.Dir, wait, account.Agent.String(), account.Server)
	if err != nil {
		return err
	}
	defer release()
	records, err := e.Journal.Withdrawals(ctx, did)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(records, e.Archived) {
		if err := os.Remove(e.Dir.Archive(did)); err != nil {
			return err
		}
	}
	if account.Status != journal.Deleted {
		return nil
	}
	return e.Journal.MarkWithdrawn(ctx, records...)
}

// Archived reports whether an archive holds a record, or is so damaged that it might.
func (e *Eraser) Archived(record journal.Withdrawal) bool {
	car, err := os.ReadFile(e.Dir.Archive(record.DID))
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	paths, err := bundle.CheckWhole(car, nil, string(record.DID))
	return err != nil || paths[record.Path()]
}

func (e *Eraser) scrubDatabases(ctx context.Context) error {
	if owed, err := e.Journal.ScrubOwed(ctx); !owed {
		return err
	}
	return e.Journal.Scrub(ctx, func(ctx context.Context) error {
		if !e.Servers.HasEmbedded() {
			return nil
		}
		embedded, err := e.Servers.Embedded(ctx)
		if err != nil {
			return err
		}
		return embedded.Scrub(ctx)
	})
}

// maxNamed is how many records Owed names.
const maxNamed = 10

// Owed says what has been taken back and is still somewhere, a line for each thing.
func (e *Eraser) Owed(ctx context.Context) (lines []string, err error) {
	records, err := e.Journal.Withdrawals(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, record := range records[:min(len(records), maxNamed)] {
		account, err := e.Journal.Account(ctx, record.DID)
		if err != nil {
			return nil, err
		}
		where := "on " + account.Server
		if account.Status == journal.Deleted {
			where = "in an archive"
		}
		lines = append(lines, fmt.Sprintf("%s is retracted, but may still be %s", record.URI(), where))
	}
	if more := len(records) - maxNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("more retracted records that are still to be deleted: %d", more))
	}
	redactions, err := e.Journal.Redactions(ctx)
	if err != nil {
		return nil, err
	}
	if len(redactions) > 0 {
		lines = append(lines, "a redacted text is still to be masked in "+string(e.Dir))
	}
	scrub, err := e.Journal.ScrubOwed(ctx)
	if scrub {
		lines = append(lines, "removed text may still be in the unused space of the databases in "+string(e.Dir))
	}
	return lines, err
}
