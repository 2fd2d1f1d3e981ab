package page

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"github.com/byline-dev/byline/internal/journal"
)

// maxTallies is how many searches' tallies are kept.
const maxTallies = 32

// counts says how many entries a filter selects in the whole history, and how
// many it would with each other value in the place of one of its own.
type counts struct {
	Total    int            `json:"total"`
	Evidence map[string]int `json:"evidence"`
	Claim    map[string]int `json:"claim"`
	Project  map[string]int `json:"project"`
	Branch   map[string]int `json:"branch"`
	Agent    map[string]int `json:"agent"`    // by type
	Operator map[string]int `json:"operator"` // of teammates' agents
}

// tallies keeps the tally of each recent search until the history changes, so that
// a change of evidence, claim, project, branch or type reads none of it.
type tallies struct {
	sync.Mutex
	revision string
	byFilter map[string]journal.Tally
}

func (a api) counts(_ http.Header, req *http.Request) (any, error) {
	ctx := req.Context()
	f, err := a.filterOf(ctx, req.URL.Query())
	if err != nil {
		return nil, err
	}
	a.tallies.Lock()
	defer a.tallies.Unlock()
	wide := journal.Filter{
		Text: f.Text, Session: f.Session, Since: f.Since, Until: f.Until, Team: f.Team,
		Kind: f.Kind, Model: f.Model, Harness: f.Harness, Weakened: f.Weakened,
	}
	tally, err := a.tallies.of(ctx, a.Journal, wide)
	if err == nil && f.Agent != "" && !isTypeOrOperator(tally, f.Agent) {
		wide.Agent, f.Agent = f.Agent, ""
		tally, err = a.tallies.of(ctx, a.Journal, wide)
	}
	if err != nil {
		return nil, err
	}
	return countsOf(tally, f), nil
}

func (t *tallies) of(ctx context.Context, j *journal.Journal, f journal.Filter) (journal.Tally, error) {
	revision, err := j.HistoryRevision(ctx)
	if err != nil {
		return nil, err
	}
	if revision != t.revision || len(t.byFilter) > maxTallies {
		t.revision = revision
		t.byFilter = map[string]journal.Tally{}
	}
	name := fmt.Sprintf("%q %q %q %v %v %v %q %q %q %v", f.Text, f.Session, f.Agent, f.Since, f.Until, f.Team, f.Kind, f.Model, f.Harness, f.Weakened)
	if tally, ok := t.byFilter[name]; ok {
		return tally, nil
	}
	tally, err := j.Tally(ctx, f)
	if err != nil {
		return nil, err
	}
	t.byFilter[name] = tally
	return tally, nil
}

func isTypeOrOperator(tally journal.Tally, name string) bool {
	for group := range tally {
		if group.GoesBy(name) {
			return true
		}
	}
	return false
}

func countsOf(tally journal.Tally, f journal.Filter) counts {
	c := counts{
		Evidence: map[string]int{}, Claim: map[string]int{}, Project: map[string]int{},
		Branch: map[string]int{}, Agent: map[string]int{}, Operator: map[string]int{},
	}
	for g, n := range tally {
		evidence := len(f.Evidence) == 0 || slices.Contains(f.Evidence, g.Evidence)
		claim := len(f.Claims) == 0 || slices.Contains(f.Claims, g.Claim)
		project := f.Project == "" || g.Project == f.Project || g.Label != "" && g.Label == f.Label
		branch := f.Branch == "" || g.Branch == f.Branch
		agent := f.Agent == "" || g.GoesBy(f.Agent)
		if evidence && claim && project && branch && agent {
			c.Total += n
		}
		addIf(claim && project && branch && agent, c.Evidence, string(g.Evidence), n)
		addIf(evidence && project && branch && agent, c.Claim, string(g.Claim), n)
		addIf(evidence && claim && branch && agent, c.Project, g.Project, n)
		addIf(evidence && claim && project && agent, c.Branch, g.Branch, n)
		addIf(evidence && claim && project && branch, c.Agent, g.Type, n)
		addIf(evidence && claim && project && branch && g.Main && g.Type != "main", c.Agent, "main", n)
		addIf(evidence && claim && project && branch, c.Operator, g.Operator, n)
	}
	return c
}

func addIf(selected bool, to map[string]int, value string, n int) {
	if selected && value != "" {
		to[value] += n
	}
}
