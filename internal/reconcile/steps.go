package reconcile

import (
	"cmp"
	"context"
	"errors"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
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
	switch p.step {
	case ask:
		err = w.ask(ctx)
	case provision:
		err = w.provision(ctx)
	case tell:
		err = w.tell(ctx)
	case activate:
		err = w.activate(ctx)
	case describe:
		err = w.describe(ctx)
	case publish:
		err = w.publish(ctx)
	case closeUp:
		err = w.close(ctx)
	case remove:
		err = w.remove(ctx)
	}
	switch {
	case w.account.DID == "":
	case errors.Is(err, pds.ErrNoAccount):
		r.log.Warn().Str("did", string(w.account.DID)).Msg(p.server + " no longer has this account; the agent will get a new one")
		return w.observe(ctx, journal.Deleted, "")
	case errors.Is(err, pds.ErrDeactivated) && w.account.Doing == "":
		return w.observe(ctx, w.account.Status, journal.Opening)
	}
	return err
}

func (w *worker) observe(ctx context.Context, status journal.AccountStatus, doing journal.Request) error {
	w.account.Status, w.account.Doing = status, doing
	w.account.Policy = w.account.Policy.Under(w.policy)
	return w.Journal.Observe(ctx, w.account)
}

// tell writes only the account, never what is wanted: a hook may have changed that.
func (w *worker) tell(ctx context.Context) error {
	has := w.chosen && w.account.DID != ""
	if has && string(w.account.Parent) != w.told.Parent {
		w.account.Parent = note.DID(w.told.Parent)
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
	self := scrobble.Agent(w.agent.Type, string(w.account.Parent), w.agent.Started)
	err := scrobble.Validate(scrobble.Agents, self)
	if err == nil {
		err = w.session.Put(ctx, scrobble.Agents, "self", self)
	}
	if err == nil && w.account.Described == "" {
		err = w.session.Put(ctx, scrobble.Profiles, "self", scrobble.Profile(w.key.Agent() != ""))
	}
	if errors.Is(err, pds.ErrRejected) {
		w.log.Warn().Str("did", string(w.account.DID)).Err(err).Msg(w.server + " rejected an agent's profile")
	} else if err != nil {
		return err
	}
	if !w.account.HasDocument {
		_ = w.saveDocument(ctx) // closing insists on it, but should seldom have to wait for it
	}
	w.account.Described = w.description()
	return w.Journal.Observe(ctx, w.account)
}

func (w *worker) publish(ctx context.Context) error {
	posted, err := w.Journal.NextQueued(ctx, w.account.DID)
	if err != nil {
		return err
	}
	err = w.session.Create(ctx, scrobble.Notes, posted.RKey, posted.Record())
	if errors.Is(err, pds.ErrRejected) {
		w.log.Error().Str("turn", posted.Turn).Str("note", posted.ID).Err(err).Msg(w.server + " rejected a note, which is kept as failed")
		return w.Journal.MarkFailed(ctx, posted, err)
	} else if err != nil {
		return err
	}
	w.log.Debug().Str("turn", posted.Turn).Str("uri", posted.URI).Msg("published")
	return w.Journal.MarkPublished(ctx, posted)
}
