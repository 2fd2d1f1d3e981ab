package erasure

import (
	"context"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/reconcile"
)

// maxPasses ends a masking during which a running agent keeps repeating the text.
const maxPasses = 5

// Masking is the work that precedes the deletion of records.
type Masking struct{ *Eraser }

// Kind implements reconcile.Work.
func (Masking) Kind() reconcile.Kind { return "masking" }

// Do implements reconcile.Work.
func (m Masking) Do(ctx context.Context, pass reconcile.Pass) (time.Time, error) {
	if !pass.Agent.IsZero() {
		return time.Time{}, nil
	}
	return time.Time{}, m.Mask(ctx, pass)
}

// Redact records that a text is to be masked.
func (e *Eraser) Redact(ctx context.Context, text Text) error {
	return e.Journal.AddRedaction(ctx, text.exact)
}

// Mask masks each redacted text throughout the home, and retracts the records that hold it.
func (e *Eraser) Mask(ctx context.Context, pass reconcile.Pass) error {
	if owed, err := e.Journal.Redactions(ctx); len(owed) == 0 {
		return err
	}
	return e.underLock(ctx, pass, func() error {
		owed, err := e.Journal.Redactions(ctx) // the lock's last holder may have done some
		for _, redaction := range owed {
			text := newText(redaction.Text)
			maskErr := errors.Join(e.maskEverywhere(ctx, text), e.removeFromFirehose(ctx, text))
			if maskErr == nil {
				maskErr = e.Journal.MarkMasked(ctx, redaction)
			}
			err = errors.Join(err, maskErr)
		}
		return err
	})
}

// maskEverywhere goes on until a search finds nothing to mask, since another
// process may be copying the text from one store to another.
func (e *Eraser) maskEverywhere(ctx context.Context, text Text) error {
	for range maxPasses {
		found, err := e.Survey(ctx, text)
		if err != nil {
			return err
		}
		// Records go first: once an archive is removed, nothing else may name them.
		if err := e.Journal.Withdraw(ctx, found.Records...); err != nil {
			return err
		}
		changed := len(found.Cells) > 0
		for _, file := range found.Files {
			if file.Fate == Masked || file.Fate == Removed {
				changed = true
				err = errors.Join(err, e.erase(file, text))
			}
		}
		// A file that cannot be masked keeps nothing in the journal.
		err = errors.Join(err, e.Journal.Mask(ctx, found.Mentions, text.mask))
		if err != nil || !changed {
			return err
		}
	}
	return errors.New("a running agent keeps repeating a redacted text")
}

// removeFromFirehose takes a text out of the embedded firehose's log, where records that have been deleted left it.
func (e *Eraser) removeFromFirehose(ctx context.Context, text Text) error {
	if !e.Servers.HasEmbedded() {
		return nil
	}
	embedded, err := e.Servers.Embedded(ctx)
	if err != nil {
		return err
	}
	for _, form := range text.forms {
		if err := embedded.UnlogText(ctx, form); err != nil {
			return err
		}
	}
	return nil
}
