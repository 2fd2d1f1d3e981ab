package journal

import (
	"fmt"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// MaxText is the most bytes that a search may have.
const MaxText = 1000

// Filter selects entries or agents. A zero field selects everything.
type Filter struct {
	Kind         Kind
	Status       Status
	Agent        string    // a DID, handle, agent id or agent type, an operator's handle, or "main"
	Session      string    // a session id or its start
	Key          state.Key // one agent, under all its accounts or none
	Branch       string
	Model        string
	Harness      harness.Name
	Weakened     bool          // only the claims that rest on weakened tests
	Evidence     []note.Status // any of these
	Claims       []note.Claim  // any of these
	Project      string
	Since, Until time.Time // Until is not included
	Text         string    // each of its words and quoted phrases must occur, once both are folded
	// After and Through bound the numbers that LastSeq gives; After is not included.
	After, Through int64

	// Team adds teammates' entries and agents. They have no session, branch or
	// path. Label selects those that published it, and with no Project, one's own too.
	Team  bool
	Label string
	// TeamAfter and TeamThrough are After and Through for the numbers that LastTeamSeq gives.
	TeamAfter, TeamThrough int64

	// names are the words of Text that may also be an id or an agent's type.
	names []string
	// labels says, for each term of Text, which titles, tasks and branches have it.
	labels map[string]labelled
}

// agentNames are what an agent, as a, goes by without its account.
const agentNames = `a.agent_id, a.type, iif(a.agent_id = '', 'main', NULL)`

// ofOperator holds for an agent, as a, whose operator has a handle. The order of
// the join keeps any other name from costing a look at every account.
const ofOperator = `a.key IN (SELECT c.agent FROM operators o CROSS JOIN accounts c ON c.operator = o.did WHERE o.handle = ?)`

// agentIDOf returns the agent id that a name stands for. A main agent's is empty.
func agentIDOf(name string) string {
	if name == "main" {
		return ""
	}
	return name
}

// where builds a WHERE clause from constant terms and their arguments.
type where struct {
	terms []string
	args  []any
}

func (w *where) add(term string, args ...any) {
	w.terms = append(w.terms, term)
	w.args = append(w.args, args...)
}

// addAnyOf requires that a column has one of values, unless there are none.
func addAnyOf[T any](w *where, column string, values []T) {
	if len(values) == 0 {
		return
	}
	w.add(column + ` IN (?` + strings.Repeat(`, ?`, len(values)-1) + `)`)
	for _, value := range values {
		w.args = append(w.args, value)
	}
}

func (w *where) sql() string {
	if len(w.terms) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(w.terms, " AND ")
}

// onAgents adds the terms that apply to the agents table, as a.
func (f Filter) onAgents(w *where) {
	if f.Session != "" {
		end := f.Session + "~"
		w.add(`(a.session_id BETWEEN ? AND ? OR a.began_in BETWEEN ? AND ?)`, f.Session, end, f.Session, end)
	}
	if f.Harness != "" {
		w.add(agentHarness+` = ?`, f.Harness)
	}
	if f.Project != "" {
		w.add(`a.project = ?`, f.Project)
	} else if f.Label != "" {
		w.add(`a.key IN (SELECT agent FROM accounts WHERE project = ?)`, f.Label)
	}
}

// clauses returns f as a clause on the table entries, and as one on team_entries.
func (f Filter) clauses() (own, team where, err error) {
	if len(f.Text) > MaxText {
		return own, team, fmt.Errorf("the search has %d bytes: shorten it to %d", len(f.Text), MaxText)
	}
	f.onOwnEntries(&own)
	f.onAnyEntries(&own)
	f.onWords(&own, ownWords)

	if !f.selectsTeam() {
		team.add(`FALSE`)
		return own, team, nil
	}
	f.onTeamEntries(&team)
	f.onAnyEntries(&team)
	f.onWords(&team, teamWords)
	return own, team, nil
}

// onAnyEntries adds the terms for the columns that both tables have.
func (f Filter) onAnyEntries(w *where) {
	addAnyOf(w, `evidence`, f.Evidence)
	addAnyOf(w, `claim != '' AND claim`, f.Claims) // the first term lets SQLite use a partial index
	if f.Kind != "" {
		w.add(`+kind IN (?, 'verdict')`, f.Kind) // a verdict is all that a teammate's agent may have published
	}
	if !f.Since.IsZero() {
		w.add(`created_at >= ?`, f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		w.add(`created_at < ?`, f.Until.UnixMicro())
	}
}

func (f Filter) onOwnEntries(w *where) {
	var agents where
	f.onAgents(&agents)
	if len(agents.terms) > 0 {
		w.add(`agent IN (SELECT key FROM agents a`+agents.sql()+`)`, agents.args...)
	}
	if strings.HasPrefix(f.Agent, "did:") {
		w.add(`agent = (SELECT agent FROM accounts WHERE did = ?) AND +did = ?`, f.Agent, f.Agent)
	} else if f.Agent != "" {
		named := agentsThat(
			`a.agent_id = ?`,
			`a.type = ? COLLATE NOCASE AND +a.type = ?`, // the index of types ignores case
			`a.key IN (SELECT agent FROM accounts WHERE handle = ?)`,
			ofOperator,
		)
		w.add(`agent IN (`+named+`)`, agentIDOf(f.Agent), f.Agent, f.Agent, f.Agent, f.Agent)
	}
	if !f.Key.IsZero() {
		w.add(`agent = ?`, f.Key.String())
	}
	if f.Branch != "" {
		w.add(`branch = ?`, f.Branch)
	}
	if f.Model != "" {
		w.add(`model = ?`, f.Model)
	}
	if f.Weakened {
		w.add(weakenedTests)
	}
	if f.Status == Published {
		w.add(`status = ?`, f.Status)
	} else if f.Status != "" {
		w.add(waiting+`status = ?`, f.Status)
	}
	addSeqRange(w, f.After, f.Through)
}

func (f Filter) onTeamEntries(w *where) {
	var repos where
	f.onTeamRepos(&repos)
	if len(repos.terms) > 0 {
		w.add(`(did, server) IN (SELECT did, server FROM team_repos r`+repos.sql()+`)`, repos.args...)
	}
	addSeqRange(w, f.TeamAfter, f.TeamThrough)
}

// selectsTeam reports whether f can select anything of a teammate's.
func (f Filter) selectsTeam() bool {
	if f.Session != "" || !f.Key.IsZero() || f.Branch != "" {
		return false // these are never published
	}
	if f.Model != "" || f.Harness != "" || f.Weakened {
		return false // these lead from Stats, which counts only one's own
	}
	if f.Status != "" && f.Status != Published {
		return false
	}
	if f.Project != "" && f.Label == "" {
		return false // a teammate's project is known only by its label
	}
	return f.Team
}

// addSeqRange bounds the entries' numbers. Zero is no bound.
func addSeqRange(w *where, after, through int64) {
	if after != 0 {
		w.add(`seq > ?`, after)
	}
	if through != 0 {
		w.add(`+seq <= ?`, through)
	}
}

// agentsThat selects the keys of the agents, as a, that meet any of conditions.
// With OR, SQLite would read every agent.
func agentsThat(conditions ...string) string {
	const selectKeys = `SELECT key FROM agents a WHERE `
	return selectKeys + strings.Join(conditions, ` UNION ALL `+selectKeys)
}
