package reconcile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bluesky-social/indigo/atproto/repo"

	"github.com/byline-dev/byline/internal/atomicfile"
	"github.com/byline-dev/byline/internal/config"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/installkey"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/scrobble"
	"github.com/byline-dev/byline/internal/worklock"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/pds"
	"github.com/byline-dev/byline/state"
)

// worker carries out one step, under its job's lock.
type worker struct {
	*Reconciler
	plan
	client  *pds.Client
	session *pds.Account
}

func (r *Reconciler) do(ctx context.Context, p plan) (err error) {
	w := &worker{Reconciler: r, plan: p}
	if w.client, err = r.Client(ctx, p.server); err != nil {
		return err
	}
	if w.session, err = r.Session(ctx, cmp.Or(p.account, journal.Account{Server: p.server})); err != nil {
		return err
	}
	err = map[step]func(context.Context) error{
		ask: w.ask, provision: w.provision, tell: w.tell, activate: w.activate,
		describe: w.describe, publish: w.publish, closeUp: w.close, remove: w.remove,
	}[p.step](ctx)
	switch {
	case w.account.DID == "":
	case errors.Is(err, pds.ErrNoAccount):
		r.log.Warn().Str("did", w.account.DID).Msg(p.server + " no longer has this account; the agent will get a new one")
		return w.observe(ctx, journal.Deleted, "")
	case errors.Is(err, pds.ErrDeactivated) && w.account.Doing == "":
		return w.observe(ctx, w.account.Status, journal.Opening)
	}
	return err
}

func (w *worker) observe(ctx context.Context, status, doing string) error {
	w.account.Status, w.account.Doing = status, doing
	w.account.Policy.Teardown, w.account.Policy.Retention = w.policy.Teardown, w.policy.Retention
	return w.Journal.Observe(ctx, w.account)
}

