package team

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bluesky-social/indigo/atproto/syntax"
	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
)

const (
	// fetchGroup is how many repositories share a write, and fetchesAtOnce how many are in memory whole.
	fetchGroup    = 32
	fetchesAtOnce = 4
	maxRepo       = 32 << 20
)

var errTooLarge = fmt.Errorf("it is over the limit of %d MiB", maxRepo>>20)

var errUnresolved = errors.New("the server cannot look up its DID now, and a later sync asks again")

// fetchStale fetches each stale repository whole. One that cannot be had stays
// stale, and the others go on unless the server seems to be down or busy.
func (r *reader) fetchStale(ctx context.Context) error {
	var first error
	for after := note.DID(""); ; {
		if stale, err := r.Journal.StaleTeamRepos(ctx, r.url, after, 1); err != nil || len(stale) == 0 {
			return cmp.Or(err, first)
		}
		if wait := time.Until(r.client.Scarce()); wait > 0 {
			return &pds.UnavailableError{RetryAfter: wait, Err: errors.New("half of its rate limit is spent, and the rest is left for posting; a later sync goes on")}
		}
		var faults []error
		err := r.underLock(ctx, r.url, func() error {
			stale, err := r.Journal.StaleTeamRepos(ctx, r.url, after, fetchGroup)
			if err != nil || len(stale) == 0 {
				return err
			}
			after = stale[len(stale)-1].DID
			faults, err = r.fetchAll(ctx, stale)
			return err
		})
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(faults, isLimit); at >= 0 {
			return faults[at]
		}
		if first = cmp.Or(first, cmp.Or(faults...)); len(faults) == fetchGroup {
			return first
		}
	}
}

// fetchAll returns the faults of the repositories that could not be had.
func (r *reader) fetchAll(ctx context.Context, stale []journal.TeamRepo) (faults []error, err error) {
	results := make([]*changes, len(stale))
	faults = make([]error, len(stale))
	var fetches errgroup.Group
	fetches.SetLimit(fetchesAtOnce)
	var unavailable atomic.Int32
	for i, repo := range stale {
		results[i] = r.newChanges()
		fetches.Go(func() error {
			// A server that has stalled would otherwise take a timeout for each.
			if unavailable.Load() >= 2*fetchesAtOnce {
				faults[i] = errors.New("it has stopped answering")
				return nil
			}
			faults[i] = r.fetch(ctx, repo, results[i])
			if faults[i] != nil && !errors.Is(faults[i], errUnresolved) {
				unavailable.Add(1)
			}
			return nil
		})
	}
	_ = fetches.Wait() // each fault is kept apart
	batch := r.Journal.NewTeamBatch(r.url)
	for _, result := range results {
		batch.Append(result.TeamBatch)
	}
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil }), batch.Write(ctx)
}

// fetch makes the copy of one repository match the server's. It fails only if asking again may help.
func (r *reader) fetch(ctx context.Context, repo journal.TeamRepo, c *changes) error {
	err := r.copyRepo(ctx, &repo, c)
	_, invalid := errors.AsType[invalidError](err)
	switch {
	case err == nil:
	case errors.Is(err, pds.ErrDeactivated) && !repo.Behind:
		repo.Active = false
	case errors.Is(err, pds.ErrNoAccount), errors.Is(err, pds.ErrDeactivated), errors.Is(err, pds.ErrTakenDown):
		c.DropRepo(repo.DID) // what was missed may be a retraction
		return nil
	case !invalid && !errors.Is(err, pds.ErrRejected) && !errors.Is(err, errTooLarge):
		return fmt.Errorf("%s: %w", repo.DID, err)
	default: // its next commit has it fetched again
		c.skip("the repository of "+string(repo.DID), err)
		c.DropRepo(repo.DID)
		repo.Key = ""
		repo.Rev = ""
	}
	repo.Stale = false
	repo.Behind = false
	c.PutRepo(repo)
	return nil
}

// invalidError is a fault in what the server sent for one account.
type invalidError struct{ error }

func (r *reader) copyRepo(ctx context.Context, repo *journal.TeamRepo, c *changes) error {
	did := string(repo.DID)
	handle, document, err := r.client.Describe(ctx, did)
	if errors.Is(err, pds.ErrRejected) && !errors.Is(err, pds.ErrTakenDown) {
		// A PDS answers 400 while the PLC directory is down, so this rejection is not final.
		return fmt.Errorf("%w: %s", errUnresolved, err.Error())
	}
	if err != nil {
		return err
	}
	if repo.Own, err = r.Journal.IsOwnAccount(ctx, r.url, repo.DID, handle); err != nil || repo.Own {
		return err
	}
	repo.Active = true
	repo.Handle = ""
	if parsed, err := syntax.ParseHandle(handle); err == nil && !parsed.IsInvalidHandle() {
		repo.Handle = parsed.Normalize().String()
	}
	if repo.Key, err = bundle.SigningKey(did, document); err != nil {
		return invalidError{err}
	}
	var car boundedBuffer
	if err := r.client.Repo(ctx, did, &car); err != nil {
		return err
	}
	signed, err := bundle.OpenSigned(car.data.Bytes(), did, repo.Key)
	if err != nil {
		return invalidError{err}
	}
	has, err := signed.Hashes()
	if err != nil {
		return invalidError{err}
	}
	had, err := r.Journal.TeamHashes(ctx, r.url, repo.DID)
	if err != nil {
		return err
	}
	had[bundle.AgentPath] = "unknown"
	paths := slices.AppendSeq(slices.Collect(maps.Keys(has)), maps.Keys(had))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if has[path] == had[path] {
			continue
		}
		if err := c.record(repo.DID, signed, path, has[path]); err != nil {
			return invalidError{err}
		}
	}
	repo.Rev = signed.Rev
	return nil
}

// boundedBuffer fails once it would hold more than maxRepo.
type boundedBuffer struct{ data bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > maxRepo {
		return 0, errTooLarge
	}
	return b.data.Write(p)
}
