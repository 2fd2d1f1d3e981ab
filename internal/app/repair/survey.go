package repair

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// survey returns the accounts whose copies in the home disagree.
func survey(ctx context.Context, h *app.Home) ([]*account, error) {
	c, err := takeCensus(ctx, h)
	if err != nil {
		return nil, err
	}
	prunedBefore, err := h.Journal.PrunedBefore(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range c.accounts {
		if err := c.compareCopies(ctx, a, prunedBefore); err != nil {
			return nil, err
		}
		if err := c.checkVouch(ctx, a); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(c.accounts, (*account).sound), nil
}

func (a *account) sound() bool {
	// A pruning that was killed can leave an archive that nothing else knows of.
	wasPruned := a.Agent.IsZero() && len(a.unrecorded) == 0
	lost := a.unlisted && !wasPruned || a.unhosted || len(a.unrecorded)+len(a.unserved)+len(a.unwithdrawn) > 0
	return !lost && !a.badRepository && !a.badArchive && !a.archiveBehind && !a.operatorUnlisted && !a.vouchLost
}

// compareCopies fills in how an account's copies differ.
func (c *census) compareCopies(ctx context.Context, a *account, prunedBefore time.Time) error {
	recorded, err := c.h.Journal.RecordedEntries(ctx, a.DID)
	if err != nil {
		return err
	}
	archived, err := c.readArchive(a)
	if err != nil {
		return err
	}
	served, err := c.readRepository(ctx, a)
	if err != nil {
		return err
	}
	retracting, err := c.h.Journal.Withdrawals(ctx, a.DID)
	if err != nil {
		return err
	}

	signed := unretracted(slices.Concat(served, archived), retracting)
	a.unrecorded = unrecorded(a, signed, recorded, prunedBefore)
	a.unwithdrawn = unwithdrawn(signed, recorded)
	published := slices.DeleteFunc(recorded, func(e journal.Entry) bool { return e.Status != journal.Published })
	published = append(published, a.unrecorded...)
	a.unarchived = missingFrom(archived, published)
	if a.onEmbedded() && !a.unhosted {
		a.unserved = missingFrom(served, published)
	}
	atRest := a.Status == journal.Closed && a.Doing == "" && len(retracting) == 0
	a.archiveBehind = atRest && (a.archiveBehind || len(a.unarchived) > 0)
	return nil
}

func (a *account) onEmbedded() bool {
	return a.Server == config.Embedded && a.Status != journal.Deleted && a.Doing != journal.Deleting
}

func (c *census) readArchive(a *account) ([]bundle.Statement, error) {
	car, err := os.ReadFile(c.h.Dir.Archive(a.DID))
	if errors.Is(err, fs.ErrNotExist) {
		a.archiveBehind = true
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	statements, damage := bundle.ReadWhole(car, string(a.DID))
	a.badArchive = damage != nil
	return statements, nil
}

func (c *census) readRepository(ctx context.Context, a *account) ([]bundle.Statement, error) {
	if !a.onEmbedded() {
		return nil, nil
	}
	if a.unhosted = c.hosted[string(a.DID)] == ""; a.unhosted {
		return nil, nil
	}
	car, err := c.embedded.Repository(ctx, string(a.DID))
	if err != nil {
		return nil, err
	}
	statements, damage := bundle.ReadWhole(car, string(a.DID))
	a.badRepository = damage != nil
	return statements, nil
}

// unretracted drops the statements whose records are still to be deleted.
func unretracted(signed []bundle.Statement, retracting []journal.Withdrawal) []bundle.Statement {
	return slices.DeleteFunc(signed, func(s bundle.Statement) bool {
		return slices.ContainsFunc(retracting, func(w journal.Withdrawal) bool { return w.URI() == s.URI })
	})
}

// unwithdrawn returns the records of the retracted entries that are among the signed statements.
func unwithdrawn(signed []bundle.Statement, recorded []journal.Entry) (records []journal.Withdrawal) {
	held := urisOf(signed)
	for _, e := range recorded {
		if e.Status == journal.Retracted && held[e.URI] {
			record, _ := e.Withdrawal()
			records = append(records, record)
		}
	}
	return records
}

// unrecorded returns an entry for each signed statement that the journal should have, and has not.
func unrecorded(a *account, signed []bundle.Statement, recorded []journal.Entry, prunedBefore time.Time) (entries []journal.Entry) {
	known := map[string]journal.Entry{}
	for _, e := range recorded {
		known[e.URI] = e
	}
	for _, s := range signed {
		e := entryOf(a, s)
		onFile, isKnown := known[s.URI]
		garbled := isKnown && onFile.Kind == journal.Note && onFile.Status == journal.Published && onFile.Text != s.Text
		if garbled {
			e.ID = onFile.ID
		}
		if garbled || !isKnown && !s.CreatedAt.Before(prunedBefore) {
			known[s.URI] = e
			entries = append(entries, e)
		}
	}
	return entries
}

// entryOf turns a signed statement back into an entry. A note gets the id that it had.
func entryOf(a *account, s bundle.Statement) journal.Entry {
	e := journal.Entry{
		Kind: journal.Kind(s.Kind), URI: s.URI, DID: s.DID, RKey: path.Base(s.URI), Agent: a.Agent, CreatedAt: s.CreatedAt, Status: journal.Published,
		Text: s.Text, Emoji: s.Emoji, Model: s.Model, Effort: s.Effort, AgentType: s.AgentType, Parent: s.Parent, Turn: s.Turn,
		Verification: s.Verification, Tree: s.Tree,
	}
	call := stamp.Stamp{DID: s.DID, Turn: cmp.Or(s.Turn, s.URI), Text: s.Text, Emoji: s.Emoji}
	e.ID = call.ID()
	return e
}

func missingFrom(signed []bundle.Statement, entries []journal.Entry) (missing []journal.Entry) {
	held := urisOf(signed)
	for _, e := range entries {
		if !held[e.URI] {
			missing = append(missing, e)
		}
	}
	return missing
}

func urisOf(signed []bundle.Statement) map[string]bool {
	uris := map[string]bool{}
	for _, s := range signed {
		uris[s.URI] = true
	}
	return uris
}
