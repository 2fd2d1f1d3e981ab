package journal

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
)

const (
	// maxWaits is how many runs one session may wait for at a time.
	maxWaits = 100
	// waitMemory is how long a wait is kept after its end, unless it has a commit.
	waitMemory = 30 * 24 * time.Hour
)

// Run names one run of an outside system.
type Run struct {
	Source string     `json:"source"`
	ID     note.RunID `json:"run"`
}

func (r Run) String() string { return r.Source + " run " + string(r.ID) }

// Wait is one session's wait for a run.
type Wait struct {
	Run
	SessionID   string         `json:"session_id"`
	AgentID     string         `json:"agent_id,omitempty"`
	Status      note.RunStatus `json:"status"`
	Reason      string         `json:"reason,omitempty"`      // why the source's last answer did not end it
	Unreachable bool           `json:"unreachable,omitempty"` // the source could not be asked
	Commit      string         `json:"commit,omitempty"`
	AddedAt     time.Time      `json:"added_at"`
	ExpiresAt   time.Time      `json:"expires_at"`
	AskedAt     time.Time      `json:"asked_at,omitzero"`
	EndedAt     time.Time      `json:"ended_at,omitzero"`

	Seq      int64  `json:"-"`
	Listener string `json:"-"` // the session to tell, which is not SessionID after /clear
	sentTo   string
}

const selectWaits = `SELECT id, source, run, session_id, agent_id, listener, status, reason, unreachable, commit_id,
	added_at, expires_at, asked_at, ended_at, sent_to FROM waits `

func scanWait(row sqlite.Row) (w Wait, err error) {
	err = row.Scan(&w.Seq, &w.Source, &w.ID, &w.SessionID, &w.AgentID, &w.Listener, &w.Status, &w.Reason, &w.Unreachable, &w.Commit,
		instant{&w.AddedAt}, instant{&w.ExpiresAt}, instant{&w.AskedAt}, instant{&w.EndedAt}, &w.sentTo)
	return w, notFound(err)
}

// Waits returns the waits that have not ended and those that ended after a time, oldest first.
func (j *Journal) Waits(ctx context.Context, endedAfter time.Time) ([]Wait, error) {
	return sqlite.All(ctx, j.db, scanWait, selectWaits+`WHERE status = 'waiting' OR ended_at > ? ORDER BY added_at, id`, endedAfter.UnixMicro())
}

// Waiting returns the waits that have not ended, by source and run.
func (j *Journal) Waiting(ctx context.Context) ([]Wait, error) {
	return sqlite.All(ctx, j.db, scanWait, selectWaits+`WHERE status = 'waiting' ORDER BY source, run`)
}

// FindWait returns a session's wait for a run or, if it has none, the run's
// most recent wait, preferring one that has not ended.
func (j *Journal) FindWait(ctx context.Context, run Run, session string) (Wait, error) {
	return findWait(ctx, j.db, run, session)
}

// PeekWait is FindWait in the journal at path as it is now, for a process that cannot write the home.
func PeekWait(ctx context.Context, path string, run Run, session string) (w Wait, err error) {
	err = sqlite.Peek(ctx, path, Schema(), func(db *sqlite.DB) (err error) {
		w, err = findWait(ctx, db, run, session)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return w, ErrNotFound
	}
	return w, err
}

func findWait(ctx context.Context, q sqlite.Querier, run Run, session string) (Wait, error) {
	return scanWait(q.QueryRow(ctx, selectWaits+`WHERE source = ?1 AND run = ?2
		ORDER BY session_id = ?3 DESC, listener = ?3 DESC, status = 'waiting' DESC, added_at DESC LIMIT 1`, run.Source, run.ID, session))
}

// BelongsTo reports whether a session registered the wait, or took it over at /clear.
func (w Wait) BelongsTo(session string) bool { return w.SessionID == session || w.Listener == session }

// AddWait registers a wait that lasts for a time. If the session has one for the
// run already, that is returned, and begins again if it had expired or been cancelled.
func (j *Journal) AddWait(ctx context.Context, run Run, by note.Actor, lasts time.Duration) (w Wait, err error) {
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		w, err = findWait(ctx, tx, run, by.Session)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		stands := w.Status == note.RunWaiting || w.Status.IsResult()
		if stands && w.BelongsTo(by.Session) {
			return nil
		}
		w, err = startWait(ctx, tx, run, by, lasts)
		return err
	})
	return w, err
}

// RestartWait replaces a session's wait for a run with a new one.
func (j *Journal) RestartWait(ctx context.Context, run Run, by note.Actor, lasts time.Duration) error {
	return j.db.Write(ctx, func(tx *sqlite.Tx) error {
		_, err := startWait(ctx, tx, run, by, lasts)
		return err
	})
}

func startWait(ctx context.Context, tx *sqlite.Tx, run Run, by note.Actor, lasts time.Duration) (Wait, error) {
	waiting, err := sqlite.One[int](tx.QueryRow(ctx, `SELECT count(*) FROM waits WHERE status = 'waiting' AND listener = ?`, by.Session))
	if err != nil {
		return Wait{}, err
	}
	if waiting >= maxWaits {
		return Wait{}, fmt.Errorf("a session can wait for %d runs at a time: end one with `byline runs cancel`", maxWaits)
	}
	_, err = tx.Exec(ctx, `DELETE FROM waits WHERE source = ?1 AND run = ?2 AND (session_id = ?3 OR listener = ?3)`, run.Source, run.ID, by.Session)
	if err != nil {
		return Wait{}, err
	}
	now := time.Now()
	_, err = tx.Exec(ctx, `INSERT INTO waits (source, run, session_id, listener, agent_id, status, added_at, expires_at, told)
		VALUES (?1, ?2, ?3, ?3, ?4, 'waiting', ?5, ?6, ?3 = '')`, run.Source, run.ID, by.Session, by.Agent, now.UnixMicro(), now.Add(lasts).UnixMicro())
	if err != nil {
		return Wait{}, err
	}
	return findWait(ctx, tx, run, by.Session)
}

// CancelWaits ends a session's wait for a run, or every session's if session is
// empty. Nobody is told. It returns how many it ended.
func (j *Journal) CancelWaits(ctx context.Context, run Run, session string) (int64, error) {
	return j.db.Exec(ctx, `UPDATE waits SET status = 'cancelled', ended_at = ?4, told = 1, reason = '', unreachable = 0
		WHERE source = ?1 AND run = ?2 AND status = 'waiting' AND ?3 IN ('', session_id, listener)`, run.Source, run.ID, session, time.Now().UnixMicro())
}

// ResultsOn returns what sources have said of runs on a commit, one wait for
// each run. A source may abbreviate the commit.
func (j *Journal) ResultsOn(ctx context.Context, commit string) ([]Wait, error) {
	return sqlite.All(ctx, j.db, scanWait, selectWaits+`WHERE commit_id != '' AND substr(commit_id, 1, 7) = substr(?1, 1, 7)
		AND commit_id = substr(?1, 1, length(commit_id)) AND id = (
			SELECT id FROM waits AS other WHERE other.source = waits.source AND other.run = waits.run AND other.status IN ('succeeded', 'failed')
			ORDER BY other.ended_at DESC LIMIT 1)
		ORDER BY ended_at`, commit)
}

// SweepWaits forgets the waits that ended long ago. A result on a commit is
// history, and stays for the commit's report.
func (j *Journal) SweepWaits(ctx context.Context) error {
	_, err := j.db.Exec(ctx, `DELETE FROM waits WHERE ended_at BETWEEN 1 AND ? AND commit_id = ''`, time.Now().Add(-waitMemory).UnixMicro())
	return err
}
