package reconcile

import (
	"context"
	"errors"
	"strings"

	"github.com/byline-dev/byline/internal/home/installkey"
	"github.com/byline-dev/byline/internal/home/worklock"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/pds"
)

// ask adopts an account if this server holds it. "Cannot answer" is an error,
// and so neither adopts nor provisions.
func (w *worker) ask(ctx context.Context) error {
	if w.account.ID == 0 {
		if _, err := w.client.Status(ctx, string(w.stray.DID)); err == nil {
			return w.adopt(ctx)
		} else if !errors.Is(err, pds.ErrNoAccount) {
			return err
		}
	}
	return w.Journal.RuleOut(ctx, w.stray, w.server)
}

func (w *worker) adopt(ctx context.Context) error {
	release, err := worklock.Take(ctx, w.Dir, true, w.key.String(), w.stray.Server)
	if err != nil {
		return err
	}
	defer release()
	return w.Journal.Move(ctx, w.stray, w.server)
}

func (w *worker) provision(ctx context.Context) error {
	key, err := installkey.Load(w.Dir)
	if err != nil {
		return err
	}
	if w.account.ID == 0 {
		domain, err := w.client.HandleDomain(ctx)
		if err != nil {
			return err
		}
		policy := journal.Policy{Server: w.server, Dir: w.agent.Origin.Dir, Checkout: w.agent.Origin.Checkout}
		return w.Journal.Intend(ctx, w.key, key.Label(w.key, w.server)+domain, policy.Under(w.policy))
	}

	// An agent that has ended still finishes this: an earlier request may have
	// got through, and its account must be found and closed.
	var session pds.Session
	handle, password := w.account.Handle, key.Password(w.key, w.account.Realm)
	if label, _, _ := strings.Cut(handle, "."); w.chosen {
		session, err = w.client.CreateAccount(ctx, pds.Signup{Handle: handle, Email: label + "@agents.invalid", Password: password, InviteCode: w.policy.InviteCode})
	} else {
		session, err = w.client.Login(ctx, handle, password)
	}
	if errors.Is(err, pds.ErrCredentials) || errors.Is(err, pds.ErrRejected) {
		if !w.chosen || !w.agent.Life.NeedsAccount {
			err = nil // it does not exist, and nobody wants it
		}
		return errors.Join(err, w.Journal.Abandon(ctx, w.account))
	} else if err != nil {
		return err
	}
	active, err := w.client.Status(ctx, session.DID)
	if err != nil {
		return err
	}
	w.account.DID, w.account.Access, w.account.Refresh = note.DID(session.DID), session.Access, session.Refresh
	w.account.Parent = note.DID(lineage.ParentDID(w.Store, &w.agent, w.server))
	if !active {
		return w.observe(ctx, journal.Closed, journal.Closing)
	}
	return w.observe(ctx, journal.Opened, "")
}
