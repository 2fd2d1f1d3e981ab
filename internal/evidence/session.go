package evidence

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/note"
)

// session is what one session has checked in one workspace.
type session struct {
	Root   string   `json:"root"`
	ID     string   `json:"session_id"`
	Checks []entry  `json:"standing"` // oldest first
	Calls  []string `json:"calls"`    // the latest, to know one that comes twice
	Events int      `json:"events"`   // in the history
}

// lostID marks what stands in for the checks of a damaged file. One of them
// may have been a failed test run, which a lint must not hide.
const lostID = "lost"

func (l *Ledger) loadSession(root, id string) (*session, error) {
	s, path := &session{Root: root, ID: id}, l.file(root, id, sessionExt)
	_, err := unseal(path, s)
	if !errors.Is(err, errDamaged) {
		return s, err
	}
	edits, err := l.loadEdits(root, 0)
	at := modified(path)
	lost := entry{Seq: edits.Seq}
	lost.ID = lostID
	lost.Run = note.Run{ID: lostID,
		Kind: note.Test, Scope: note.Full, Result: note.Inconclusive, Reason: "the record of earlier checks is damaged", Began: at, Ended: at,
	}
	return &session{Root: root, ID: id, Checks: []entry{lost}, Events: maxEvents}, err
}

// run is a line of a history.
type run struct {
	Version int    `json:"v"`
	ID      string `json:"id"`
	// Replaces starts the ids of the lines that showed this check as still running.
	Replaces string `json:"replaces,omitempty"`
	Run
}

// remember adds runs to a session's history.
func (l *Ledger) remember(s *session, runs []run) error {
	var data []byte
	for _, r := range runs {
		line, err := json.Marshal(r)
		if err != nil {
			return err
		}
		data = append(append(data, '\n'), line...) // break first, as a killed writer may have left half a line
	}
	if err := appendTo(l.file(s.Root, s.ID, historyExt), data); err != nil {
		return err
	}
	s.Events += len(runs)
	if s.Events <= maxEvents {
		return nil
	}
	return l.trim(s, maxEvents*4/5, time.Time{}) // with room, so that few hooks pay for this
}

func (l *Ledger) history(s *session) ([][]byte, error) {
	data, err := disk.Read(l.file(s.Root, s.ID, historyExt), maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return slices.DeleteFunc(bytes.Split(data, []byte("\n")), func(line []byte) bool { return !gjson.ValidBytes(line) }), err
}

// trim cuts a history to its standing checks and, up to limit in all, the
// latest others since oldest. An older standing check loses its arguments and output.
func (l *Ledger) trim(s *session, limit int, oldest time.Time) error {
	lines, err := l.history(s)
	if err != nil {
		return err
	}
	var kept [][]byte
	room, scrubbed := limit-len(s.Checks), false
	for _, line := range slices.Backward(lines) {
		id, old := gjson.GetBytes(line, "id").Str, gjson.GetBytes(line, "ended").Time().Before(oldest)
		if containsID(s.Checks, id) {
			var r run
			if old && json.Unmarshal(line, &r) == nil && (r.Args != r.Command || r.Output != "") {
				r.Args, r.Output, scrubbed = r.Command, "", true
				if line, err = json.Marshal(r); err != nil {
					return err
				}
			}
			kept = append(kept, line)
		} else if room > 0 && !old {
			kept, room = append(kept, line), room-1
		}
	}
	s.Events = len(kept)
	if len(kept) == len(lines) && !scrubbed {
		return nil
	}
	slices.Reverse(kept)
	return disk.Write(l.file(s.Root, s.ID, historyExt), bytes.Join(kept, []byte("\n")))
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
