package app

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile"
)

// BeyondRecall is what a person who takes a text back must be told.
const BeyondRecall = "byline cannot recall what relays, teammates or other readers have copied, what a stock server " +
	"keeps for replaying its firehose, earlier exports and backups, or the harness's own transcripts. " +
	"If the text held a key or a password, rotate it."

// Retraction is what retracting an entry would do. Show it to the person first.
type Retraction struct {
	Entry journal.Entry `json:"-"`
	// Server is the one from which a record would be deleted, if any.
	Server string `json:"server,omitempty"`
	// Warning says what else would be lost, if anything.
	Warning string `json:"warning,omitempty"`
}

// PlanRetraction changes nothing, and contacts no server.
func (h *Home) PlanRetraction(ctx context.Context, e journal.Entry) (Retraction, error) {
	r := Retraction{Entry: e}
	record, sent := e.Withdrawal()
	if !sent {
		var err error
		if record, sent, err = h.Journal.SharedVerdict(ctx, e); !sent {
			return r, err
		}
	}
	account, err := h.Journal.Account(ctx, e.DID)
	switch {
	case errors.Is(err, journal.ErrNotFound):
		return r, nil
	case err != nil:
		return r, err
	case account.Status != journal.Deleted && account.Doing != journal.Deleting:
		r.Server = account.Server
	case h.Eraser.Archived(record):
		r.Warning = LostArchive(string(e.DID))
	}
	return r, nil
}

// LostArchive warns that a deleted account's archive is about to be removed.
func LostArchive(did string) string {
	return "The account " + did + " has been deleted, and cannot sign its repository again. " +
		"So its archive is removed: its other notes will read `unchecked`, and be left out of exports."
}

// OwedError means that a retraction or a redaction is recorded, and that a later
// sync will do the rest.
type OwedError struct {
	Left  []string // what is still out there
	Cause error    // nil if it is unknown
}

func (e *OwedError) Error() string {
	text := strings.Join(e.Left, "\n")
	if e.Cause != nil {
		text += "\n" + e.Cause.Error()
	}
	return fmt.Sprintf("work is left, which `byline sync` or the next session will finish:\n%s", text)
}

// Retract takes back a note or an answer. Its words leave the journal at once.
// It then waits for the server, and fails with an *OwedError if anything is left.
func (h *Home) Retract(ctx context.Context, r Retraction) error {
	if err := h.Journal.Retract(ctx, r.Entry.ID); err != nil {
		return err
	}
	return h.finishErasing(ctx)
}

// finishErasing is judged by what is left, since a sync may also fail at work
// that has nothing to do with erasing.
func (h *Home) finishErasing(ctx context.Context) error {
	// Only the accounts' work needs the config, so a bad one keeps no text in the home.
	pass := reconcile.Pass{By: reconcile.Person, Only: reconcile.Accounts}
	faults := []error{h.Eraser.Mask(ctx, pass)}
	if records, err := h.Journal.Withdrawals(ctx, ""); err != nil || len(records) > 0 {
		faults = append(faults, h.Reconciler.Sync(ctx, pass))
	}
	faults = append(faults, h.Eraser.Scrub(ctx, pass))
	left, err := h.Eraser.Owed(ctx)
	if err != nil || len(left) == 0 {
		return err
	}
	return &OwedError{Left: left, Cause: errors.Join(faults...)}
}
