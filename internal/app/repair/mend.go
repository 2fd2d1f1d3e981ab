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

// mendAccounts brings the journal back in line with the other copies, and records
// what those are owed. A sync then writes them.
func (m *mender) mendAccounts(ctx context.Context, h *app.Home, accounts []*account) error {
	// An agent's latest account is the last in the journal, so its deleted ones go in first.
	slices.SortStableFunc(accounts, func(a, b *account) int { return rank(a) - rank(b) })
	for _, a := range accounts {
		if err := m.mendJournal(ctx, h, a); err != nil {
			return fmt.Errorf("%s: %w", a.DID, err)
		}
		if err := m.mendVouch(ctx, h, a); err != nil {
			return fmt.Errorf("%s: %w", a.DID, err)
		}
		if err := m.mendArchive(ctx, h, a); err != nil {
			return fmt.Errorf("%s: %w", a.DID, err)
		}
		if err := m.mendServer(ctx, h, a); err != nil {
			return fmt.Errorf("%s: %w", a.DID, err)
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

func (m *mender) mendJournal(ctx context.Context, h *app.Home, a *account) error {
	if a.unlisted && (!a.Agent.IsZero() || len(a.unrecorded) > 0) {
		if err := restoreAccount(ctx, h, a); err != nil {
			return err
		}
		m.tally.accounts++
	}
	for i := range a.unrecorded {
		a.unrecorded[i].Agent = a.Agent
	}
	if err := h.Journal.RestoreEntries(ctx, a.unrecorded); err != nil {
		return err
	}
	m.tally.entries += len(a.unrecorded)
	m.tally.retractions += len(a.unwithdrawn)
	return h.Journal.Withdraw(ctx, a.unwithdrawn...)
}

func restoreAccount(ctx context.Context, h *app.Home, a *account) error {
	cfg, err := h.Config(ctx)
	if err != nil {
		return err
	}
	if a.Agent.IsZero() {
		if a.agent, err = standInFor(a); err != nil {
			return err
		}
		a.Agent, a.Parent = a.agent.Key, a.unrecorded[0].Parent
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

// standInFor makes up an agent for the signed notes of one whose state is lost too.
func standInFor(a *account) (state.Agent, error) {
	key, err := state.NewKey("restored-"+strings.TrimPrefix(string(a.DID), "did:plc:"), "")
	first := a.unrecorded[0]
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

func (m *mender) mendArchive(ctx context.Context, h *app.Home, a *account) error {
	if a.badArchive {
		archive := h.Dir.Archive(a.DID)
		if err := os.MkdirAll(m.aside, 0o700); err != nil {
			return err
		}
		if err := os.Rename(archive, filepath.Join(m.aside, filepath.Base(archive))); err != nil {
			return err
		}
	}
	switch {
	case a.unhosted, a.badArchive && a.Status == journal.Deleted:
		m.tally.unsigned = append(m.tally.unsigned, a.unarchived...)
	case a.Status == journal.Closed && (a.badArchive || a.archiveBehind):
		m.tally.archives++
		return h.Journal.CloseAgain(ctx, a.Account)
	}
	return nil
}

func (m *mender) mendServer(ctx context.Context, h *app.Home, a *account) error {
	if a.unhosted {
		m.tally.keyless = append(m.tally.keyless, a.DID)
		return h.Accounts.GiveUpAccount(ctx, a.Account)
	}
	if !a.badRepository && len(a.unserved) == 0 {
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
	m.tally.republished += len(a.unserved)
	return h.Journal.PublishAgain(ctx, account, a.unserved)
}

// fetchOpenAccounts restores the notes of accounts that are open on another
// server, of which the home has no current copy.
func (m *mender) fetchOpenAccounts(ctx context.Context, h *app.Home) error {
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
		a.unrecorded = unrecorded(a, signed, recorded, prunedBefore)
		a.unwithdrawn = unwithdrawn(signed, recorded)
		if err := m.mendJournal(ctx, h, a); err != nil {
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
