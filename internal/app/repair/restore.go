package repair

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// repairAccounts brings the journal back in line with the other copies, and records
// what those are owed. A sync then writes them.
func (r *repairer) repairAccounts(ctx context.Context, h *app.Home, accounts []*account) error {
	// An agent's latest account is the last in the journal, so its deleted ones go in first.
	slices.SortStableFunc(accounts, func(a, b *account) int { return rank(a) - rank(b) })
	steps := []func(context.Context, *app.Home, *account) error{r.repairJournal, r.repairVouch, r.repairArchive, r.repairServer}
	for _, a := range accounts {
		for _, step := range steps {
			if err := step(ctx, h, a); err != nil {
				return fmt.Errorf("%s: %w", a.DID, err)
			}
		}
	}
	return nil
}

func rank(a *account) int {
	if a.Status == journal.Deleted {
		return 0
	}
	return 1
}

func (r *repairer) repairJournal(ctx context.Context, h *app.Home, a *account) error {
	if a.notInJournal && !a.wasPruned() {
		if err := restoreAccount(ctx, h, a); err != nil {
			return err
		}
		r.done.accounts++
	}
	for i := range a.lostByJournal {
		a.lostByJournal[i].Agent = a.Agent
	}
	if err := h.Journal.RestoreEntries(ctx, a.lostByJournal); err != nil {
		return err
	}
	r.done.entries += len(a.lostByJournal)
	r.done.retractions += len(a.stillSigned)
	return h.Journal.Withdraw(ctx, a.stillSigned...)
}

func restoreAccount(ctx context.Context, h *app.Home, a *account) error {
	cfg, err := h.Config(ctx)
	if err != nil {
		return err
	}
	if a.Agent.IsZero() {
		if a.agent, err = placeholderAgent(a); err != nil {
			return err
		}
		a.Agent = a.agent.Key
		a.Parent = a.lostByJournal[0].Parent
	}
	if a.Handle == "" && a.Server != unknownServer {
		a.Handle = remoteHandle(ctx, h, a)
	}
	if a.Status != journal.Opened {
		// Its retention starts again, since it may have been pinned.
		a.ClosedAt = time.Now()
	}
	origin := a.agent.Origin
	server, _ := cfg.ServerAt(a.Server, origin.Dir, origin.Checkout)
	a.Policy = journal.Policy{Server: a.Server, Dir: origin.Dir, Checkout: origin.Checkout}.Under(server)
	a.Unvouched = server.Operator != "" // vouching again finds the operator's account, which the journal has lost too

	if err := h.Journal.Remember(ctx, a.agent); err != nil {
		return err
	}
	return h.Journal.RestoreAccount(ctx, a.Account, a.document)
}

// placeholderAgent makes up an agent for the signed notes of one whose state is lost too.
func placeholderAgent(a *account) (state.Agent, error) {
	key, err := state.NewKey("restored-"+strings.TrimPrefix(string(a.DID), "did:plc:"), "")
	first := a.lostByJournal[0]
	return state.Agent{Key: key, Session: key, Type: first.AgentType, Started: first.CreatedAt, Revision: 1}, err
}

// remoteHandle derives the handle again. It is only shown, so a server that
// does not answer leaves it without its domain.
func remoteHandle(ctx context.Context, h *app.Home, a *account) string {
	key, err := home.LoadKey(h.Dir)
	if err != nil {
		return ""
	}
	domain := ""
	if client, err := h.Servers.Client(ctx, a.Server); err == nil {
		domain, _ = client.HandleDomain(ctx)
	}
	return key.Label(a.Agent, a.Server) + domain
}

func (r *repairer) repairArchive(ctx context.Context, h *app.Home, a *account) error {
	if a.badArchive {
		archive := h.Dir.Archive(a.DID)
		if err := os.MkdirAll(r.aside, 0o700); err != nil {
			return err
		}
		if err := os.Rename(archive, filepath.Join(r.aside, filepath.Base(archive))); err != nil {
			return err
		}
	}
	switch {
	case a.notOnServer, a.badArchive && a.Status == journal.Deleted:
		r.done.unsigned = append(r.done.unsigned, a.lostByArchive...)
	case a.Status == journal.Closed && (a.badArchive || a.archiveBehind):
		r.done.archives++
		return h.Journal.CloseAgain(ctx, a.Account)
	}
	return nil
}

func (r *repairer) repairServer(ctx context.Context, h *app.Home, a *account) error {
	if a.notOnServer {
		r.done.withoutKey = append(r.done.withoutKey, a.DID)
		return h.Accounts.GiveUpAccount(ctx, a.Account)
	}
	if !a.badRepository && len(a.lostByServer) == 0 {
		return nil
	}
	account, err := h.Journal.Account(ctx, a.DID)
	if err != nil {
		return err
	}
	if a.badRepository {
		embedded, err := h.Servers.Embedded(ctx)
		if err != nil {
			return err
		}
		if err := embedded.EmptyRepository(ctx, string(a.DID)); err != nil {
			return err
		}
	}
	r.done.republished += len(a.lostByServer)
	return h.Journal.PublishAgain(ctx, account, a.lostByServer)
}

// fetchOpenAccounts restores the notes of accounts that are open on another
// server, of which the home has no current copy.
func (r *repairer) fetchOpenAccounts(ctx context.Context, h *app.Home) error {
	accounts, err := h.Journal.AllAccounts(ctx)
	if err != nil {
		return err
	}
	prunedBefore, err := h.Journal.PrunedBefore(ctx)
	if err != nil {
		return err
	}
	for _, listed := range accounts {
		if listed.Server == config.Embedded || listed.Status != journal.Opened {
			continue
		}
		signed, err := fetch(ctx, h, listed)
		if err != nil {
			return fmt.Errorf("cannot read %s from %s: %w", listed.DID, listed.Server, err)
		}
		recorded, err := h.Journal.RecordedEntries(ctx, listed.DID)
		if err != nil {
			return err
		}
		a := &account{Account: listed}
		a.lostByJournal = lostByJournal(a, signed, recorded, prunedBefore)
		a.stillSigned = stillSigned(signed, recorded)
		if err := r.repairJournal(ctx, h, a); err != nil {
			return err
		}
	}
	return nil
}

func fetch(ctx context.Context, h *app.Home, listed journal.Account) ([]bundle.Statement, error) {
	session, err := h.Servers.Session(ctx, listed)
	if err != nil {
		return nil, err
	}
	var car bytes.Buffer
	if err := session.Export(ctx, &car); err != nil {
		return nil, err
	}
	return bundle.ReadWhole(car.Bytes(), string(listed.DID))
}
