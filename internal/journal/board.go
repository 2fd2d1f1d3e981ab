package journal

import (
	"context"
	"encoding/json"
	"iter"
	"math"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/state"
)

// Revision returns a text that changes when an entry comes or changes status,
// history is pruned, or an agent at work or any account changes. It reads no history.
func (j *Journal) Revision(ctx context.Context) (string, error) {
	return sqlite.One[string](j.db.QueryRow(ctx, `SELECT json_array(
		(SELECT max(seq) FROM entries), (SELECT max(seq) FROM team_entries), (SELECT n FROM changes),
		(SELECT json_array(count(*), total(seq)) FROM entries WHERE `+waiting+`status = 'held'),
		(SELECT json_array(count(*), total(seq)) FROM entries WHERE `+waiting+`status = 'queued'),
		(SELECT json_group_array(json_array(key, revision)) FROM agents WHERE running),
		(SELECT json_group_array(json_array(id, status)) FROM accounts INDEXED BY accounts_unsettled WHERE `+unsettled+`))`))
}

// recentEntries is how many entries Newest looks through before the rest.
const recentEntries = 1000

// Newest is Entries, newest first, for a caller that stops early. A filter
// makes SQLite sort all that it selects, so recent entries are tried alone first.
func (j *Journal) Newest(ctx context.Context, f Filter) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		until, split := int64(math.MaxInt64), time.Time{}
		if !f.Until.IsZero() {
			until = f.Until.UnixMicro()
		}
		if f.Project != "" || f.Text != "" || len(f.Evidence) > 1 || len(f.Claims) > 1 {
			if err := j.db.QueryRow(ctx, `SELECT (SELECT created_at FROM entries WHERE created_at < ? ORDER BY created_at DESC LIMIT 1 OFFSET ?)`, until, recentEntries).Scan(instant{&split}); err != nil {
				yield(Entry{}, err)
				return
			}
		}
		parts := []Filter{f}
		if split.After(f.Since) {
			parts = []Filter{f, f}
			parts[0].Since, parts[1].Until = split, split
		}
		for _, part := range parts {
			for e, err := range j.Entries(ctx, part, NewestFirst) {
				if !yield(e, err) || err != nil {
					return
				}
			}
		}
	}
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
	return sqlite.All(ctx, j.db, func(row sqlite.Row) (s Session, err error) {
		err = row.Scan(&s.ID, &s.Project, instant{&s.StartedAt})
		return s, err
	}, `SELECT began_in, project, started_at FROM agents INDEXED BY `+index+w.sql()+` ORDER BY started_at DESC LIMIT ?`, append(w.args, limit)...)
}
