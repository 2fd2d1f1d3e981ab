package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/base/sqlite"
)

// Collection returns the collection in which an entry is published.
func (e *Entry) Collection() string {
	switch e.Kind {
	case Answer:
		return scrobble.Answers
	case VerdictOnly:
		return scrobble.Verdicts
	}
	return scrobble.Notes
}

// Signer returns the account that would sign an answer, or says why none can.
func (j *Journal) Signer(ctx context.Context, answer Entry) (Account, error) {
	return signer(ctx, j.db, answer)
}

func signer(ctx context.Context, q sqlite.Querier, answer Entry) (Account, error) {
	if answer.Imported {
		return Account{}, errors.New("it was imported from a transcript, and byline signs only what it saw an agent say")
	}
	account, err := scanAccount(q.QueryRow(ctx, selectAccounts+` WHERE did = ?`, answer.DID))
	switch {
	case errors.Is(err, ErrNotFound):
		return account, errors.New("its agent has no account to sign with; if one is still owed, `byline sync` creates it")
	case err == nil && account.isGone():
		return account, errors.New("its agent's account has been deleted, and can sign nothing more")
	}
	return account, err
}

// QueueAnswer hands a final answer to the reconciler, which publishes it as it
// does a note. One that is already queued or published stays as it is.
func (j *Journal) QueueAnswer(ctx context.Context, answer Entry) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := signer(ctx, tx, answer); err != nil {
			return fmt.Errorf("%s cannot be published: %w", answer.ID, err)
		}
		_, err := tx.Exec(ctx, `UPDATE entries SET status = 'queued', failure = '', rkey = ?
			WHERE id = ? AND kind = 'answer' AND status IN ('', 'failed')`, answer.AnswerKey(), answer.ID)
		return err
	})
}
