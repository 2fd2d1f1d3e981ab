package journal

import (
	"context"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

// This file answers questions about teammates. Their entries and agents have
// Team set, and no Key: nothing that changes an agent can be given one.

// teamRecency is how long a teammate's agent counts as at work. A server does not say when one has ended.
const teamRecency = 24 * time.Hour

// vouchedBy is the handle of the operator that the repository r names, if that one vouches for r.
const vouchedBy = `coalesce((SELECT iif(o.handle = '', o.did, o.handle) FROM team_vouches v JOIN team_repos o USING (did, server)
	WHERE v.agent = r.did AND v.did = r.operator AND v.server = r.server), '')`

// teamType is the type by which the repository r can be selected. An agent gives its own,
// so one that is an account's handle does not count: it would pass for that operator's.
const teamType = `iif(EXISTS (SELECT 1 FROM team_repos WHERE handle = r.type) OR r.type IN (SELECT handle FROM operators), '', r.type)`

// confirm completes an owner whose OperatorDID is only the one that its agent names.
func (o *Owner) confirm() {
	o.Team = true
	if o.Operator == "" {
		o.Unconfirmed = o.OperatorDID != ""
		o.OperatorDID = ""
	}
}

const selectTeamAgents = `SELECT did, handle, harness, type, started_by, server, project, iif(active, 'open', 'closed'),
	iif(started_at = 0, heard_at, started_at), heard_at, verdicts, operator, ` + vouchedBy + ` FROM team_repos r`

func scanTeamAgent(row sqlite.Row) (a Agent, err error) {
	err = row.Scan(&a.DID, &a.Handle, &a.Harness, &a.Type, &a.Parent, &a.Server, &a.Project, &a.Status,
		instant{&a.StartedAt}, instant{&a.HeardAt}, &a.SharesVerdicts, &a.OperatorDID, &a.Operator)
	a.confirm()
	return a, notFound(err)
}

// onTeamRepos adds the terms that apply to the table team_repos, as r.
func (f Filter) onTeamRepos(w *where) {
	if strings.HasPrefix(f.Agent, "did:") {
		w.add(`r.did = ?`, f.Agent)
	} else if f.Agent != "" {
		w.add(`? IN (r.handle, `+teamType+`, iif(r.started_by = '', 'main', NULL), `+vouchedBy+`)`, f.Agent)
	}
	if f.Label != "" {
		w.add(`r.project = ?`, f.Label)
	}
}

func (j *Journal) teamAgents(ctx context.Context, f Filter, all bool) ([]Agent, error) {
	var w where
	f.onTeamRepos(&w)
	since := f.Since
	if !all {
		since = time.Now().Add(-teamRecency)
		w.add(`active`)
	}
	w.add(`heard_at >= ?`, max(since.UnixMicro(), 1))
	return sqlite.All(ctx, j.db, scanTeamAgent, selectTeamAgents+w.sql()+` ORDER BY 9, did`, w.args...)
}

// TeamAgent returns the teammate's agent that has a DID.
func (j *Journal) TeamAgent(ctx context.Context, did note.DID) (Agent, error) {
	return scanTeamAgent(j.db.QueryRow(ctx, selectTeamAgents+` WHERE did = ? AND heard_at > 0`, did))
}

// TeamAgentsByPrefix returns up to limit teammates' agents whose DID starts with prefix, or whose handle it is.
func (j *Journal) TeamAgentsByPrefix(ctx context.Context, prefix string, limit int) ([]Agent, error) {
	return sqlite.All(ctx, j.db, scanTeamAgent, selectTeamAgents+` WHERE +heard_at > 0
		AND (did BETWEEN ?1 AND ?1 || '~' OR did BETWEEN 'did:plc:' || ?1 AND 'did:plc:' || ?1 || '~' OR handle = ?1) LIMIT ?2`, prefix, limit)
}

// TeamEntriesByPrefix returns up to limit teammates' entries whose id starts with prefix, or whose URI it is.
func (j *Journal) TeamEntriesByPrefix(ctx context.Context, prefix string, limit int) ([]Entry, error) {
	if rest, isURI := strings.CutPrefix(prefix, "at://"); isURI {
		did, path, _ := strings.Cut(rest, "/")
		return sqlite.All(ctx, j.db, scanEntry, selectTeamEntries+` WHERE did = ? AND path = ? LIMIT ?`, did, path, limit)
	}
	return sqlite.All(ctx, j.db, scanEntry, selectTeamEntries+` WHERE id BETWEEN ?1 AND ?1 || '~' LIMIT ?2`, prefix, limit)
}

// TeamClaimsOn returns the latest claim that each teammate's agent made on a tree, oldest first.
func (j *Journal) TeamClaimsOn(ctx context.Context, tree string) ([]Entry, error) {
	return sqlite.All(ctx, j.db, scanEntry, selectTeamEntries+` WHERE seq IN (SELECT seq FROM (
		SELECT seq, max(created_at) FROM team_entries WHERE tree != '' AND tree = ? AND +claim != '' GROUP BY did)) ORDER BY created_at, seq`, tree)
}

// LastTeamClaim returns the latest claim of a teammate's agent, of those that are not unclear.
func (j *Journal) LastTeamClaim(ctx context.Context, did note.DID) (Entry, error) {
	return scanEntry(j.db.QueryRow(ctx, selectTeamEntries+` WHERE did = ? AND +claim NOT IN ('', 'unclear') ORDER BY +created_at DESC, seq DESC LIMIT 1`, did))
}

// LastTeamSeq returns the number of the teammate's entry that was stored last, or zero.
func (j *Journal) LastTeamSeq(ctx context.Context) (int64, error) {
	return sqlite.One[int64](j.db.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM team_entries`))
}
