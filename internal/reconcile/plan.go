package reconcile

import (
	"cmp"
	"context"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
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
	step    step
	agent   state.Agent
	policy  config.Server
	chosen  bool            // the config gives the agent this server
	account journal.Account // the one here that is not deleted; or zero
	stray   journal.Account
	told    state.Account // what the state file should say
}

// plans returns a plan for the agent's chosen server, and for each other on
// which it has an account.
func (r *Reconciler) plans(ctx context.Context, cfg *config.Config, a state.Agent) ([]plan, error) {
	if a.Revision == 0 {
		return nil, nil
	}
	accounts, err := r.Journal.Accounts(ctx, a.Key)
	if err != nil {
		return nil, err
	}
	chosen := cfg.ServerFor(a.Origin.Dir, a.Origin.Checkout)
	plans := []plan{r.planChosen(cfg, a, chosen, accounts)}
	for _, c := range accounts {
		if c.Server == chosen.URL || c.Status == journal.Deleted && a.DID(c.Server) != string(c.DID) {
			continue
		}
		p := plan{job: job{a.Key, c.Server}, agent: a, policy: PolicyOf(cfg, c.Policy), told: a.Account}
		if c.Status == journal.Deleted {
			p.told.Gone = true
		} else {
			p.account = c
		}
		f := r.facts(&p)
		// Until the chosen server has denied holding it, it may be the agent's account still.
		f.wantOpen = a.Life.Running() && c.Status == journal.Opened && c.NotOn != chosen.URL
		p.step = next(f)
		plans = append(plans, p)
	}
	return plans, nil
}

func (r *Reconciler) planChosen(cfg *config.Config, a state.Agent, chosen config.Server, accounts []journal.Account) plan {
	p := plan{job: job{a.Key, chosen.URL}, agent: a, policy: chosen, chosen: true, told: a.Account}
	known := a.DID(chosen.URL) == "" // if not, the journal has lost an account, to be adopted again
	for _, c := range accounts {
		mine := string(c.DID) == a.Account.DID
		known = known || mine
		switch {
		case c.Status == journal.Deleted:
			p.told.Gone = p.told.Gone || mine
		case c.Server == chosen.URL:
			p.account, p.policy = c, PolicyOf(cfg, c.Policy)
		case c.DID != "" && c.NotOn != chosen.URL && c.Doing != journal.Deleting:
			quiet := c.Status == journal.Closed && c.Doing == "" && !c.Queued && !a.Life.Running() && !a.Life.NeedsAccount
			if !quiet || !cfg.Has(c.Server) && r.expired(a, c, chosen) {
				p.stray = c
			}
		}
	}
	if c := p.account; c.DID != "" {
		p.told = state.Account{DID: string(c.DID), Server: c.Server, Parent: string(cmp.Or(c.Parent, note.DID(lineage.ParentDID(r.Store, &a, c.Server))))}
	}
	f := r.facts(&p)
	f.stray, f.needed, f.wantOpen = p.stray.ID != 0, a.Life.NeedsAccount || !known, a.Life.Running()
	f.untold = f.untold || p.account.DID != "" && (a.Life.NeedsAccount || string(p.account.Parent) != p.told.Parent)
	p.step = next(f)
	return p
}

func (r *Reconciler) facts(p *plan) facts {
	c := p.account
	return facts{
		status: c.Status, doing: c.Doing, queued: c.Queued, untold: p.told != p.agent.Account,
		undescribed: c.Described != p.description(),
		// One that was kept is first revised, so that a refused deletion leaves it deactivated.
		expired: c.Policy.Teardown != config.Keep && r.expired(p.agent, c, p.policy),
	}
}

// description stands for the content of the self record.
func (p *plan) description() string { return string(p.account.Parent) + " " + p.agent.Type }
