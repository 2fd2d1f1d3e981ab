package commits

import (
	"context"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// itemOf names a finding and not its commit, so that an acknowledgement outlasts an amend or a rebase.
func itemOf(w note.Weakening) journal.Item {
	return journal.Item{Need: note.NeedWeakened, Subject: evidence.Digest(w.Key()), Since: time.Unix(1, 0)}
}

// weakenedIn returns all that was found with some runs, and marks in them what a person has accepted.
func (r *Reader) weakenedIn(ctx context.Context, runs []note.Run) ([]note.Weakening, error) {
	var all []note.Weakening
	for _, run := range runs {
		for i, w := range run.Weakened {
			at, err := r.home.Journal.AcknowledgedAt(ctx, itemOf(w))
			if err != nil {
				return nil, err
			}
			run.Weakened[i].Accepted = w.Accepted || !at.IsZero()
			all = append(all, run.Weakened[i])
		}
	}
	return all, nil
}

// Unaccepted returns the weakening of tests that keeps a commit from passing.
func (r *Reader) Unaccepted(ctx context.Context, commit git.Commit) ([]note.Weakening, error) {
	runs, err := r.runsOn(ctx, commit)
	if err != nil {
		return nil, err
	}
	all, err := r.weakenedIn(ctx, runs)
	return slices.DeleteFunc(all, func(w note.Weakening) bool { return !w.IsGap() }), err
}

// Accept records that a person has acknowledged some findings. The ledger is told too,
// since the hook does not read the journal, and later claims should raise no alarm.
func (r *Reader) Accept(ctx context.Context, findings []note.Weakening) error {
	var items []journal.Item
	for _, w := range findings {
		items = append(items, itemOf(w))
	}
	if err := r.home.Journal.Acknowledge(ctx, items...); err != nil {
		return err
	}
	return ledger.Open(r.home.Dir).Accept(r.repo.Top, findings)
}
