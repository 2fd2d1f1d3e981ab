package team

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
)

const (
	// busyFor is how long a catch-up goes on with events that are newer than itself.
	busyFor = 10 * time.Second
	// tendEvery is how often a reader that stays looks at the config, and tries failed fetches again.
	tendEvery = 5 * time.Second
	maxWhy    = 300
)

// errGap means that the firehose cannot give every event after the cursor.
var errGap = errors.New("its firehose does not go on from the last event that was read")

// reader is one pass over one server.
type reader struct {
	*Work
	url     string
	client  *pds.Client
	stay    bool      // connected, until the context ends
	skipped int       // the count that was last reported
	listed  time.Time // when this pass listed the repositories
}

// run reads the firehose. After a gap it lists the repositories and goes on, once.
func (r *reader) run(ctx context.Context) error {
	err := r.readOn(ctx)
	if errors.Is(err, errGap) {
		err = r.readOn(ctx)
	}
	return err
}

func (r *reader) readOn(ctx context.Context) error {
	var server journal.TeamServer
	err := r.underLock(ctx, r.url, func() (err error) {
		if server, err = r.Journal.TeamServer(ctx, r.url); err == nil && !server.Listed {
			server.Cursor, err = r.list(ctx)
		}
		return err
	})
	if err != nil {
		return err
	}
	if r.stay {
		return r.markGap(ctx, r.follow(ctx, server.Cursor))
	}
	if err := r.markGap(ctx, r.catchUp(ctx, server.Cursor)); err != nil {
		return err
	}
	return r.fetchStale(ctx)
}

// markGap has the next reading start with the list, if err says that events were missed.
func (r *reader) markGap(ctx context.Context, err error) error {
	if !errors.Is(err, errGap) && !errors.Is(err, pds.ErrFutureCursor) {
		return err
	}
	batch := r.Journal.NewTeamBatch(r.url)
	batch.Restart(0)
	if err := r.underLock(ctx, r.url, func() error { return batch.Write(ctx) }); err != nil {
		return err
	}
	return errGap
}

// catchUp applies the events after a cursor, until there are no more.
func (r *reader) catchUp(ctx context.Context, cursor int64) error {
	s, err := subscribe(ctx, r.client, cursor)
	if err != nil {
		return err
	}
	defer s.close()
	for began := time.Now(); ; {
		e, came, err := s.nextOrEnd(ctx)
		if err != nil {
			return err
		}
		if !came {
			return r.apply(ctx, nil, s.cursor) // which records the time
		}
		if err := r.apply(ctx, s.batchFrom(e), s.cursor); err != nil {
			return err
		}
		// A busy server has no lull. Its clock alone is not trusted to say what is new.
		if e.Time.After(began) && time.Since(began) > busyFor {
			return nil
		}
	}
}

// follow applies events as they come, until the config no longer asks for that.
func (r *reader) follow(ctx context.Context, cursor int64) error {
	s, err := subscribe(ctx, r.client, cursor)
	if err != nil {
		return err
	}
	defer s.close()
	tend := time.NewTicker(tendEvery)
	defer tend.Stop()
	var fetchErr error
	for due := true; ; {
		// A repository that cannot be had must not stop the events of the others.
		if due || fetchErr == nil {
			fetchErr = r.fetchWhileFollowing(ctx, fetchErr)
		}
		e, came, err := s.next(tend.C)
		if err == nil && came {
			err = r.apply(ctx, s.batchFrom(e), s.cursor)
		}
		if err != nil {
			return err
		}
		if due = !came; !due {
			continue
		}
		r.reportSkipped(ctx)
		if cfg, err := r.Config(ctx); err != nil || !slices.Contains(cfg.TeamServers(), r.url) {
			return err
		}
	}
}

// fetchWhileFollowing is fetchStale for a reader that goes on after a failure, and so logs it.
func (r *reader) fetchWhileFollowing(ctx context.Context, last error) error {
	err := r.unlessLimited(ctx, r.fetchStale)
	if err != nil && last == nil && ctx.Err() == nil {
		r.Log.Warn().Err(err).Msg(r.url + ": some of the team's repositories will be read later")
	}
	return err
}

// list compares the server's repositories with the copy, and marks those that differ
// as stale. It returns a cursor from before that, so that no later change is missed.
func (r *reader) list(ctx context.Context) (cursor int64, err error) {
	if cursor, err = findHead(ctx, r.client); err != nil {
		return 0, err
	}
	dids, err := r.Journal.TeamDIDs(ctx, r.url)
	if err != nil {
		return 0, err
	}
	unlisted := map[note.DID]bool{}
	for _, did := range dids {
		unlisted[did] = true
	}
	changes := r.newChanges()
	changes.Restart(cursor)
	for page, more := "", true; more; more = page != "" {
		var repos []pds.Listed
		if repos, page, err = r.client.Repos(ctx, page); err != nil {
			return 0, err
		}
		for _, listed := range repos {
			delete(unlisted, note.DID(listed.DID))
			if err := changes.compare(ctx, listed); err != nil {
				return 0, err
			}
		}
		if err := changes.write(ctx); err != nil {
			return 0, err
		}
	}
	for did := range unlisted {
		changes.DropRepo(did)
	}
	changes.MarkListed()
	r.listed = time.Now()
	return cursor, changes.write(ctx)
}

// apply stores what some events change, and then the cursor that follows them.
func (r *reader) apply(ctx context.Context, events []pds.Event, cursor int64) error {
	return r.underLock(ctx, r.url, func() error {
		server, err := r.Journal.TeamServer(ctx, r.url)
		if err != nil {
			return err
		}
		if !server.Listed { // another process has met a gap, or has dropped the copy
			return errGap
		}
		var gap error
		changes := r.newChanges()
		for _, e := range events {
			switch {
			case e.Seq != 0 && e.Seq <= server.Cursor: // another process has applied it
			case e.Kind == pds.Outdated:
				return errGap
			case e.Kind == pds.Unreadable: // so whose it was is unknown
				changes.skip("an event", errors.New("it is malformed or too large"))
				if time.Since(r.listed) > busyFor { // or else one such event could have it list for ever
					gap = errGap
				}
			default:
				if err := changes.apply(ctx, e); err != nil {
					return err
				}
			}
		}
		changes.putRepos()
		changes.Advance(cursor)
		if err := changes.write(ctx); err != nil {
			return err
		}
		return gap
	})
}

func (c *changes) skip(what string, why error) {
	c.Skip(plain.Line(plain.Start(fmt.Sprintf("%s: %v", what, why), maxWhy)))
}
