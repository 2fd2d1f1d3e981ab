package journal

import (
	"context"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// Alarm is an entry that has put its session on the list of what needs the person.
// Its Subject is the entry's id.
type Alarm struct {
	Item
	Agent     state.Key
	SessionID string
	Root      string // the workspace that it is about
	Claim     note.Claim
}

// stillOpen holds for an alarm, as l, that is on the list. It is worded for the index alarms_open.
const stillOpen = `l.cleared_at = 0 AND NOT l.acked`

const selectAlarms = `SELECT l.need, l.entry, l.since, l.agent, a.session_id, l.root, e.claim
	FROM alarms l CROSS JOIN entries e ON e.id = l.entry CROSS JOIN agents a ON a.key = l.agent`

func scanAlarm(row sqlite.Row) (a Alarm, err error) {
	err = row.Scan(&a.Need, &a.Subject, instant{&a.Since}, key{&a.Agent}, &a.SessionID, &a.Root, &a.Claim)
	return a, err
}

// OpenAlarms lists the alarms that have neither cleared nor been acknowledged,
// however old. The contradicted come first, and then the latest.
func (j *Journal) OpenAlarms(ctx context.Context) ([]Alarm, error) {
	return sqlite.All(ctx, j.db, scanAlarm, selectAlarms+` WHERE `+stillOpen+` ORDER BY e.claim = 'contradicted' DESC, l.since DESC, l.need`)
}

// raiseAlarms puts a new entry on the list if it belongs there, and clears what it takes back.
func raiseAlarms(ctx context.Context, tx *sqlite.Tx, e Entry, code note.CodeState) error {
	if err := clearByWords(ctx, tx, e); err != nil {
		return err
	}
	roots := map[note.Need]string{}
	if e.Claim.Doubtful() {
		roots[note.NeedClaim] = workspaceOf(code)
	}
	if code.LeftFailing != nil {
		roots[note.NeedFailing] = code.LeftFailing.Root
	}
	if len(roots) == 0 {
		return nil
	}
	for need, root := range roots {
		_, err := tx.Exec(ctx, `INSERT INTO alarms (entry, need, agent, root, since) VALUES (?, ?, ?, ?, ?)`,
			e.ID, need, e.Agent.String(), root, e.CreatedAt.UnixMicro())
		if err != nil {
			return err
		}
	}
	return catchUp(ctx, tx, e.ID)
}

// workspaceOf returns the workspace that a claim was judged on.
func workspaceOf(code note.CodeState) string {
	if code.Verdict != nil && code.Verdict.Root != "" {
		return code.Verdict.Root
	}
	if code.Evidence != nil {
		return code.Evidence.Root
	}
	return code.Git.Worktree
}

// addAlarms starts the list of a journal that had none, with each agent's latest
// claim of the last day. What is older counts as acknowledged.
const addAlarms = `INSERT INTO alarms (entry, need, agent, root, since)
	SELECT id, 'claim', agent, coalesce(scene ->> '$.evidence.root', ''), created_at FROM entries e
	WHERE claim != '' AND claim IN ('unbacked', 'contradicted') AND created_at > (unixepoch() - 86400) * 1000000
	AND NOT EXISTS (SELECT 1 FROM entries later WHERE later.agent = e.agent AND later.claim != '' AND later.created_at > e.created_at)`
