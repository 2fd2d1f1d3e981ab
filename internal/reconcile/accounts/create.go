package accounts

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/pds"
	"github.com/byline-dev/byline/state"
)

// locate asks whether this server holds an account that is on file under another
// URL, and adopts it if so. "Cannot answer" is an error, and so neither adopts
// the account nor lets a second one be created.
func (w *worker) locate(ctx context.Context) error {
	if w.account.ID == 0 {
		if _, err := w.client.Status(ctx, string(w.elsewhere.DID)); err == nil {
			return w.adopt(ctx)
		} else if !errors.Is(err, pds.ErrNoAccount) {
			return err
		}
	}
	return w.journal.MarkNotOn(ctx, w.elsewhere, w.server)
}

func (w *worker) adopt(ctx context.Context) error {
	release, err := home.LockWork(ctx, w.dir, true, w.key.String(), w.elsewhere.Server)
	if err != nil {
		return err
	}
	defer release()
	return w.journal.Move(ctx, w.elsewhere, w.server)
}

// create takes two steps. The first records the handle, so that a lost reply
// cannot leave an account that nobody knows of. The second asks for the account.
func (w *worker) create(ctx context.Context) error {
	key, err := home.LoadKey(w.dir)
	if err != nil {
		return err
	}
	if w.account.ID == 0 {
		domain, err := w.client.HandleDomain(ctx)
		if err != nil {
			return err
		}
		policy := journal.Policy{Server: w.server, Dir: w.agent.Origin.Dir, Checkout: w.agent.Origin.Checkout}
		return w.journal.AddPendingAccount(ctx, w.key, key.Label(w.key, w.server)+domain, policy.Under(w.policy))
	}

	// An agent that has ended still finishes this: an earlier request may have
	// got through, and its account must be found and closed.
	session, err := w.signUp(ctx, key.Password(w.key, w.account.Realm))
	if errors.Is(err, pds.ErrCredentials) || errors.Is(err, pds.ErrRejected) {
		if !w.chosen || !w.wanted {
			err = nil // it does not exist, and nobody wants it
		} else if errors.Is(err, pds.ErrCredentials) {
			err = fmt.Errorf("%w; check invite_code in the config", err)
		}
		abandonErr := w.journal.DropPendingAccount(ctx, w.account)
		return errors.Join(err, abandonErr)
	} else if err != nil {
		return err
	}
	active, err := w.client.Status(ctx, session.DID)
	if err != nil {
		return err
	}
	w.account.DID = note.DID(session.DID)
	w.account.Access = session.Access
	w.account.Refresh = session.Refresh
	w.account.Parent = note.DID(lineage.ParentDID(w.store, &w.agent, w.server))
	if !active {
		return w.record(ctx, journal.Closed, journal.Closing)
	}
	return w.record(ctx, journal.Opened, "")
}

// signUp creates the pending account. On a server that the agent has left, it
// only looks for one that an earlier request created.
func (w *worker) signUp(ctx context.Context, password string) (pds.Session, error) {
	handle := w.account.Handle
	if !w.chosen {
		return w.client.Login(ctx, handle, password)
	}
	label, _, _ := strings.Cut(handle, ".")
	return w.client.CreateAccount(ctx, pds.Signup{Handle: handle, Email: label + "@agents.invalid", Password: password, InviteCode: w.policy.InviteCode})
}

// provideAncestors gets an account on a server for each of an agent's ancestors
// that has none, the oldest first, so that the agent's records can name its parent.
func (w *Work) provideAncestors(ctx context.Context, agent state.Agent, server string, wait bool) error {
	ancestors := lineage.Ancestors(w.store, &agent)
	if len(ancestors) > 0 && ancestors[0].Parent == agent.Key {
		return nil // the harness's files make it its own ancestor, and each would wait for the other
	}
	for _, ancestor := range ancestors {
		if !ancestor.LacksAccount(server) {
			continue
		}
		// A hook asked for it, but the end of the session may have taken that back.
		_, err := w.store.Update(ancestor.Key, func(a *state.Agent) { a.Life = a.Life.Next(state.Event{Kind: state.Asked}) })
		if err == nil {
			err = w.runUnlessBusy(ctx, job{ancestor.Key, server}, wait)
		}
		if now, _ := w.store.Get(ancestor.Key); err != nil && now.LacksAccount(server) {
			return err
		}
	}
	return nil
}
