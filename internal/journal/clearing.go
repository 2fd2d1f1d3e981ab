package journal

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// An alarm clears when a run or an entry is stored, and then for good. So
// reading the list costs the same however much has happened since.

// Clearing is what took an alarm off the list, other than the person.
type Clearing string

// The ways in which an alarm clears.
const (
	ByRun        Clearing = "run"        // a later run passed
	ByWithdrawal Clearing = "withdrawal" // its agent took the claim back
	ByRemoval    Clearing = "removal"    // the work is gone
)

// maxRunsJudged is how many runs from before an alarm, and how many from after it, are held against it.
const maxRunsJudged = 50

// Clear takes an alarm off the list for good.
func (j *Journal) Clear(ctx context.Context, alarm Item, by Clearing) error {
	return j.db.WriteSoon(ctx, func(tx *sqlite.Tx) error { return clearAlarm(ctx, tx, alarm, by, time.Now()) })
}

func clearAlarm(ctx context.Context, tx *sqlite.Tx, alarm Item, by Clearing, at time.Time) error {
	_, err := tx.Exec(ctx, `UPDATE alarms SET cleared_at = ?, cleared_by = ? WHERE entry = ? AND need = ? AND cleared_at = 0`,
		at.UnixMicro(), by, alarm.Subject, alarm.Need)
	return err
}

// clearByRun clears the alarms that a new run has mended.
func clearByRun(ctx context.Context, tx *sqlite.Tx, run note.Run) error {
	alarms, err := sqlite.All(ctx, tx, scanAlarm, selectAlarms+` WHERE `+stillOpen+` AND l.root = ? AND l.since < ?`, run.Root, run.Ended.UnixMicro())
	if err != nil {
		return err
	}
	for _, alarm := range alarms {
		if err := clearIfMended(ctx, tx, alarm, run); err != nil {
			return err
		}
	}
	return nil
}

// catchUp holds an entry's open alarms against the runs that were stored while they were not on the list.
func catchUp(ctx context.Context, tx *sqlite.Tx, entryID string) error {
	alarms, err := sqlite.All(ctx, tx, scanAlarm, selectAlarms+` WHERE l.entry = ? AND +l.cleared_at = 0`, entryID)
	if err != nil {
		return err
	}
	for _, alarm := range alarms {
		later, err := sqlite.All(ctx, tx, scanCheck, `SELECT `+runWithoutOutput+` FROM checks WHERE root = ? AND at > ? ORDER BY at LIMIT ?`,
			alarm.Root, alarm.Since.UnixMicro(), maxRunsJudged)
		if err != nil {
			return err
		}
		for _, run := range later {
			if err := clearIfMended(ctx, tx, alarm, run); err != nil {
				return err
			}
		}
	}
	return nil
}

const runWithoutOutput = `json_remove(run, '$.output')`

func clearIfMended(ctx context.Context, tx *sqlite.Tx, alarm Alarm, run note.Run) error {
	if !isRealPass(run) {
		return nil
	}
	text, code, err := wordsAndCode(ctx, tx, alarm.Subject)
	if err != nil {
		return err
	}
	var mended bool
	if alarm.Need == note.NeedFailing {
		mended = code.LeftFailing != nil && evidence.Settles(run, *code.LeftFailing)
	} else {
		runs, err := runsUpTo(ctx, tx, alarm, run)
		if err != nil {
			return err
		}
		mended = evidence.Backs(runs, alarmingClaims(text, code))
	}
	if !mended || lacksTheWork(ctx, run, code) {
		return nil
	}
	return clearAlarm(ctx, tx, alarm.Item, ByRun, run.Ended)
}

// gitWait bounds the questions to git, since the journal is locked meanwhile.
const gitWait = time.Second

// lacksTheWork reports whether git shows that a run was made while the code of an
// alarm lay aside, on another branch or in a stash. Such a pass has mended nothing.
func lacksTheWork(ctx context.Context, run note.Run, work note.CodeState) bool {
	if work.Git.Worktree != run.Root || run.Commit == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, gitWait)
	defer cancel()
	if work.Git.Branch != "" && work.Git.Branch != run.Branch {
		const notAnAncestor = 1 // a branch that is gone gives another status
		_, err := git.Output(ctx, run.Root, "merge-base", "--is-ancestor", "refs/heads/"+work.Git.Branch, run.Commit)
		var refusal *git.Error
		if errors.As(err, &refusal) && refusal.Exit == notAnAncestor {
			return true
		}
	}
	if run.Commit != work.Git.Head || work.Evidence == nil || len(work.Evidence.Uncommitted) == 0 {
		return false
	}
	committed, err := git.Output(ctx, run.Root, "rev-parse", "--verify", run.Commit+"^{tree}")
	return err == nil && strings.TrimSpace(string(committed)) == run.Tree
}

// isRealPass reports whether a run passed anything on the workspace's own code, with its tests left whole.
func isRealPass(run note.Run) bool {
	if run.OtherCode || slices.ContainsFunc(run.Weakened, note.Weakening.IsGap) {
		return false
	}
	return run.Result == note.Passed || slices.ContainsFunc(run.Parts, func(p note.Part) bool { return p.Result == note.Passed })
}

