package journal

import (
	"context"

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
	return name == g.Type || name == g.Operator || name == "main" && g.Main
}

// Tally counts the entries that one Filter selects. Its zero value has counted none.
type Tally struct {
	Groups map[Group]int
	upTo   progress
}

// progress is how far the journal has come: its count of changes, and its last entries' numbers.
type progress struct{ changes, own, team int64 }

// UpdateTally brings a tally of f up to date, searching as Newest does. While
// entries are only added, it reads only the new ones.
func (j *Journal) UpdateTally(ctx context.Context, f Filter, t *Tally) error {
	var now progress
	err := j.db.QueryRow(ctx, `SELECT n, (SELECT coalesce(max(seq), 0) FROM entries), (SELECT coalesce(max(seq), 0) FROM team_entries) FROM changes`).
		Scan(&now.changes, &now.own, &now.team)
	if err != nil || t.Groups != nil && now == t.upTo {
		return err
	}
	if t.Groups == nil || now.changes != t.upTo.changes {
		*t = Tally{Groups: map[Group]int{}}
	}
	if f, err = j.withNames(ctx, f); err != nil {
		return err
	}
	f.After, f.Through, f.TeamAfter, f.TeamThrough = t.upTo.own, now.own, t.upTo.team, now.team
	if now.own > t.upTo.own {
		err = j.addGroups(ctx, t, ownGroups, f.onEntries)
	}
	if err == nil && now.team > t.upTo.team && f.selectsTeam() {
		err = j.addGroups(ctx, t, teamGroups, f.onTeamEntries)
	}
	t.upTo = now
	if err != nil {
		*t = Tally{}
	}
	return err
}

// groupQuery has a Group's fields, and the tables that they come from.
type groupQuery struct{ columns, from string }

var (
	ownGroups = groupQuery{
		`evidence, claim, g.project, branch, g.type, g.agent_id = '', '', ''`,
		`entries CROSS JOIN agents g ON g.key = entries.agent`,
	}
	teamGroups = groupQuery{
		`evidence, claim, '', '', ` + teamType + `, r.started_by = '', r.project, ` + vouchedBy,
		`team_entries CROSS JOIN team_repos r USING (did, server)`,
	}
)

func (j *Journal) addGroups(ctx context.Context, t *Tally, q groupQuery, clause func() (where, func(text string) bool, error)) error {
	w, matches, err := clause()
	if err != nil {
		return err
	}
	query := `SELECT ` + q.columns + `, '', count(*) FROM ` + q.from + w.sql() + ` GROUP BY 1, 2, 3, 4, 5, 6, 7, 8`
	if matches != nil {
		query = `SELECT ` + q.columns + `, text, 1 FROM ` + q.from + w.sql()
	}
	type counted struct {
		Group
		text string
		n    int
	}
	scan := func(row sqlite.Row) (c counted, err error) {
		err = row.Scan(&c.Evidence, &c.Claim, &c.Project, &c.Branch, &c.Type, &c.Main, &c.Label, &c.Operator, &c.text, &c.n)
		return c, err
	}
	for c, err := range sqlite.Each(ctx, j.db, scan, query, w.args...) {
		if err != nil {
			return err
		}
		if matches == nil || matches(c.text) {
			t.Groups[c.Group] += c.n
		}
	}
	return nil
}
