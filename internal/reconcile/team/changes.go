package team

import (
	"context"
	"errors"

	"github.com/bluesky-social/indigo/atproto/syntax"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
)

// deactivated is the one reason for being inactive after which what was read of
// an account is kept. byline itself deactivates an agent's when it ends.
const deactivated = "deactivated"

// changes is a batch in the making, with the repositories as they will be once it is written.
type changes struct {
	*journal.TeamBatch
	journal *journal.Journal
	url     string
	repos   map[note.DID]*repoCopy
}

// repoCopy is a repository, and what the journal has of it.
type repoCopy struct {
	journal.TeamRepo
	stored journal.TeamRepo
}

func (t *repoCopy) missCommit() {
	t.Stale = true
	t.Behind = true
}

func (r *reader) newChanges() *changes {
	return &changes{TeamBatch: r.Journal.NewTeamBatch(r.url), journal: r.Journal, url: r.url, repos: map[note.DID]*repoCopy{}}
}

// repo returns a repository to change. One that is new is stale, unless it is this home's own.
func (c *changes) repo(ctx context.Context, did note.DID) (*repoCopy, error) {
	if known := c.repos[did]; known != nil {
		return known, nil
	}
	stored, err := c.journal.TeamRepo(ctx, c.url, did)
	repo := &repoCopy{TeamRepo: stored, stored: stored}
	if errors.Is(err, journal.ErrNotFound) {
		repo.Own, err = c.journal.IsOwnAccount(ctx, c.url, did, "")
		repo.DID = did
		repo.Active = true
		repo.Stale = !repo.Own
		repo.Behind = !repo.Own
	}
	c.repos[did] = repo
	return repo, err
}

// putRepos adds the repositories that have changed. They follow their records,
// so that after a crash no revision stands for records that were not stored.
func (c *changes) putRepos() {
	for _, repo := range c.repos {
		if repo.TeamRepo != repo.stored {
			c.PutRepo(repo.TeamRepo)
		}
	}
	clear(c.repos)
}

func (c *changes) write(ctx context.Context) error {
	c.putRepos()
	return c.Write(ctx)
}

// drop removes all that is known of a repository.
func (c *changes) drop(did note.DID) {
	c.DropRepo(did)
	delete(c.repos, did)
}

// compare brings the copy of a repository into line with the server's list.
func (c *changes) compare(ctx context.Context, listed pds.Listed) error {
	if _, err := syntax.ParseDID(listed.DID); err != nil {
		c.skip("a listed repository", err)
		return nil
	}
	repo, err := c.repo(ctx, note.DID(listed.DID))
	if err != nil || repo.Own {
		return err
	}
	repo.Active = listed.Active == nil || *listed.Active
	if repo.Rev != listed.Rev {
		repo.missCommit()
	}
	if !repo.Active && (repo.Behind || listed.Status != deactivated) { // what it lacks may be a retraction
		c.drop(repo.DID)
	}
	return nil
}

// apply follows one event. Its error is the journal's: an event that is wrong stops nothing.
func (c *changes) apply(ctx context.Context, e pds.Event) error {
	if e.DID == "" {
		return nil
	}
	repo, err := c.repo(ctx, note.DID(e.DID))
	if err != nil {
		return err
	}
	switch {
	case e.Kind == pds.Status && !e.Active && e.Status != deactivated:
		// It is written at once, so that a later event does not find the row that is about to go.
		c.drop(repo.DID)
		return c.write(ctx)
	case repo.Own:
	case e.Kind == pds.Status:
		repo.Active = e.Active
	case repo.Behind: // fetching it covers this event
	case e.Kind == pds.Identity:
		repo.Stale = true
	case e.Rev <= repo.Rev: // it has been fetched since
	case e.Kind == pds.Sync || e.Since != repo.Rev || repo.Key == "":
		repo.missCommit()
	default:
		if err := c.commit(repo, e); err != nil {
			// The repository itself may be sound, as after a change of key.
			c.skip("a commit of "+e.DID, err)
			repo.missCommit()
		}
	}
	return nil
}

// commit believes an event only as far as its signed tree bears it out: the
// event says which paths to look at, and the tree says what is there.
func (c *changes) commit(repo *repoCopy, e pds.Event) error {
	signed, err := bundle.OpenSigned(e.Blocks, e.DID, repo.Key)
	if err != nil {
		return err
	}
	if signed.Rev != e.Rev {
		return errors.New("its revision is not the one that was signed")
	}
	for _, path := range e.Paths {
		if !bundle.IsOurs(path) {
			continue
		}
		hash, err := signed.Find(path)
		if err == nil {
			err = c.record(repo.DID, signed, path, hash)
		}
		if err != nil {
			return err
		}
	}
	repo.Rev = signed.Rev
	return nil
}

// record stores a record, or removes it if its hash is empty or it is not valid.
// It fails only if the record is not at hand.
func (c *changes) record(did note.DID, signed *bundle.Signed, path, hash string) error {
	if hash == "" {
		c.DropRecord(did, path)
		return nil
	}
	record, err := signed.Read(path, hash)
	switch {
	case errors.Is(err, bundle.ErrMissing):
		return err
	case err != nil:
		c.skip("a record of "+string(did), err)
		c.DropRecord(did, path)
	default:
		c.PutRecord(did, path, hash, record)
	}
	return nil
}
