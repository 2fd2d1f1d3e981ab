package accounts

import (
	"cmp"
	"context"
	"strings"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

// job is the work for one agent on one server. Each has a lock of its own, so
// an agent that has left a dead server is not held up by it.
type job struct {
	key    state.Key
	server string
}

// plan is a job's next step, and what that step needs.
type plan struct {
	job
	step      step
	instead   step // the step to take if vouching has failed, which must hold up nothing else
	agent     state.Agent
	policy    config.Server
	chosen    bool            // the config gives the agent this server
	wanted    bool            // something waits for the agent to have an account here
	account   journal.Account // the one here that is not deleted, or zero
	elsewhere journal.Account // one on file under another URL that may be on this server
	wantState state.Account   // what the state file should say
}

// unassignedNotes says whether an agent has notes from before it had a DID, and whether one is queued.
type unassignedNotes struct{ some, queued bool }

// plans returns a plan for the agent's chosen server, and for each other on
// which it has an account.
func (w *Work) plans(ctx context.Context, cfg *config.Config, agent state.Agent) ([]plan, error) {
	if agent.Revision == 0 {
		return nil, nil
	}
	accounts, err := w.journal.Accounts(ctx, agent.Key)
	if err != nil {
		return nil, err
	}
	var notes unassignedNotes
	if notes.some, notes.queued, err = w.journal.Unassigned(ctx, agent.Key); err != nil {
		return nil, err
	}
	chosen := chosenServer(cfg, agent)
	plans := []plan{w.planChosen(cfg, agent, chosen, accounts, notes)}
	for _, account := range accounts {
		forgotten := account.Status == journal.Deleted && agent.DID(account.Server) != string(account.DID)
		if account.Server != chosen.URL && !forgotten {
			plans = append(plans, w.planFormer(cfg, agent, chosen, account))
		}
	}
	return plans, nil
}

// planChosen plans for the server that the config gives an agent.
func (w *Work) planChosen(cfg *config.Config, agent state.Agent, chosen config.Server, accounts []journal.Account, notes unassignedNotes) plan {
	p := plan{job: job{agent.Key, chosen.URL}, agent: agent, policy: chosen, chosen: true, wantState: agent.Account}
	// A DID that only the state file has was lost by the journal, and is found again by creating it.
	lostByJournal := agent.DID(chosen.URL) != ""
	p.wanted = agent.Life.NeedsAccount || notes.queued
	for _, account := range accounts {
		inState := string(account.DID) == agent.Account.DID
		lostByJournal = lostByJournal && !inState
		switch {
		case account.Status == journal.Deleted:
			p.wantState.Gone = p.wantState.Gone || inState
		case account.Server == chosen.URL:
			p.account = account
			p.policy = account.Policy.InForce(cfg)
		case w.worthLocating(cfg, &p, account):
			p.elsewhere = account
		}
	}
	hasDID := p.account.DID != ""
	if hasDID {
		parent := cmp.Or(string(p.account.Parent), lineage.ParentDID(w.store, &agent, chosen.URL))
		p.wantState = state.Account{DID: string(p.account.DID), Server: chosen.URL, Parent: parent}
	}
	f := w.facts(&p)
	f.mayHaveMoved = p.elsewhere.ID != 0
	f.needed = p.wanted || lostByJournal
	f.unassigned = notes.some
	f.wantOpen = agent.Life.Running()
	if hasDID && (agent.Life.NeedsAccount || string(p.account.Parent) != p.wantState.Parent) {
		f.stateBehind = true
	}
	p.instead = next(f)
	operatorChanged := p.account.Status == journal.Opened && p.account.OperatorName != p.policy.Operator
	f.unvouched = hasDID && (p.account.Unvouched || operatorChanged)
	p.step = next(f)
	return p
}

// worthLocating reports whether to ask the chosen server if it holds an account
// that is on file under another URL, which may be an old name of the same server.
func (w *Work) worthLocating(cfg *config.Config, p *plan, account journal.Account) bool {
	agent := p.agent
	chosen := chosenServer(cfg, agent)
	if account.DID == "" || account.NotOn == chosen.URL || account.Doing == journal.Deleting {
		return false
	}
	if account.Status != journal.Closed || account.Doing != "" {
		return true
	}
	if account.Queued || account.Withdrawing {
		return true
	}
	if agent.Life.Running() || p.wanted {
		return true
	}
	// Nothing is left to do to it, unless it is due for deletion.
	return !cfg.Has(account.Server) && w.expired(agent, account, chosen)
}

// planFormer plans for an account on a server that the agent has left.
func (w *Work) planFormer(cfg *config.Config, agent state.Agent, chosen config.Server, account journal.Account) plan {
	p := plan{job: job{agent.Key, account.Server}, agent: agent, policy: account.Policy.InForce(cfg), wantState: agent.Account}
	if account.Status == journal.Deleted {
		p.wantState.Gone = true
	} else {
		p.account = account
	}
	f := w.facts(&p)
	// Until the chosen server has denied holding it, it may be the agent's account still.
	f.wantOpen = agent.Life.Running() && account.Status == journal.Opened && account.NotOn != chosen.URL
	p.step = next(f)
	return p
}

// facts returns those facts that mean the same on any server.
func (w *Work) facts(p *plan) facts {
	return facts{
		status:         p.account.Status,
		doing:          p.account.Doing,
		queued:         p.account.Queued,
		withdrawing:    p.account.Withdrawing,
		operatorBehind: !strings.Contains(p.account.Described, string(p.account.Operator)),
		takenDown:      p.account.Takedown != "",
		stateBehind:    p.wantState != p.agent.Account,
		profileBehind:  p.account.Described != p.description(),
		// One that was kept is first put under the new policy, so that a refused deletion leaves it deactivated.
		expired: p.account.Policy.Teardown != config.Keep && w.expired(p.agent, p.account, p.policy),
	}
}

// description stands for the content of the agent's self record.
func (p *plan) description() string {
	described := string(p.account.Parent) + " " + p.agent.Type
	if owner := string(p.account.Operator) + " " + p.project(); owner != " " {
		described += " " + owner
	}
	if p.policy.ShareVerdicts {
		described += " verdicts"
	}
	return described
}

// project returns the label for the agent's self record.
func (p *plan) project() string {
	if p.chosen {
		return p.policy.Project
	}
	return p.account.Project
}
