package app

import (
	"context"

	"github.com/byline-dev/byline/internal/reconcile/erasure"
)

// Redaction is where a text is, and so what redacting it would do. Show it to
// the person first.
type Redaction struct {
	erasure.Survey
	text erasure.Text
}

// PlanRedaction changes nothing, and contacts no server.
func (h *Home) PlanRedaction(ctx context.Context, text erasure.Text) (Redaction, error) {
	found, err := h.Eraser.Survey(ctx, text)
	if err == nil {
		err = found.Check(text)
	}
	return Redaction{found, text}, err
}

// Redact masks a text throughout the home and retracts the notes that hold it.
// It fails with an *OwedError if anything is left for a later sync.
func (h *Home) Redact(ctx context.Context, r Redaction) error {
	if err := h.Eraser.Redact(ctx, r.text); err != nil {
		return err
	}
	return h.finishErasing(ctx)
}