func wordsAndCode(ctx context.Context, q sqlite.Querier, entryID string) (text string, code note.CodeState, err error) {
	var scene []byte
	if err := q.QueryRow(ctx, `SELECT text, scene FROM entries WHERE id = ?`, entryID).Scan(&text, &scene); err != nil {
		return "", code, notFound(err)
	}
	// Evidence that cannot be decoded must not keep a run from being stored.
	_ = json.Unmarshal(scene, &code)
	return text, code, nil
}

// runsUpTo returns the runs in an alarm's workspace that its session made before it, then all since, and last a given one.
func runsUpTo(ctx context.Context, tx *sqlite.Tx, alarm Alarm, last note.Run) ([]note.Run, error) {
	runs, err := sqlite.All(ctx, tx, scanCheck, `SELECT `+runWithoutOutput+` FROM (
			SELECT * FROM (SELECT run, at FROM checks WHERE session_id = ?1 AND root = ?2 AND at <= ?3 ORDER BY at DESC LIMIT ?5)
			UNION ALL
			SELECT * FROM (SELECT run, at FROM checks WHERE root = ?2 AND at > ?3 AND at <= ?4 ORDER BY at DESC LIMIT ?5))
		ORDER BY at`,
		alarm.SessionID, alarm.Root, alarm.Since.UnixMicro(), last.Ended.UnixMicro(), maxRunsJudged)
	runs = slices.DeleteFunc(runs, func(run note.Run) bool { return run.ID == last.ID })
	return append(runs, last), err
}

// alarmingClaims returns what a text says, without the claims that were no cause for its alarm.
// One that byline can never judge would otherwise keep the alarm on the list.
func alarmingClaims(text string, code note.CodeState) claim.Reading {
	said := claim.Read(text)
	alarming := said
	alarming.Claims = nil
	for _, c := range said.Claims {
		alone := said
		alone.Claims = []claim.Claim{c}
		if verdict := evidence.JudgeSnapshot(code.Evidence, alone); verdict != nil && verdict.Claim.Doubtful() {
			alarming.Claims = append(alarming.Claims, c)
		}
	}
	if len(alarming.Claims) == 0 {
		return said // the snapshot alone does not show the cause
	}
	return alarming
}

// clearByWords clears the alarms that a new entry of the same agent takes back.
func clearByWords(ctx context.Context, tx *sqlite.Tx, e Entry) error {
	alarms, err := sqlite.All(ctx, tx, scanAlarm, selectAlarms+` WHERE `+stillOpen+` AND l.need = 'claim' AND l.agent = ? AND l.since < ?`,
		e.Agent.String(), e.CreatedAt.UnixMicro())
	if len(alarms) == 0 {
		return err
	}
	now := claim.Read(e.Text)
	for _, alarm := range alarms {
		text, code, err := wordsAndCode(ctx, tx, alarm.Subject)
		if err != nil {
			return err
		}
		var cleared []note.Need
		if admits(now, alarmingClaims(text, code)) {
			// The agent is then where it would be had it said so at first.
			cleared = []note.Need{note.NeedClaim, note.NeedFailing}
		} else if now.Withdraws {
			cleared = []note.Need{note.NeedClaim}
		}
		for _, need := range cleared {
			if err := clearAlarm(ctx, tx, Item{Need: need, Subject: alarm.Subject}, ByWithdrawal, e.CreatedAt); err != nil {
				return err
			}
		}
	}
	return nil
}

// admits reports whether a later text admits a failure of what an earlier one claimed.
func admits(later, earlier claim.Reading) bool {
	for _, failure := range later.Admitted {
		for _, c := range earlier.Claims {
			if failure.Topic == c.Topic || failure.Topic == claim.Checks || c.Topic == claim.Checks {
				return true
			}
		}
	}
	return false
}

// Sequel is what has happened since an entry raised an alarm.
type Sequel struct {
	ClearedBy      Clearing // empty unless it has cleared
	ClearedAt      time.Time
	AcknowledgedAt time.Time
	Runs           int // in its workspace, up to maxRunsJudged
}

// SequelOf returns ErrNotFound for an entry that raised no such alarm.
func (j *Journal) SequelOf(ctx context.Context, entryID string, need note.Need) (s Sequel, err error) {
	err = j.db.QueryRow(ctx, `SELECT cleared_by, cleared_at,
			(SELECT min(at) FROM acks WHERE subject = l.entry AND need = l.need),
			(SELECT count(*) FROM (SELECT 1 FROM checks WHERE root = l.root AND at > l.since LIMIT ?))
		FROM alarms l WHERE entry = ? AND need = ?`, maxRunsJudged, entryID, need).
		Scan(&s.ClearedBy, instant{&s.ClearedAt}, instant{&s.AcknowledgedAt}, &s.Runs)
	return s, notFound(err)
}

// RunsInTurn returns a session's latest runs, oldest first: its main agent's
// since a time, and those of its subagents that are still running.
func (j *Journal) RunsInTurn(ctx context.Context, session string, mainSince time.Time) ([]note.Run, error) {
	return sqlite.All(ctx, j.db, scanCheck, `SELECT `+runWithoutOutput+` FROM checks WHERE rowid IN (
			SELECT rowid FROM checks c WHERE session_id = ?
			AND iif(agent_id = '', at > ?, EXISTS (SELECT 1 FROM agents WHERE agent_id = c.agent_id AND +running))
			ORDER BY at DESC LIMIT ?)
		ORDER BY at, rowid`, session, mainSince.UnixMicro(), maxRunsJudged)
}
