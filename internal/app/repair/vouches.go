package repair

import (
	"context"
	"errors"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/atproto/localpds"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// checkVouch fills in what is lost of the operator's word for an account.
func (l *accountList) checkVouch(ctx context.Context, a *account) error {
	if a.Operator == "" || a.Unvouched {
		return nil
	}
	if a.OperatorName == "" {
		a.operatorLost = a.Status != journal.Deleted
		return nil
	}
	if l.hosted[string(a.Operator)] == "" {
		return nil // the home holds no live copy of that repository
	}
	paths, isRead := l.vouches[a.Operator]
	if !isRead {
		var err error
		if paths, _, err = readVouches(ctx, l.embedded, a.Operator); err != nil {
			return err
		}
		l.vouches[a.Operator] = paths
	}
	a.vouchLost = a.HasDocument && !paths[scrobble.VouchCollection+"/"+scrobble.VouchKey(string(a.DID))]
	return nil
}

// readVouches returns the paths in an operator's repository. A damaged one has none.
func readVouches(ctx context.Context, embedded *localpds.Server, operator note.DID) (paths map[string]bool, damaged bool, err error) {
	car, err := embedded.Repository(ctx, string(operator))
	if err != nil {
		return nil, false, err
	}
	paths, damage := bundle.CheckWhole(car, nil, string(operator))
	if damage != nil {
		return nil, true, nil //nolint:nilerr // the damage is the answer
	}
	return paths, false, nil
}

func (r *repairer) repairVouch(ctx context.Context, h *app.Home, a *account) error {
	switch {
	case a.operatorLost: // vouching again finds the operator's account
		r.done.vouches++
		return h.Journal.VouchAgain(ctx, a.Account)
	case !a.vouchLost:
		return nil
	}
	embedded, err := h.Servers.Embedded(ctx)
	if err != nil {
		return err
	}
	_, damaged, err := readVouches(ctx, embedded, a.Operator)
	if damaged {
		err = embedded.EmptyRepository(ctx, string(a.Operator))
	}
	if err != nil {
		return err
	}
	r.done.vouches++
	return putVouch(ctx, h, a)
}

// putVouch is not left to a sync, which does nothing for a deleted account.
// That account's archive still needs the operator's word.
func putVouch(ctx context.Context, h *app.Home, a *account) error {
	operator, operatorErr := h.Journal.Operator(ctx, a.Operator)
	document, documentErr := h.Journal.Document(ctx, a.DID)
	if err := errors.Join(operatorErr, documentErr); err != nil {
		return err
	}
	agent := string(a.DID)
	key, err := bundle.SigningKey(agent, document)
	if err != nil {
		return err
	}
	session, err := h.Servers.OperatorSession(ctx, operator)
	if err != nil {
		return err
	}
	return session.Put(ctx, scrobble.VouchCollection, scrobble.VouchKey(agent), scrobble.Vouch(agent, key))
}
