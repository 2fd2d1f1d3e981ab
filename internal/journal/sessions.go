package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/activity"
)

// titleLength is how many characters of a session's first prompt are kept.
const titleLength = 80

// importSignal records what an agent is doing. Signals come in any order, so
// each fact is kept with its time.
func importSignal(ctx context.Context, tx *sqlite.Tx, item home.SpoolItem) error {
	var report activity.Report
	if json.Unmarshal(item.Data, &report) != nil || report.Activity == "" || item.Agent.IsZero() {
		return fmt.Errorf("%w: the signal %s names no agent or no activity", home.ErrDamagedSpool, item.ID)
	}
	agent, at := item.Agent.String(), item.At.UnixMicro()
	_, err := tx.Exec(ctx, `UPDATE sessions SET
			heard_at = max(heard_at, ?2),
			ended_at = iif(?3 = 'ended', max(ended_at, ?2), ended_at),
			(title, titled_at) = (SELECT iif(first, ?4, title), iif(first, ?2, titled_at) FROM (SELECT ?4 != '' AND (titled_at = 0 OR ?2 < titled_at) AS first)),
			(branch, branch_at) = (SELECT iif(last, ?5, branch), iif(last, ?2, branch_at) FROM (SELECT ?5 != '' AND ?2 > branch_at AS last))
		WHERE id = (SELECT session_id FROM agents WHERE key = ?1)`,
		agent, at, report.Activity, plain.Start(report.Title, titleLength), report.Branch)
	if err != nil || report.Activity == activity.Ended {
		return err
	}
	if report.ByPerson {
		_, err = tx.Exec(ctx, `UPDATE signals SET activity = 'idle' WHERE activity = 'waiting' AND session = ? AND at < ?`, agent, at)
		if err != nil {
			return err
		}
	}
	_, err = tx.Exec(ctx, `INSERT INTO signals (agent, session, activity, detail, at) SELECT key, session_id, ?2, ?3, ?4 FROM agents WHERE key = ?1
		ON CONFLICT DO UPDATE SET session = excluded.session, activity = excluded.activity, detail = excluded.detail, at = excluded.at
		WHERE excluded.at > at AND NOT (?5 AND activity IN ('idle', 'errored'))`,
		agent, report.Activity, report.Detail, at, report.Reminder)
	return err
}

// addSessions gives a row to each session of a journal that had no such table.
const addSessions = `INSERT INTO sessions (id, heard_at, branch)
	SELECT key,
		(SELECT max(max(a.started_at, coalesce((SELECT max(created_at) FROM entries WHERE agent = a.key), 0))) FROM agents a WHERE a.session_id = main.session_id),
		coalesce((SELECT branch FROM entries WHERE agent = main.key ORDER BY created_at DESC LIMIT 1), '')
	FROM agents main WHERE agent_id = ''`

// SessionState is a session's main agent, and what has been heard of the session.
type SessionState struct {
	Main          Agent
	Title, Branch string
	Heard         activity.Session // all but Seen
}

// recentSessions selects the ids of the sessions heard of since ?1 and, if ?2, of those that are open.
const recentSessions = `SELECT id FROM sessions WHERE heard_at >= ?1
	UNION SELECT key FROM agents INDEXED BY agents_running WHERE running AND agent_id = '' AND ?2`

// RecentSessions lists the sessions that were heard of since a time, the latest
// first. With orOpen it adds those that are open, however long they have been silent.
func (j *Journal) RecentSessions(ctx context.Context, since time.Time, orOpen bool) ([]SessionState, error) {
	mains, err := sqlite.All(ctx, j.db, scanAgent, selectAgents+withLatestAccount+` WHERE a.key IN (`+recentSessions+`)`, since.UnixMicro(), orOpen)
	if err != nil {
		return nil, err
	}
	byID := map[string]Agent{}
	for _, main := range mains {
		byID[main.Key.String()] = main
	}
	var sessions []SessionState
	for s, err := range sqlite.Each(ctx, j.db, scanSession, `SELECT s.id, s.title, s.branch, s.heard_at, s.ended_at,
			coalesce(m.activity, ''), coalesce(m.detail, ''), m.at, coalesce(w.activity, ''), coalesce(w.detail, ''), w.at
		FROM sessions s LEFT JOIN signals m ON m.agent = s.id
		LEFT JOIN signals w ON w.agent = (SELECT agent FROM signals WHERE activity = 'waiting' AND session = s.id AND agent != s.id ORDER BY at DESC LIMIT 1)
		WHERE s.id IN (`+recentSessions+`) ORDER BY s.heard_at DESC, s.id`, since.UnixMicro(), orOpen) {
		if err != nil {
			return nil, err
		}
		// A session that began between the two queries waits for the next call.
		if main, ok := byID[s.Main.SessionID]; ok {
			s.Main, s.Heard.Running = main, main.Running
			sessions = append(sessions, s)
		}
	}
	return sessions, nil
}

func scanSession(row sqlite.Row) (s SessionState, err error) {
	main, sub := &s.Heard.Turn, &s.Heard.Subagent
	err = row.Scan(&s.Main.SessionID, &s.Title, &s.Branch, instant{&s.Heard.HeardAt}, instant{&s.Heard.EndedAt},
		&main.Activity, &main.Detail, instant{&main.At}, &sub.Activity, &sub.Detail, instant{&sub.At})
	return s, err
}