// ask adopts an account if this server holds it. "Cannot answer" is an error,
// and so neither adopts nor provisions.
func (w *worker) ask(ctx context.Context) error {
	if w.account.ID == 0 {
		if _, err := w.client.Status(ctx, w.stray.DID); err == nil {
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
		return w.Journal.Intend(ctx, w.key, key.Label(w.key, w.server)+domain, journal.Policy{
			Server: w.server, Dir: w.agent.Origin.Dir, Checkout: w.agent.Origin.Checkout, Teardown: w.policy.Teardown, Retention: w.policy.Retention,
		})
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
	w.account.DID, w.account.Access, w.account.Refresh = session.DID, session.Access, session.Refresh
	w.account.Parent = lineage.ParentDID(w.Store, &w.agent, w.server)
	if !active {
		return w.observe(ctx, journal.Closed, journal.Closing)
	}
	return w.observe(ctx, journal.Opened, "")
}

// tell writes only the account, never what is wanted: a hook may have changed that.
func (w *worker) tell(ctx context.Context) error {
	has := w.chosen && w.account.DID != ""
	if has && w.account.Parent != w.told.Parent {
		w.account.Parent = w.told.Parent
		if err := w.Journal.Observe(ctx, w.account); err != nil {
			return err
		}
	}
	_, err := w.Store.Update(w.key, func(a *state.Agent) {
		if has {
			a.Life = a.Life.Next(state.Event{Kind: state.Provisioned})
		}
		if has || a.Account.DID == w.told.DID {
			a.Account = w.told
		}
	})
	return err
}

func (w *worker) activate(ctx context.Context) error {
	if err := w.observe(ctx, w.account.Status, journal.Opening); err != nil {
		return err
	}
	if err := w.session.Activate(ctx); err != nil {
		return err
	}
	return w.observe(ctx, journal.Opened, "")
}

func (w *worker) describe(ctx context.Context) error {
	self := scrobble.Agent(w.agent.Type, w.account.Parent, w.agent.Started)
	err := scrobble.Validate(scrobble.Agents, self)
	if err == nil {
		err = w.session.Put(ctx, scrobble.Agents, "self", self)
	}
	if err == nil && w.account.Described == "" {
		err = w.session.Put(ctx, scrobble.Profiles, "self", scrobble.Profile(w.key.Agent() != ""))
	}
	if errors.Is(err, pds.ErrRejected) {
		w.log.Warn().Str("did", w.account.DID).Err(err).Msg(w.server + " rejected an agent's profile")
	} else if err != nil {
		return err
	}
	w.account.Described = w.description()
	return w.Journal.Observe(ctx, w.account)
}

func (w *worker) publish(ctx context.Context) error {
	note, err := w.Journal.NextQueued(ctx, w.account.DID)
	if err != nil {
		return err
	}
	err = w.session.Create(ctx, scrobble.Notes, note.RKey, note.Record())
	if errors.Is(err, pds.ErrRejected) {
		w.log.Error().Str("turn", note.Turn).Str("note", note.ID).Err(err).Msg(w.server + " rejected a note, which is kept as failed")
		return w.Journal.MarkFailed(ctx, note, err)
	} else if err != nil {
		return err
	}
	w.log.Debug().Str("turn", note.Turn).Str("uri", note.URI).Msg("published")
	return w.Journal.MarkPublished(ctx, note)
}

func (w *worker) close(ctx context.Context) error {
	if err := w.archive(ctx); err != nil {
		return err
	}
	if w.policy.Teardown != config.Keep {
		if err := w.observe(ctx, w.account.Status, journal.Closing); err != nil {
			return err
		}
		if err := w.session.Deactivate(ctx); err != nil {
			return err
		}
	}
	return w.observe(ctx, journal.Closed, "")
}

// archive saves the signed repository, and the document that has its key.
func (w *worker) archive(ctx context.Context) error {
	var car bytes.Buffer
	if err := w.session.Export(ctx, &car); err != nil {
		return err
	}
	if commit, _, err := repo.LoadCommitFromCAR(ctx, bytes.NewReader(car.Bytes())); err != nil || commit.DID != w.account.DID {
		return &pds.UnavailableError{Err: errors.New("it sent something other than this account's repository")}
	}
	document, err := w.client.Document(ctx, w.account.DID)
	if err == nil {
		err = w.Journal.SaveDocument(ctx, w.account, document)
	} else if _, passing := errors.AsType[*pds.UnavailableError](err); w.account.HasDocument {
		err = nil
	} else if !passing {
		w.log.Warn().Str("did", w.account.DID).Err(err).Msg("archiving without a DID document")
		err = nil
	}
	path := w.Dir.Archive(w.account.DID)
	if err = cmp.Or(err, home.Mkdir(filepath.Dir(path))); err != nil {
		return err
	}
	return atomicfile.WriteSync(path, car.Bytes(), 0o600)
}

func (w *worker) remove(ctx context.Context) error {
	if !w.policy.CanDelete() { // the password left the config after the deletion began
		return w.observe(ctx, journal.Closed, "")
	}
	if w.account.Doing != journal.Deleting {
		// The DID leaves the state file first, under its lock: a resume either
		// stops the deletion here, or waits for a new account.
		a, err := w.Store.Update(w.key, func(a *state.Agent) {
			a.Account.Gone = a.Account.Gone || !a.Life.Running() && a.Account.DID == w.account.DID
		})
		if err != nil || a.Life.Running() {
			return err
		}
		if begun, err := w.Journal.BeginDeletion(ctx, w.account); !begun {
			return err
		}
	}
	err := w.client.Delete(ctx, w.account.DID, w.policy.AdminPassword)
	if errors.Is(err, pds.ErrCredentials) || errors.Is(err, pds.ErrRejected) {
		return errors.Join(fmt.Errorf("%w; check admin_password in the config", err), w.observe(ctx, journal.Closed, ""))
	} else if err != nil {
		return err
	}
	return w.observe(ctx, journal.Deleted, "")
}
