package journal

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// Revision returns a text that changes when a run comes, an entry comes or changes status,
// history is pruned, or an agent at work or any account changes. It reads no history.
func (j *Journal) Revision(ctx context.Context) (string, error) {
	return sqlite.One[string](j.db.QueryRow(ctx, `SELECT json_array(
		(SELECT max(seq) FROM entries), (SELECT max(seq) FROM team_entries), (SELECT n FROM changes), (SELECT max(rowid) FROM checks),
		(SELECT json_array(count(*), total(seq)) FROM entries WHERE `+waiting+`status = 'held'),
		(SELECT json_array(count(*), total(seq)) FROM entries WHERE `+waiting+`status = 'queued'),
		(SELECT json_group_array(json_array(key, revision)) FROM agents WHERE running),
		(SELECT json_group_array(json_array(id, status)) FROM accounts INDEXED BY accounts_unsettled WHERE `+unsettled+`))`))
}

// Working lists up to limit running agents that f's Session and Project
// select, the newest first.
func (j *Journal) Working(ctx context.Context, f Filter, limit int) ([]state.Key, error) {
	var w where
	w.add(`running`)
	f.onAgents(&w)
	return sqlite.All(ctx, j.db, scanKey, `SELECT key FROM agents a INDEXED BY agents_running`+w.sql()+` ORDER BY started_at DESC LIMIT ?`, append(w.args, limit)...)
}

// WithAncestors returns agents and all who started them, each once and with
// its latest account, oldest first.
func (j *Journal) WithAncestors(ctx context.Context, keys []state.Key) ([]Agent, error) {
	list, err := json.Marshal(keys)
	if err != nil {
		return nil, err
	}
	return sqlite.All(ctx, j.db, scanAgent, `WITH RECURSIVE family (key) AS (
			SELECT value FROM json_each(?) UNION SELECT parent FROM family JOIN agents USING (key))
		`+selectAgents+withLatestAccount+`
		WHERE a.key IN family ORDER BY a.started_at, a.key`, string(list))
}

// Projects lists up to limit projects, by path. It steps from one to the next
// in the index, and so does not read every agent.
func (j *Journal) Projects(ctx context.Context, limit int) ([]string, error) {
	return sqlite.All(ctx, j.db, sqlite.One[string], `WITH RECURSIVE step (project) AS (
			SELECT '' UNION ALL SELECT (SELECT min(project) FROM agents WHERE project > step.project) FROM step WHERE project IS NOT NULL)
		SELECT project FROM step WHERE project != '' LIMIT ?`, limit)
}

// Session is a session, and where and when it began.
type Session struct {
	ID        string    `json:"id"`
	Project   string    `json:"project"`
	StartedAt time.Time `json:"started_at"`
	Title     string    `json:"title,omitempty"`
	Branch    string    `json:"branch,omitempty"`
}

const selectSessions = `SELECT began_in, project, started_at, coalesce(s.title, ''), coalesce(s.branch, '') FROM agents a `

const withSession = ` LEFT JOIN sessions s ON s.id = a.began_in`

func scanListedSession(row sqlite.Row) (s Session, err error) {
	err = row.Scan(&s.ID, &s.Project, instant{&s.StartedAt}, &s.Title, &s.Branch)
	return s, notFound(err)
}

// Sessions lists the last limit sessions of a project, or of all if it is empty.
func (j *Journal) Sessions(ctx context.Context, project string, limit int) ([]Session, error) {
	var w where
	w.add(`agent_id = ''`)
	index := "agents_main"
	if project != "" {
		index = "agents_project_main"
		w.add(`project = ?`, project)
	}
	return sqlite.All(ctx, j.db, scanListedSession, selectSessions+`INDEXED BY `+index+withSession+w.sql()+` ORDER BY started_at DESC LIMIT ?`, append(w.args, limit)...)
}

// Session returns the session that has an id.
func (j *Journal) Session(ctx context.Context, id string) (Session, error) {
	return scanListedSession(j.db.QueryRow(ctx, selectSessions+withSession+` WHERE began_in = ? ORDER BY agent_id != '', started_at LIMIT 1`, id))
}

// AgentsOf lists the agents that began in a session: those that are running, and then the newest.
func (j *Journal) AgentsOf(ctx context.Context, session string) ([]state.Key, error) {
	return sqlite.All(ctx, j.db, scanKey, `SELECT key FROM agents WHERE began_in = ? ORDER BY running DESC, started_at DESC`, session)
}

// Mark is as much of an entry as a point on a time line needs.
type Mark struct {
	ID        string      `json:"id"`
	CreatedAt time.Time   `json:"created_at"`
	Status    Status      `json:"status,omitempty"`
	Evidence  note.Status `json:"evidence,omitempty"`
	Claim     note.Claim  `json:"claim,omitempty"`
	Text      string      `json:"text"` // its start
}

// Marks returns an agent's last limit entries, oldest first, and how many it has in all.
func (j *Journal) Marks(ctx context.Context, agent state.Key, limit, textLength int) (marks []Mark, total int, err error) {
	scan := func(row sqlite.Row) (m Mark, err error) {
		err = row.Scan(&m.ID, instant{&m.CreatedAt}, &m.Status, &m.Evidence, &m.Claim, &m.Text)
		return m, err
	}
	marks, err = sqlite.All(ctx, j.db, scan, `SELECT id, created_at, status, evidence, claim, substr(text, 1, ?) FROM entries
		WHERE agent = ? ORDER BY created_at DESC, seq DESC LIMIT ?`, textLength, agent.String(), limit)
	slices.Reverse(marks)
	if err != nil || len(marks) < limit {
		return marks, len(marks), err
	}
	total, err = sqlite.One[int](j.db.QueryRow(ctx, `SELECT count(*) FROM entries WHERE agent = ?`, agent.String()))
	return marks, total, err
}
