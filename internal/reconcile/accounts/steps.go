package accounts

import (
	"cmp"
	"context"
	"errors"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/pds"
	"github.com/byline-dev/byline/state"
)

// worker takes one step, under its job's lock.
type worker struct {
	*Work
	plan
	client  *pds.Client
	session *pds.Account
}

func (w *Work) takeStep(ctx context.Context, p plan) error {
	client, err := w.servers.Client(ctx, p.server)
	if err != nil {
		return err
	}
	session, err := w.servers.Session(ctx, cmp.Or(p.account, journal.Account{Server: p.server}))
	if err != nil {
		return err
	}
	worker := &worker{Work: w, plan: p, client: client, session: session}
	if p.step == reopen || p.step == closeUp { // if the takedown still holds, the server will say so again
		worker.account.Takedown = ""
	}
	if p.step == vouch { // its errors are about the operator's account
		return worker.vouch(ctx)
	}
	return worker.learnFrom(ctx, worker.do(ctx))
}

func (w *worker) do(ctx context.Context) error {
	switch w.step {
	case locate:
		return w.locate(ctx)
	case create:
		return w.create(ctx)
	case updateState:
		return w.updateState(ctx)
	case assign:
		return w.journal.AssignNotes(ctx, w.account)
	case reopen:
		return w.reopen(ctx)
	case describe:
		return w.describe(ctx)
	case publish:
		return w.publish(ctx)
	case withdraw:
		return w.withdraw(ctx)
	case closeUp:
		return w.close(ctx)
	case remove:
		return w.remove(ctx)
	}
	return nil
}

// learnFrom records what a step's error says of the account, so that the rule
// can choose a better step. It returns any other error.
func (w *worker) learnFrom(ctx context.Context, err error) error {
	switch {
	case w.account.DID == "":
	case errors.Is(err, pds.ErrNoAccount):
		w.log.Warn().Str("did", string(w.account.DID)).Msg(w.server + " no longer has this account; the agent will get a new one")
		return w.record(ctx, journal.Deleted, "")
	case errors.Is(err, pds.ErrTakenDown):
		w.log.Warn().Str("did", string(w.account.DID)).Msg(w.server + " has taken this account down; its notes are kept as failed")
		w.account.Takedown = err.Error()
		if w.step == closeUp {
			w.account.Status = journal.Closed
		}
		if recordErr := w.record(ctx, w.account.Status, ""); recordErr != nil || !w.account.Withdrawing {
			return recordErr // otherwise a deletion stays owed
		}
	case errors.Is(err, pds.ErrDeactivated) && w.account.Doing == "":
		return w.record(ctx, w.account.Status, journal.Opening)
	}
	return err
}

// record stores the account's status, and the request that is about to be sent, if any.
func (w *worker) record(ctx context.Context, status journal.AccountStatus, doing journal.Request) error {
	w.account.Status = status
	w.account.Doing = doing
	w.account.Policy = w.account.Policy.Under(w.policy)
	return w.journal.UpdateAccount(ctx, w.account)
}

// updateState writes only the account, never what is wanted: a hook may have changed that.
func (w *worker) updateState(ctx context.Context) error {
	hasDID := w.chosen && w.account.DID != ""
	if parent := note.DID(w.wantState.Parent); hasDID && w.account.Parent != parent {
		w.account.Parent = parent
		if err := w.journal.UpdateAccount(ctx, w.account); err != nil {
			return err
		}
	}
	_, err := w.store.Update(w.key, func(a *state.Agent) {
		if hasDID {
			a.Life = a.Life.Next(state.Event{Kind: state.Provisioned})
		}
		if hasDID || a.Account.DID == w.wantState.DID {
			a.Account = w.wantState
		}
	})
	return err
}

func (w *worker) reopen(ctx context.Context) error {
	if err := w.record(ctx, w.account.Status, journal.Opening); err != nil {
		return err
	}
	if err := w.session.Activate(ctx); err != nil {
		return err
	}
	return w.record(ctx, journal.Opened, "")
}

func (w *worker) describe(ctx context.Context) error {
	self := scrobble.Agent(harness.Name(w.agent.Harness), w.agent.Type, string(w.account.Parent), w.agent.Started)
	scrobble.SetOwner(self, string(w.account.Operator), w.project())
	if w.policy.ShareVerdicts {
		scrobble.SetSharesVerdicts(self)
	}
	err := scrobble.Validate(scrobble.Agents, self)
	if err == nil {
		err = w.session.Put(ctx, scrobble.Agents, "self", self)
	}
	if err == nil && w.account.Described == "" {
		err = w.session.Put(ctx, scrobble.Profiles, "self", scrobble.Profile(harness.Name(w.agent.Harness), w.key.Agent() != ""))
	}
	if isRejected(err) {
		w.log.Warn().Str("did", string(w.account.DID)).Err(err).Msg(w.server + " rejected an agent's profile")
	} else if err != nil {
		return err
	}
	if !w.account.HasDocument {
		_ = w.saveDocument(ctx) // closing insists on it, but should seldom have to wait for it
	}
	w.account.Described = w.description()
	w.account.Project = w.project()
	return w.journal.UpdateAccount(ctx, w.account)
}

func (w *worker) publish(ctx context.Context) error {
	queued, err := w.journal.NextQueued(ctx, w.account.DID)
	if errors.Is(err, journal.ErrNotFound) {
		return w.publishVerdict(ctx)
	} else if err != nil {
		return err
	}
	err = w.session.Create(ctx, queued.Collection(), queued.RKey, queued.Record())
	if isRejected(err) {
		w.log.Error().Str("turn", queued.Turn).Str("note", queued.ID).Err(err).Msg(w.server + " rejected a note, which is kept as failed")
		return w.journal.MarkFailed(ctx, queued, err)
	} else if err != nil {
		return err
	}
	w.log.Debug().Str("turn", queued.Turn).Str("uri", queued.URI).Msg("published")
	return w.journal.MarkPublished(ctx, queued)
}

// publishVerdict publishes the oldest verdict that waits, unless the config has stopped sharing them since.
func (w *worker) publishVerdict(ctx context.Context) error {
	answer, err := w.journal.NextVerdict(ctx, w.account.DID)
	if err != nil {
		return err
	}
	if w.policy.ShareVerdicts {
		err = w.session.Create(ctx, scrobble.Verdicts, answer.AnswerKey(), scrobble.Verdict(answer.Record()))
	}
	if isRejected(err) {
		w.log.Error().Str("answer", answer.ID).Err(err).Msg(w.server + " rejected a verdict")
	} else if err != nil {
		return err
	}
	return w.journal.EndVerdict(ctx, answer)
}

// isRejected reports whether a server has rejected a record, and not its account.
func isRejected(err error) bool {
	return errors.Is(err, pds.ErrRejected) && !errors.Is(err, pds.ErrTakenDown)
}
