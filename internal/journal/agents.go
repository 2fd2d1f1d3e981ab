package journal

import (
	"context"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// Agent is an agent with one of its accounts, or with none if it never had one.
// Its JSON is that of `byline agents --json`.
type Agent struct {
	DID       note.DID      `json:"did,omitempty"`
	Handle    string        `json:"handle,omitempty"`
	SessionID string        `json:"session_id"`
	Harness   harness.Name  `json:"harness"`
	AgentID   string        `json:"agent_id,omitempty"`
	Type      string        `json:"agent_type,omitempty"`
	Parent    note.DID      `json:"parent,omitempty"`
	Server    string        `json:"server,omitempty"`
	Project   string        `json:"project,omitempty"` // a path or, for a teammate's, a label
	Branch    string        `json:"branch,omitempty"`  // of its latest entry, or else of its session
	Status    AccountStatus `json:"status"`
	Pinned    bool          `json:"pinned,omitempty"`
	Task      string        `json:"task,omitempty"`
	StartedAt time.Time     `json:"started_at"`
	Owner
	HeardAt time.Time `json:"heard_at,omitzero"` // of a teammate's: its start or latest entry

	Key            state.Key `json:"-"`
	ParentKey      state.Key `json:"-"`
	Label          string    `json:"-"` // of its project, as published
	SharesVerdicts bool      `json:"-"` // known only of a teammate's
	Running        bool      `json:"-"`
	Dir            string    `json:"-"`
	Transcript     string    `json:"-"`
}

// IsSubagent reports whether another agent started it.
func (a *Agent) IsSubagent() bool {
	if a.Team {
		return a.Parent != "" // an agent id is never published
	}
	return a.AgentID != ""
}

const selectAgents = `SELECT coalesce(c.did, ''), coalesce(c.handle, ''), a.session_id, a.agent_id, a.type,
	coalesce(nullif(c.parent, ''), (SELECT did FROM accounts p WHERE p.agent = a.parent AND p.server = coalesce(c.server, p.server) ORDER BY p.id DESC LIMIT 1), ''),
	coalesce(c.server, ''), a.project, coalesce(c.status, iif(a.imported, 'imported', 'pending')), coalesce(c.pinned, 0), a.task, a.started_at,
	a.key, a.parent, a.running, a.dir, a.transcript, a.harness,
	coalesce(c.project, ''), coalesce(c.operator, ''), coalesce((SELECT handle FROM operators WHERE did = c.operator), ''),
	coalesce((SELECT branch FROM entries WHERE agent = a.key ORDER BY created_at DESC LIMIT 1), (SELECT branch FROM sessions WHERE id = a.session_id), '')
	FROM agents a LEFT JOIN accounts c ON c.agent = a.key`

// withLatestAccount follows selectAgents, and leaves one row for each agent.
const withLatestAccount = ` AND c.id = (SELECT max(id) FROM accounts WHERE agent = a.key)`

func scanAgent(row sqlite.Row) (a Agent, err error) {
	err = row.Scan(&a.DID, &a.Handle, &a.SessionID, &a.AgentID, &a.Type, &a.Parent,
		&a.Server, &a.Project, &a.Status, &a.Pinned, &a.Task, instant{&a.StartedAt},
		key{&a.Key}, key{&a.ParentKey}, &a.Running, &a.Dir, &a.Transcript, &a.Harness, &a.Label, &a.OperatorDID, &a.Operator, &a.Branch)
	a.Harness = ownHarness(a.Harness)
	return a, notFound(err)
}

// Agents lists the agents that f's Agent, Session, Project and Since select, oldest
// first. Since selects those that began or spoke from then on. Without all, it
// lists those that are open or waiting to be. With f.Team, teammates' follow.
func (j *Journal) Agents(ctx context.Context, f Filter, all bool) ([]Agent, error) {
	var w where
	f.onAgents(&w)
	if f.Agent != "" {
		w.add(`(? IN (c.did, c.handle, (SELECT handle FROM operators WHERE did = c.operator), `+agentNames+`))`, f.Agent)
	}
	if !f.Since.IsZero() {
		since := f.Since.UnixMicro()
		w.add(`(a.started_at >= ? OR EXISTS (SELECT 1 FROM entries WHERE agent = a.key AND created_at >= ?))`, since, since)
	}
	if !all {
		w.add(`a.key IN (SELECT key FROM agents WHERE running UNION SELECT agent FROM accounts WHERE ` + unsettled + `)`)
		w.add(`(c.id IS NULL OR c.status IN ('pending', 'open'))`)
	}
	own, err := sqlite.All(ctx, j.db, scanAgent, selectAgents+w.sql()+` ORDER BY a.started_at, a.key, c.id`, w.args...)
	if err != nil || !f.selectsTeam() {
		return own, err
	}
	others, err := j.teamAgents(ctx, f, all)
	return append(own, others...), err
}

// Agent returns an agent with the account that has did, or else its latest.
func (j *Journal) Agent(ctx context.Context, k state.Key, did note.DID) (Agent, error) {
	return agent(ctx, j.db, k, did)
}

func agent(ctx context.Context, q sqlite.Querier, k state.Key, did note.DID) (Agent, error) {
	return scanAgent(q.QueryRow(ctx, selectAgents+` WHERE a.key = ? ORDER BY c.did IS ? DESC, c.id DESC LIMIT 1`, k.String(), did))
}

// AgentIn returns the agent that a session knew by an id, which is empty for
// its main agent, with the account that it had at a time.
func (j *Journal) AgentIn(ctx context.Context, session, agentID string, at time.Time) (Agent, error) {
	return scanAgent(j.db.QueryRow(ctx, selectAgents+` WHERE (a.began_in = ?1 OR a.session_id = ?1) AND +a.agent_id = ?2
		ORDER BY iif(c.status IN ('closed', 'deleted') AND c.closed_at < ?3, NULL, c.id) NULLS LAST, c.id DESC LIMIT 1`, session, agentID, at.UnixMicro()))
}

// AgentsByPrefix returns up to limit accounts whose DID or handle starts with
// prefix. An agent's new account has its deleted one's handle, which means the new.
func (j *Journal) AgentsByPrefix(ctx context.Context, prefix string, limit int) ([]Agent, error) {
	return sqlite.All(ctx, j.db, scanAgent, selectAgents+` WHERE c.id IN (
		SELECT id FROM accounts WHERE did BETWEEN ?1 AND ?1 || '~' UNION ALL
		SELECT id FROM accounts WHERE did BETWEEN 'did:plc:' || ?1 AND 'did:plc:' || ?1 || '~' UNION ALL
		SELECT max(id) FROM accounts WHERE handle BETWEEN ?1 AND ?1 || '~' AND did IS NOT NULL GROUP BY handle LIMIT ?2)`, prefix, limit)
}

// AgentsByHarnessID returns up to limit agents whose id in their harness starts
// with prefix, each with its latest account. A main agent's id is its session's.
func (j *Journal) AgentsByHarnessID(ctx context.Context, prefix string, limit int) ([]Agent, error) {
	return sqlite.All(ctx, j.db, scanAgent, selectAgents+withLatestAccount+` WHERE a.key IN (
		SELECT key FROM agents WHERE agent_id BETWEEN ?1 AND ?1 || '~' UNION ALL
		SELECT key FROM agents WHERE key = ?1 AND agent_id != '' UNION ALL
		SELECT id FROM sessions WHERE id BETWEEN ?1 AND ?1 || '~' LIMIT ?2)`, prefix, limit)
}

// Remembered returns the journal's copy of an agent's state, without its Life
// or Account, and whether it was running.
func (j *Journal) Remembered(ctx context.Context, k state.Key) (a state.Agent, running bool, err error) {
	a.Key = k
	err = j.db.QueryRow(ctx, `SELECT revision, session_id, type, parent, task, transcript, dir, checkout, project, started_at, harness, running FROM agents WHERE key = ?`, k.String()).
		Scan(&a.Revision, key{&a.Session}, &a.Type, key{&a.Parent}, &a.Task, &a.Transcript,
			&a.Origin.Dir, &a.Origin.Checkout, &a.Origin.Project, instant{&a.Started}, &a.Harness, &running)
	if errors.Is(notFound(err), ErrNotFound) {
		return a, false, nil
	}
	return a, running, err
}

// Remember copies agents' state, unless the journal has a later revision.
func (j *Journal) Remember(ctx context.Context, agents ...state.Agent) error {
	if len(agents) == 0 {
		return nil
	}
	tasks := make([]string, len(agents))
	for i, a := range agents {
		tasks[i] = j.mask(a.Task)
	}
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		for i, a := range agents {
			if _, err := tx.Exec(ctx, `INSERT INTO agents (key, revision, began_in, session_id, agent_id, type, parent, task, transcript, dir, checkout, project, running, started_at, harness)
				VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
				ON CONFLICT DO UPDATE SET revision = excluded.revision, session_id = excluded.session_id, type = excluded.type,
					parent = excluded.parent, task = excluded.task, transcript = excluded.transcript, running = excluded.running,
					dir = excluded.dir, checkout = excluded.checkout, project = excluded.project, imported = FALSE, harness = coalesce(nullif(excluded.harness, ''), harness)
				WHERE excluded.revision > revision`,
				a.Key.String(), a.Revision, a.Key.Session(), a.Session.Session(), a.Key.Agent(), a.Type, a.Parent.String(), tasks[i], a.Transcript,
				a.Origin.Dir, a.Origin.Checkout, a.Origin.Project, a.Life.Running(), a.Started.UnixMicro(), a.Harness); err != nil {
				return err
			}
		}
		return nil
	})
}

// Running lists the agents that were running when last remembered.
func (j *Journal) Running(ctx context.Context) ([]state.Key, error) {
	return sqlite.All(ctx, j.db, scanKey, `SELECT key FROM agents WHERE running`)
}

func scanKey(row sqlite.Row) (k state.Key, err error) {
	err = row.Scan(key{&k})
	return k, err
}
