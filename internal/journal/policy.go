package journal

import (
	"context"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/state"
)

// Policy is what decides when an account is deleted.
type Policy struct {
	Server, Dir, Checkout string
	Root                  string // the entry in dirs that chose its table
	Teardown              config.Teardown
	Retention             time.Duration
}

// Under returns p with the terms of a server's table.
func (p Policy) Under(s config.Server) Policy {
	p.Root = s.Root
	p.Teardown = s.Teardown
	p.Retention = s.Retention
	return p
}

// InForce returns the table that governs an account whose last policy was p.
//
// Deleting cannot be undone. So an account that merely falls to a broader table,
// as when the config or a link in dirs goes missing, is deleted no sooner for that.
func (p Policy) InForce(cfg *config.Config) config.Server {
	server, covered := cfg.ServerAt(p.Server, p.Dir, p.Checkout)
	if covered && server.Overrules(p.Root) {
		return server
	}
	before := server
	before.Root = p.Root
	before.Teardown = p.Teardown
	before.Retention = p.Retention
	if !covered || before.Lifetime() > server.Lifetime() {
		return before
	}
	return server
}

// closedUnder selects the closed accounts under the policy whose args are ?1 to ?6.
const closedUnder = `status = 'closed' AND server = ?1 AND dir = ?2 AND checkout = ?3 AND root = ?4 AND teardown = ?5 AND retention = ?6`

func (p Policy) args(more ...any) []any {
	return append([]any{p.Server, p.Dir, p.Checkout, p.Root, p.Teardown, p.Retention}, more...)
}

// ClosedPolicies returns the policies that closed accounts are under, each with
// the earliest time of closing of those that are not pinned, or zero.
func (j *Journal) ClosedPolicies(ctx context.Context) (map[Policy]time.Time, error) {
	scan := func(row sqlite.Row) (p Policy, oldest time.Time, err error) {
		err = row.Scan(&p.Server, &p.Dir, &p.Checkout, &p.Root, &p.Teardown, &p.Retention, instant{&oldest})
		return p, oldest, err
	}
	return sqlite.Map(ctx, j.db, scan, `SELECT server, dir, checkout, root, teardown, retention, min(closed_at) FILTER (WHERE NOT pinned)
		FROM accounts WHERE status = 'closed' GROUP BY 1, 2, 3, 4, 5, 6`)
}

// ClosedBefore lists the agents with an unpinned account under p that closed
// before t, less those that unless is known not to hold.
func (j *Journal) ClosedBefore(ctx context.Context, p Policy, t time.Time, unless string) ([]state.Key, error) {
	return sqlite.All(ctx, j.db, scanKey, `SELECT agent FROM accounts WHERE `+closedUnder+` AND pinned = 0 AND closed_at <= ?7 AND not_on != ?8`,
		p.args(t.UnixMicro(), unless)...)
}

// Revise puts the closed accounts under one policy under another. Those that
// "keep" had left readable are then owed their closing again.
func (j *Journal) Revise(ctx context.Context, was, now Policy) error {
	_, err := j.db.Exec(ctx, `UPDATE accounts SET root = ?7, teardown = ?8, retention = ?9, doing = iif(teardown = 'keep' AND ?8 != 'keep', 'close', '')
		WHERE `+closedUnder+` AND doing = ''`, was.args(now.Root, now.Teardown, now.Retention)...)
	return err
}
