package journal

import (
	"context"
	"slices"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// Group is what the entries that a Tally counts together have in common.
type Group struct {
	Evidence        note.Status
	Claim           note.Claim
	Project, Branch string
	Type            string // of their agents
	Main            bool   // their agents are main agents
	Label, Operator string // only for teammates' entries
}

// GoesBy reports whether a Filter whose Agent is name selects the whole group.
func (g Group) GoesBy(name string) bool {
	if name == "main" && g.Main {
		return true
	}
	return name == g.Type || name == g.Operator
}

// Tally is how many entries each group has.
type Tally map[Group]int

// Tally counts the entries that f selects, searching as Newest does. It reads all
// of them, so keep the result for as long as HistoryRevision stays the same.
func (j *Journal) Tally(ctx context.Context, f Filter) (Tally, error) {
	f, err := j.withNames(ctx, f)
	if err != nil {
		return nil, err
	}
	if f, err = j.withLabels(ctx, f); err != nil {
		return nil, err
	}
	own, team, err := f.clauses()
	if err != nil {
		return nil, err
	}
	// Entries are first counted by agent, so that each agent is looked up once.
	query := `SELECT evidence, claim, a.project, branch, a.type, a.agent_id = '', '', '', n
		FROM (SELECT agent, evidence, claim, branch, count(*) AS n FROM entries` + own.sql() + ` GROUP BY +agent, 2, 3, 4)
		CROSS JOIN agents a ON a.key = agent
		UNION ALL
		SELECT evidence, claim, '', '', ` + teamType + `, r.started_by = '', r.project, ` + vouchedBy + `, n
		FROM (SELECT did, server, evidence, claim, count(*) AS n FROM team_entries` + team.sql() + ` GROUP BY +did, 2, 3, 4)
		CROSS JOIN team_repos r USING (did, server)`
	type counted struct {
		group   Group
		entries int
	}
	scan := func(row sqlite.Row) (c counted, err error) {
		g := &c.group
		err = row.Scan(&g.Evidence, &g.Claim, &g.Project, &g.Branch, &g.Type, &g.Main, &g.Label, &g.Operator, &c.entries)
		return c, err
	}
	tally := Tally{}
	for c, err := range sqlite.Each(ctx, j.db, scan, query, slices.Concat(own.args, team.args)...) {
		if err != nil {
			return nil, err
		}
		tally[c.group] += c.entries
	}
	return tally, nil
}

// HistoryRevision returns a text that changes when an entry is added, changed or removed.
func (j *Journal) HistoryRevision(ctx context.Context) (string, error) {
	return sqlite.One[string](j.db.QueryRow(ctx, `SELECT json_array(
		(SELECT max(seq) FROM entries), (SELECT max(seq) FROM team_entries), (SELECT n FROM changes))`))
}
