package journal

import (
	"fmt"
	"strings"
	"time"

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
	// floor is set when Since and Until leave few entries. It is the least of their numbers.
	floor int64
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
	w.terms, w.args = append(w.terms, term), append(w.args, args...)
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
	if end := f.Session + "~"; f.Session != "" {
		w.add(`(a.session_id BETWEEN ? AND ? OR a.began_in BETWEEN ? AND ?)`, f.Session, end, f.Session, end)
	}
	if f.Project != "" {
		w.add(`a.project = ?`, f.Project)
	} else if f.Label != "" {
		w.add(`a.key IN (SELECT agent FROM accounts WHERE project = ?)`, f.Label)
	}
}

// onEntries returns the clause, and a test for what SQL cannot decide, if there is any such thing.
func (f Filter) onEntries() (w where, matches func(text string) bool, err error) {
	var agents where
	if f.onAgents(&agents); len(agents.terms) > 0 {
		w.add(f.byAgent(strings.Join(agents.terms, " AND ")), agents.args...)
	}
	if strings.HasPrefix(f.Agent, "did:") {
		w.add(`agent = (SELECT agent FROM accounts WHERE did = ?) AND +did = ?`, f.Agent, f.Agent)
	} else if f.Agent != "" {
		w.add(f.byAgent(`a.agent_id = ?`, `a.type = ? COLLATE NOCASE AND +a.type = ?`, `a.key IN (SELECT agent FROM accounts WHERE handle = ?)`, ofOperator),
			agentIDOf(f.Agent), f.Agent, f.Agent, f.Agent, f.Agent) // the index of types ignores case
	}
	if !f.Key.IsZero() {
		w.add(`agent = ?`, f.Key.String())
	}
	if f.Branch != "" {
		w.add(`branch = ?`, f.Branch)
	}
	if f.Status == Published {
		w.add(`status = ?`, f.Status)
	} else if f.Status != "" {
		w.add(waiting+`status = ?`, f.Status)
	}
	return f.onWhatWasSaid(w, "words")
}

// onWhatWasSaid finishes a clause with the terms that apply to own entries and
// to teammates' alike. index is the table of their words.
func (f Filter) onWhatWasSaid(w where, index string) (_ where, matches func(text string) bool, err error) {
	if len(f.Text) > MaxText {
		return w, nil, fmt.Errorf("the search has %d bytes: shorten it to %d", len(f.Text), MaxText)
	}
	addAnyOf(&w, `evidence`, f.Evidence)
	addAnyOf(&w, `claim != '' AND claim`, f.Claims) // the first term lets SQLite use a partial index
	if f.Kind != "" {
		w.add(`+kind = ?`, f.Kind)
	}
	if !f.Since.IsZero() {
		w.add(`created_at >= ?`, f.Since.UnixMicro())
	}
	if !f.Until.IsZero() {
		w.add(`created_at < ?`, f.Until.UnixMicro())
	}
	if f.After != 0 {
		w.add(`seq > ?`, f.After)
	}
	if f.Through != 0 {
		w.add(`+seq <= ?`, f.Through)
	}
	matches = f.onWords(&w, index)
	return w, matches, nil
}

// byAgent returns a term that holds for the entries whose agent, as a, meets any of conditions.
func (f Filter) byAgent(conditions ...string) string {
	if f.floor != 0 { // there may be many more such agents than entries to look at
		return `(SELECT ` + strings.Join(conditions, ` OR `) + ` FROM agents a WHERE a.key = entries.agent)`
	}
	return `entries.agent IN (` + agentsThat(conditions) + `)`
}

// agentsThat selects the keys of the agents that meet any of conditions. With OR, SQLite would read every agent.
func agentsThat(conditions []string) string {
	const selectKeys = `SELECT key FROM agents a WHERE `
	return selectKeys + strings.Join(conditions, ` UNION ALL `+selectKeys)
}
