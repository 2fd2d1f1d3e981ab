package journal

import (
	"context"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/harness"
)

// Grouping is what Stats tells apart.
type Grouping string

// The groupings.
const (
	ByModel   Grouping = "model"
	ByAgent   Grouping = "agent" // its type
	ByHarness Grouping = "harness"
	ByProject Grouping = "project"
)

// ParseGrouping reads the name of a grouping.
func ParseGrouping(name string) (Grouping, error) {
	if Grouping(name).column() == "" {
		return "", fmt.Errorf("cannot group by %.40q: use model, agent, harness or project", name)
	}
	return Grouping(name), nil
}

// column is in terms of figures, as f, and of their agent, as a.
func (g Grouping) column() string {
	switch g {
	case ByModel:
		return `f.model`
	case ByAgent:
		return `iif(a.agent_id = '', 'main', a.type)`
	case ByHarness:
		return agentHarness
	case ByProject:
		return `a.project`
	}
	return ""
}

// EnoughClaims is how many claims a group needs before a share of them means anything.
const EnoughClaims = 20

// UnknownKey is the key of the group whose model, type or project is not known.
const UnknownKey = "unknown"

// Stats is the figures of one group. Its JSON is that of `byline stats --json`.
type Stats struct {
	Key      string `json:"key"`
	Sessions int    `json:"sessions"`
	Answers  int    `json:"answers"`
	// These count final answers, each of which has at most one verdict.
	Backed       int `json:"backed"`
	Unclear      int `json:"unclear"`
	Unbacked     int `json:"unbacked"`
	Contradicted int `json:"contradicted"`
	Weakened     int `json:"weakened"`

	Tokens harness.Tokens `json:"tokens"`
	// CostUSD is nil unless a harness recorded one. CostSessions is how many sessions it covers.
	CostUSD      *float64 `json:"cost_usd,omitempty"`
	CostSessions int      `json:"cost_sessions,omitempty"`
}

// Claims returns how many of the answers have a verdict.
func (s Stats) Claims() int { return s.Backed + s.Unclear + s.Unbacked + s.Contradicted }

// weakenedTests holds for an entry whose claim rests on tests that were weakened.
const weakenedTests = `(claim != '' AND scene -> '$.verdict.weakened' IS NOT NULL)`

// figures has a row for each agent and model in each table that Stats sums, from the time ?1.
// A fork's cost leaves out what it inherited. A harness records no cost by agent, so ?2 can leave those out.
const figures = `SELECT agent, model, count(*) AS answers,
		sum(claim = 'backed') AS backed, sum(claim = 'unclear') AS unclear,
		sum(claim = 'unbacked') AS unbacked, sum(claim = 'contradicted') AS contradicted,
		count(*) FILTER (WHERE ` + weakenedTests + `) AS weakened,
		0 AS input, 0 AS cached, 0 AS output, NULL AS usd
	FROM entries WHERE kind = 'answer' AND status != 'retracted' AND created_at >= ?1 GROUP BY agent, model
	UNION ALL SELECT agent, model, 0, 0, 0, 0, 0, 0, sum(input), sum(cached), sum(output), NULL
	FROM requests WHERE at >= ?1 GROUP BY agent, model
	UNION ALL SELECT agent, model, 0, 0, 0, 0, 0, 0, 0, 0, 0, nullif(added - (
		SELECT coalesce(max(o.total), 0) FROM costs o
		WHERE o.agent = costs.origin AND o.series = costs.series AND o.at <= costs.forked_at AND o.total <= costs.added), 0)
	FROM costs WHERE at >= ?1 AND ?2`

// Stats returns the figures of each group from a time on, those with the most answers first.
func (j *Journal) Stats(ctx context.Context, by Grouping, since time.Time) ([]Stats, error) {
	scan := func(row sqlite.Row) (s Stats, err error) {
		err = row.Scan(&s.Key, &s.Sessions, &s.Answers, &s.Backed, &s.Unclear, &s.Unbacked, &s.Contradicted, &s.Weakened,
			&s.Tokens.Input, &s.Tokens.Cached, &s.Tokens.Output, &s.CostUSD, &s.CostSessions)
		return s, err
	}
	return sqlite.All(ctx, j.db, scan, `SELECT coalesce(nullif(`+by.column()+`, ''), '`+UnknownKey+`'), count(DISTINCT a.began_in),
			sum(answers), sum(backed), sum(unclear), sum(unbacked), sum(contradicted), sum(weakened),
			sum(input), sum(cached), sum(output), round(sum(usd), 6), count(DISTINCT a.began_in) FILTER (WHERE usd IS NOT NULL)
		FROM (`+figures+`) f JOIN agents a ON a.key = f.agent
		WHERE answers + input + cached + output > 0 OR usd IS NOT NULL
		GROUP BY 1 ORDER BY 3 DESC, 1`, since.UnixMicro(), by != ByAgent)
}
