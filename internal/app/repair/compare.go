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

// damagedAccounts returns the accounts whose copies in the home disagree.
func damagedAccounts(ctx context.Context, h *app.Home) ([]*account, error) {
	l, err := listAccounts(ctx, h)
	if err != nil {
		return nil, err
	}
	prunedBefore, err := h.Journal.PrunedBefore(ctx)
	if err != nil {
		return nil, err
	}
	for _, a := range l.accounts {
		if err := l.compareCopies(ctx, a, prunedBefore); err != nil {
			return nil, err
		}
		if err := l.checkVouch(ctx, a); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(l.accounts, (*account).isSound), nil
}

// wasPruned reports whether an account that the journal lacks is not missed. A
// pruning that was killed can leave an archive that nothing else knows of.
func (a *account) wasPruned() bool { return a.Agent.IsZero() && len(a.lostByJournal) == 0 }

func (a *account) isSound() bool {
	switch {
	case a.notInJournal && !a.wasPruned(), len(a.lostByJournal) > 0:
		return false
	case a.notOnServer, a.badRepository, len(a.lostByServer) > 0:
		return false
	case a.badArchive, a.archiveBehind:
		return false
	case a.operatorLost, a.vouchLost:
		return false
	}
	return len(a.stillSigned) == 0
}

// compareCopies fills in how an account's copies differ.
func (l *accountList) compareCopies(ctx context.Context, a *account, prunedBefore time.Time) error {
	recorded, err := l.home.Journal.RecordedEntries(ctx, a.DID)
	if err != nil {
		return err
	}
	archived, err := l.readArchive(a)
	if err != nil {
		return err
	}
	served, err := l.readRepository(ctx, a)
	if err != nil {
		return err
	}
	retracting, err := l.home.Journal.Withdrawals(ctx, a.DID)
	if err != nil {
		return err
	}

	signed := withoutRetracted(slices.Concat(served, archived), retracting)
	a.lostByJournal = lostByJournal(a, signed, recorded, prunedBefore)
	a.stillSigned = stillSigned(signed, recorded)
	published := slices.DeleteFunc(recorded, func(e journal.Entry) bool { return e.Status != journal.Published })
	published = append(published, a.lostByJournal...)
	a.lostByArchive = missingFrom(archived, published)
	if a.onEmbedded() && !a.notOnServer {
		a.lostByServer = missingFrom(served, published)
	}
	atRest := a.Status == journal.Closed && a.Doing == "" && len(retracting) == 0
	if !atRest {
		a.archiveBehind = false // its next closing writes the archive
	} else if len(a.lostByArchive) > 0 {
		a.archiveBehind = true
	}
	return nil
}

func (a *account) onEmbedded() bool {
	return a.Server == config.Embedded && a.Status != journal.Deleted && a.Doing != journal.Deleting
}

func (l *accountList) readArchive(a *account) ([]bundle.Statement, error) {
	car, err := os.ReadFile(l.home.Dir.Archive(a.DID))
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

func (l *accountList) readRepository(ctx context.Context, a *account) ([]bundle.Statement, error) {
	if !a.onEmbedded() {
		return nil, nil
	}
	if l.hosted[string(a.DID)] == "" {
		a.notOnServer = true
		return nil, nil
	}
	car, err := l.embedded.Repository(ctx, string(a.DID))
	if err != nil {
		return nil, err
	}
	statements, damage := bundle.ReadWhole(car, string(a.DID))
	a.badRepository = damage != nil
	return statements, nil
}

// withoutRetracted drops the statements whose records are still to be deleted.
func withoutRetracted(signed []bundle.Statement, retracting []journal.Withdrawal) []bundle.Statement {
	return slices.DeleteFunc(signed, func(s bundle.Statement) bool {
		return slices.ContainsFunc(retracting, func(w journal.Withdrawal) bool { return w.URI() == s.URI })
	})
}

// stillSigned returns the records of the retracted entries that are among the signed statements.
func stillSigned(signed []bundle.Statement, recorded []journal.Entry) (records []journal.Withdrawal) {
	held := urisOf(signed)
	for _, e := range recorded {
		if e.Status == journal.Retracted && held[e.URI] {
			record, _ := e.Withdrawal()
			records = append(records, record)
		}
	}
	return records
}

// lostByJournal returns an entry for each signed statement that the journal should have, and has not.
func lostByJournal(a *account, signed []bundle.Statement, recorded []journal.Entry, prunedBefore time.Time) (entries []journal.Entry) {
	known := map[string]journal.Entry{}
	for _, e := range recorded {
		known[e.URI] = e
	}
	for _, s := range signed {
		e := entryOf(a, s)
		onFile, isKnown := known[s.URI]
		switch {
		case isKnown && isGarbled(onFile, s):
			e.ID = onFile.ID
		case isKnown, s.CreatedAt.Before(prunedBefore):
			continue
		}
		known[s.URI] = e
		entries = append(entries, e)
	}
	return entries
}

// isGarbled reports whether the journal has other words for a published note than were signed.
func isGarbled(e journal.Entry, signed bundle.Statement) bool {
	return e.Kind == journal.Note && e.Status == journal.Published && e.Text != signed.Text
}

// entryOf turns a signed statement back into an entry. A note gets the id that it had.
func entryOf(a *account, s bundle.Statement) journal.Entry {
	e := journal.Entry{
		Kind:         journal.Kind(s.Kind),
		URI:          s.URI,
		DID:          s.DID,
		RKey:         path.Base(s.URI),
		Agent:        a.Agent,
		CreatedAt:    s.CreatedAt,
		Status:       journal.Published,
		Text:         s.Text,
		Emoji:        s.Emoji,
		Model:        s.Model,
		Effort:       s.Effort,
		AgentType:    s.AgentType,
		Parent:       s.Parent,
		Turn:         s.Turn,
		Verification: s.Verification,
		Tree:         s.Tree,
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
