package erasure

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// Survey is where a text is.
type Survey struct {
	journal.Mentions
	// Records are those in an archive or on the embedded server that hold the
	// text. They include those whose entries have been pruned.
	Records []journal.Withdrawal
	// Foreign are records on the embedded server in accounts that are not this home's.
	Foreign []journal.Withdrawal
	Files   []File
	// Unsigned are the deleted accounts whose archives hold it, and so must go.
	Unsigned []note.DID
}

// Survey searches the home for a text. It changes nothing, and contacts no server.
func (e *Eraser) Survey(ctx context.Context, text Text) (s Survey, err error) {
	// Files come first: what leaves the spool meanwhile is then found in the journal.
	if s.Files, err = e.filesWith(text); err != nil {
		return s, err
	}
	for i := range s.Files {
		if err := e.surveyArchive(ctx, &s, &s.Files[i]); err != nil {
			return s, err
		}
	}
	if err := e.surveyEmbedded(ctx, &s, text); err != nil {
		return s, err
	}
	s.Mentions, err = e.Journal.Mentions(ctx, text.forms)
	return s, err
}

func (e *Eraser) surveyArchive(ctx context.Context, s *Survey, file *File) error {
	if file.Fate != Rewritten {
		return nil
	}
	account, err := e.Journal.Account(ctx, file.did)
	if errors.Is(err, journal.ErrNotFound) {
		file.Fate = Removed
		return nil
	} else if err != nil {
		return err
	}
	if account.Status == journal.Deleted || account.Doing == journal.Deleting {
		file.Fate = Removed
		s.Unsigned = append(s.Unsigned, file.did)
	}
	s.Records = addRecords(s.Records, file.did, file.records)
	return nil
}

func (e *Eraser) surveyEmbedded(ctx context.Context, s *Survey, text Text) error {
	if !e.Servers.HasEmbedded() {
		return nil
	}
	embedded, err := e.Servers.Embedded(ctx)
	if err != nil {
		return err
	}
	for _, form := range text.forms {
		found, err := embedded.RecordsWith(ctx, form)
		if err != nil {
			return err
		}
		for did, paths := range found {
			switch _, err := e.Journal.Account(ctx, note.DID(did)); {
			case err == nil:
				s.Records = addRecords(s.Records, note.DID(did), paths)
			case errors.Is(err, journal.ErrNotFound):
				s.Foreign = addRecords(s.Foreign, note.DID(did), paths)
			default:
				return err
			}
		}
	}
	return nil
}

func addRecords(records []journal.Withdrawal, did note.DID, paths []string) []journal.Withdrawal {
	for _, path := range paths {
		collection, rkey, _ := strings.Cut(path, "/")
		if record := (journal.Withdrawal{DID: did, Collection: collection, RKey: rkey}); !slices.Contains(records, record) {
			records = append(records, record)
		}
	}
	return records
}

// Check fails if masking the text that was surveyed would break the home.
func (s Survey) Check(text Text) error { return s.CheckMaskable(text.exact) }

// Paths returns the paths of the files, by their fate.
func (s Survey) Paths() (masked, rewritten, removed, kept []string) {
	paths := map[Fate][]string{}
	for _, file := range s.Files {
		paths[file.Fate] = append(paths[file.Fate], file.Path)
	}
	return paths[Masked], paths[Rewritten], paths[Removed], paths[Kept]
}
