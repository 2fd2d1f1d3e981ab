package accounts

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
)

// errNoOperator marks a server's refusal to give the operator an account.
var errNoOperator = errors.New("the operator got no account")

// vouch has the config's operator vouch for the agent. The agent's own record
// then names that operator, even if its account must be reopened for that.
func (w *worker) vouch(ctx context.Context) error {
	w.account.Operator = ""
	w.account.Unvouched = false
	if w.policy.Operator == "" {
		return w.journal.UpdateAccount(ctx, w.account)
	}
	operator, err := w.provideOperator(ctx)
	if err != nil {
		return err
	}
	key, err := w.signingKey(ctx)
	if err != nil {
		return err
	}
	session, err := w.servers.OperatorSession(ctx, operator)
	if err != nil {
		return err
	}
	agent := string(w.account.DID)
	err = session.Put(ctx, scrobble.VouchCollection, scrobble.VouchKey(agent), scrobble.Vouch(agent, key))
	if errors.Is(err, pds.ErrNoAccount) {
		w.log.Warn().Str("did", string(operator.DID)).Msg(w.server + " no longer has the operator's account; the operator will get a new one")
		operator.Lost = true
		return w.journal.SaveOperator(ctx, operator)
	} else if err != nil {
		return fmt.Errorf("%s: %w", operator.Handle, err)
	}
	w.account.Operator = operator.DID
	if w.account.Status == journal.Closed {
		w.account.Doing = journal.Opening
	}
	return w.journal.UpdateAccount(ctx, w.account)
}

// oweVouch records that vouching failed, so that it outlasts the account's closing.
func (w *Work) oweVouch(ctx context.Context, account journal.Account) error {
	if account.Unvouched {
		return nil
	}
	account.Unvouched = true
	return w.journal.UpdateAccount(ctx, account)
}

func (w *worker) signingKey(ctx context.Context) (string, error) {
	if !w.account.HasDocument {
		if err := w.saveDocument(ctx); err != nil {
			return "", err
		}
	}
	document, err := w.journal.Document(ctx, w.account.DID)
	if err != nil {
		return "", err
	}
	return bundle.SigningKey(string(w.account.DID), document)
}

// provideOperator returns the operator's account on this server, with its
// document. It adopts one that is on file under another URL of the same server.
func (w *worker) provideOperator(ctx context.Context) (journal.Operator, error) {
	release, err := home.LockWork(ctx, w.dir, true, "operator", w.server)
	if err != nil {
		return journal.Operator{}, err
	}
	defer release()
	operator, err := w.findOperator(ctx)
	if errors.Is(err, journal.ErrNotFound) {
		operator, err = w.createOperator(ctx)
	}
	if err != nil || operator.Server == w.server && operator.Document != nil {
		return operator, err
	}
	operator.Server = w.server
	if operator.Document, err = w.client.Document(ctx, string(operator.DID)); err != nil {
		return operator, err
	}
	return operator, w.journal.SaveOperator(ctx, operator)
}

func (w *worker) findOperator(ctx context.Context) (journal.Operator, error) {
	named, err := w.journal.OperatorsNamed(ctx, w.policy.Operator)
	if err != nil {
		return journal.Operator{}, err
	}
	for _, operator := range named {
		if operator.Server == w.server {
			return operator, nil
		}
	}
	for _, operator := range named {
		if _, err := w.client.Status(ctx, string(operator.DID)); !errors.Is(err, pds.ErrNoAccount) {
			return operator, err
		}
	}
	return journal.Operator{}, journal.ErrNotFound
}

// createOperator needs no pending row: the handle and the password derive from
// the config, so asking again finds an account whose reply was lost.
func (w *worker) createOperator(ctx context.Context) (journal.Operator, error) {
	if err := w.refusalOnFile(w.plan); err != nil { // another job may have met one while this one waited
		return journal.Operator{}, err
	}
	key, err := home.LoadKey(w.dir)
	if err != nil {
		return journal.Operator{}, err
	}
	domain, err := w.client.HandleDomain(ctx)
	if err != nil {
		return journal.Operator{}, err
	}
	name := w.policy.Operator
	session, err := w.client.CreateAccount(ctx, pds.Signup{
		Handle: name + domain, Email: name + "@operators.invalid", Password: key.OperatorPassword(name, w.server), InviteCode: w.policy.InviteCode,
	})
	switch {
	case errors.Is(err, pds.ErrRejected):
		return journal.Operator{}, fmt.Errorf("%w as %s, which may be another person's or another machine's; set operator to a name that is free: %w", errNoOperator, name+domain, err)
	case errors.Is(err, pds.ErrCredentials):
		return journal.Operator{}, fmt.Errorf("%w; check invite_code in the config: %w", errNoOperator, err)
	case err != nil:
		return journal.Operator{}, err
	}
	operator := journal.Operator{
		DID: note.DID(session.DID), Server: w.server, Name: name, Realm: w.server, Handle: session.Handle, Access: session.Access, Refresh: session.Refresh,
	}
	return operator, w.journal.SaveOperator(ctx, operator)
}

// archiveOperator renews the copy of the operator's repository when a session
// ends, so that an export can still carry it once the server is gone.
func (w *worker) archiveOperator(ctx context.Context) {
	if w.account.Operator == "" || w.key.Agent() != "" {
		return
	}
	if operator, err := w.journal.Operator(ctx, w.account.Operator); err == nil && !operator.Lost {
		_, _ = w.servers.OperatorRepo(ctx, operator) // an export asks the server first
	}
}
