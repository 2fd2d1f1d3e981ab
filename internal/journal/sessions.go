package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note/activity"
)

// How many characters are kept of a session's first prompt, and of what it asks.
const (
	titleLength = 80
	asksLength  = 120
)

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
	if err != nil {
		return err
	}
	if report.Activity != activity.Ended {
		if err := keepSignal(ctx, tx, agent, at, report); err != nil {
			return err
		}
	}
	inTurn := report.Activity == activity.Working || report.Activity == activity.Waiting
	_, err = tx.Exec(ctx, `UPDATE sessions SET unfinished = `+isUnfinished+`, turn_at = iif(?2, max(turn_at, ?3), turn_at) WHERE id = ?1`,
		agent, report.ByPerson || !inTurn, at)
	return err
}

// keepSignal makes a report an agent's latest, unless it has given a later one.
func keepSignal(ctx context.Context, tx *sqlite.Tx, agent string, at int64, report activity.Report) error {
	if report.ByPerson {
		_, err := tx.Exec(ctx, `UPDATE signals SET activity = 'idle' WHERE activity = 'waiting' AND session = ? AND at < ?`, agent, at)
		if err != nil {
			return err
		}
	}
	_, err := tx.Exec(ctx, `INSERT INTO signals (agent, session, activity, detail, at, asks) SELECT key, session_id, ?2, ?3, ?4, ?6 FROM agents WHERE key = ?1
		ON CONFLICT DO UPDATE SET session = excluded.session, activity = excluded.activity, detail = excluded.detail, at = excluded.at, asks = excluded.asks
		WHERE excluded.at > at AND NOT (?5 AND activity IN ('idle', 'errored'))`,
		agent, report.Activity, report.Detail, at, report.Reminder, plain.Start(report.Asks, asksLength))
	return err
}

// isUnfinished holds for a session that has errored, or has given a signal since it last ended.
const isUnfinished = `EXISTS (SELECT 1 FROM signals WHERE agent = sessions.id AND (activity = 'errored' OR at > sessions.ended_at))`

// markUnfinished is for a journal that did not keep that. What has been over for a day counts as acknowledged.
const markUnfinished = `UPDATE sessions SET unfinished = ` + isUnfinished + `
	WHERE heard_at > (unixepoch() - 86400) * 1000000 OR id IN (SELECT key FROM agents WHERE running)`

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
	TurnAt        time.Time        // no earlier run belongs to its main agent's current turn
	Unfinished    bool             // it has not ended, or has errored, and the person has not acknowledged that
}

// RecentSessions lists the sessions that were heard of since a time, the latest first.
// With orOpen it adds those that are open or may need the person, however long they have been silent.
func (j *Journal) RecentSessions(ctx context.Context, since time.Time, orOpen bool) ([]SessionState, error) {
	return j.sessionStates(ctx, `SELECT id FROM sessions WHERE heard_at >= ?1
		UNION SELECT key FROM agents INDEXED BY agents_running WHERE running AND agent_id = '' AND ?2
		UNION SELECT id FROM sessions INDEXED BY sessions_unfinished WHERE unfinished AND ?2
		UNION SELECT a.session_id FROM alarms l INDEXED BY alarms_open CROSS JOIN agents a ON a.key = l.agent WHERE `+stillOpen+` AND ?2`,
		since.UnixMicro(), orOpen)
}

// SessionState returns the state of one session.
func (j *Journal) SessionState(ctx context.Context, id string) (SessionState, error) {
	states, err := j.sessionStates(ctx, `?1`, id)
	if len(states) == 0 {
		return SessionState{}, cmp.Or(err, ErrNotFound)
	}
	return states[0], nil
}

// sessionStates lists the sessions whose ids a query selects.
func (j *Journal) sessionStates(ctx context.Context, ids string, args ...any) ([]SessionState, error) {
	mains, err := sqlite.All(ctx, j.db, scanAgent, selectAgents+withLatestAccount+` WHERE a.key IN (`+ids+`)`, args...)
	if err != nil {
		return nil, err
	}
	byID := map[string]Agent{}
	for _, main := range mains {
		byID[main.Key.String()] = main
	}
	var sessions []SessionState
	for s, err := range sqlite.Each(ctx, j.db, scanSession, `SELECT s.id, s.title, s.branch, s.heard_at, s.ended_at, s.turn_at, s.unfinished,
			coalesce(m.activity, ''), coalesce(m.detail, ''), coalesce(m.asks, ''), m.at,
			coalesce(w.activity, ''), coalesce(w.detail, ''), coalesce(w.asks, ''), w.at
		FROM sessions s LEFT JOIN signals m ON m.agent = s.id
		LEFT JOIN signals w ON w.agent = (SELECT agent FROM signals WHERE activity = 'waiting' AND session = s.id AND agent != s.id ORDER BY at DESC LIMIT 1)
		WHERE s.id IN (`+ids+`) ORDER BY s.heard_at DESC, s.id`, args...) {
		if err != nil {
			return nil, err
		}
		// A session that began between the two queries waits for the next call.
		if main, ok := byID[s.Main.SessionID]; ok {
			s.Main = main
			s.Heard.Running = main.Running
			sessions = append(sessions, s)
		}
	}
	return sessions, nil
}

func scanSession(row sqlite.Row) (s SessionState, err error) {
	main := &s.Heard.Turn
	sub := &s.Heard.Subagent
	err = row.Scan(&s.Main.SessionID, &s.Title, &s.Branch, instant{&s.Heard.HeardAt}, instant{&s.Heard.EndedAt}, instant{&s.TurnAt}, &s.Unfinished,
		&main.Activity, &main.Detail, &main.Asks, instant{&main.At}, &sub.Activity, &sub.Detail, &sub.Asks, instant{&sub.At})
	return s, err
}
