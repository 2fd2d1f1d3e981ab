package journal

import (
	"context"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
)

// hintMemory is far longer than a signature stays valid.
const hintMemory = 24 * time.Hour

// RunReport is the outcome of asking a source about a run.
type RunReport struct {
	Status      note.RunStatus // RunSucceeded, RunFailed or RunWaiting
	Commit      string
	Reason      string // why it is RunWaiting
	Unreachable bool
}

// BeginAsking reports whether anyone still waits for a run that has not been
// asked about since a time. If so, it records that the run is asked about now.
func (j *Journal) BeginAsking(ctx context.Context, run Run, notSince time.Time) (bool, error) {
	// A time in the future was written before the clock went back.
	n, err := j.db.Exec(ctx, `UPDATE waits SET asked_at = ?4 WHERE source = ?1 AND run = ?2 AND status = 'waiting' AND EXISTS (
		SELECT 1 FROM waits WHERE source = ?1 AND run = ?2 AND status = 'waiting' AND (asked_at <= ?3 OR asked_at > ?4 OR expires_at <= ?4))`,
		run.Source, run.ID, notSince.UnixMicro(), time.Now().UnixMicro())
	return n > 0, err
}

const makeDue = `UPDATE waits SET asked_at = 0 WHERE source = ? AND run = ? AND status = 'waiting'`

// AbandonAsking makes a run due again, since its source was given no time to answer.
func (j *Journal) AbandonAsking(ctx context.Context, run Run) error {
	_, err := j.db.Exec(ctx, makeDue, run.Source, run.ID)
	return err
}

// FinishAsking gives a report to every wait for the run. A wait that it does not
// end expires if its time is up. It returns the sessions that now have news.
func (j *Journal) FinishAsking(ctx context.Context, run Run, report RunReport) (listeners []string, err error) {
	now := time.Now().UnixMicro()
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if report.Status.IsResult() {
			err = endWaits(ctx, tx, run, report, now)
		} else {
			_, err = tx.Exec(ctx, `UPDATE waits SET reason = ?3, unreachable = ?4,
				status = iif(expires_at <= ?5, 'expired', status), ended_at = iif(expires_at <= ?5, ?5, 0)
				WHERE source = ?1 AND run = ?2 AND status = 'waiting'`, run.Source, run.ID, report.Reason, report.Unreachable, now)
		}
		if err != nil {
			return err
		}
		listeners, err = sqlite.All(ctx, tx, sqlite.One[string], `SELECT listener FROM waits WHERE source = ? AND run = ? AND ended_at = ? AND NOT told`, run.Source, run.ID, now)
		return err
	})
	return listeners, err
}

// endWaits records a result. It queues the event only if the result is news, so
// a session that registers a run late makes no second one.
func endWaits(ctx context.Context, tx *sqlite.Tx, run Run, report RunReport, now int64) error {
	known, err := sqlite.One[bool](tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM waits WHERE source = ? AND run = ? AND status = ?)`, run.Source, run.ID, report.Status))
	if err != nil {
		return err
	}
	ended, err := tx.Exec(ctx, `UPDATE waits SET status = ?, commit_id = ?, ended_at = ?, reason = '', unreachable = 0
		WHERE source = ? AND run = ? AND status = 'waiting'`, report.Status, report.Commit, now, run.Source, run.ID)
	if err != nil {
		return err
	}
	if ended == 0 || known {
		return nil
	}
	kind := config.RunFailed
	if report.Status == note.RunSucceeded {
		kind = config.RunSucceeded
	}
	return emit(ctx, tx, NewEvent(kind, fmt.Sprint(run, now), Facts{Source: run.Source, Run: run.ID, Commit: report.Commit}))
}

// HasHint reports whether a signed POST with this id has been received before.
func (j *Journal) HasHint(ctx context.Context, id string) (bool, error) {
	return sqlite.One[bool](j.db.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM hints WHERE id = ?)`, id))
}

// AddHint remembers a signed POST's id. If that is new and someone waits for the
// run, it makes the run due and reports true. An unknown run is not stored.
func (j *Journal) AddHint(ctx context.Context, id string, run Run) (due bool, err error) {
	now := time.Now()
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM hints WHERE received_at < ?`, now.Add(-hintMemory).UnixMicro()); err != nil {
			return err
		}
		added, err := tx.Exec(ctx, `INSERT OR IGNORE INTO hints (id, received_at) VALUES (?, ?)`, id, now.UnixMicro())
		if err != nil || added == 0 {
			return err
		}
		waits, err := tx.Exec(ctx, makeDue, run.Source, run.ID)
		due = waits > 0
		return err
	})
	return due, err
}
