package evidence

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/note"
)

// edit is the latest change to one path.
type edit struct {
	Seq  int64  `json:"seq"`
	At   int64  `json:"at"` // Unix nanoseconds
	Path string `json:"path"`
	note.Actor
}

// edits numbers a workspace's changes. A check is fresh while Seq is the
// number that it noted, so no step of the clock can hide an edit, and a file
// that is lost or begun again leaves every older check stale.
type edits struct {
	Root string `json:"root"`
	Seq  int64  `json:"seq"`

	lines   [][]byte  // of edit, newest first; left encoded, as the hook needs few
	damaged time.Time // when the file was last written, if it cannot be read
}

func (l *Ledger) loadEdits(root string) (*edits, error) {
	e, path := &edits{Root: root, Seq: -1}, l.file(root, "", editsExt)
	var err error
	if e.lines, err = unseal(path, e); errors.Is(err, errDamaged) {
		return &edits{Root: root, Seq: -1, damaged: modified(path)}, nil
	}
	return e, err
}

// begin numbers a new file past any that it replaces, and reports whether it was new.
func (e *edits) begin() bool {
	if e.Seq >= 0 {
		return false
	}
	e.Seq = time.Now().UnixMicro()
	return true
}

// before returns the number of the last edit that surely came before began.
func (e *edits) before(began, ended time.Time) int64 {
	seq := e.Seq
	if e.damaged.After(began) {
		seq--
	}
	// An edit from well after the check's end is one from before the clock was set back.
	from, to := began.UnixNano(), ended.Add(time.Minute).UnixNano()
	for _, line := range e.lines {
		if at := gjson.GetBytes(line, "at").Int(); from < at && at < to {
			seq = gjson.GetBytes(line, "seq").Int() - 1
		}
	}
	return seq
}

func (e *edits) add(who note.Actor, path string, at time.Time) error {
	e.Seq++
	line, err := json.Marshal(edit{e.Seq, at.UnixNano(), path, who})
	e.lines = slices.DeleteFunc(e.lines, func(old []byte) bool { return gjson.GetBytes(old, "path").Str == path })
	e.lines = slices.Insert(e.lines[:min(len(e.lines), maxPaths-1)], 0, line)
	return err
}

func (e *edits) since(seq int64) (paths []string) {
	for _, line := range e.lines {
		if gjson.GetBytes(line, "seq").Int() <= seq {
			break
		}
		paths = append(paths, gjson.GetBytes(line, "path").Str)
	}
	return paths
}

// by reports whether who was the last to change some path.
func (e *edits) by(who note.Actor) bool {
	return slices.ContainsFunc(e.lines, func(line []byte) bool {
		return who.Is(note.Actor{Session: gjson.GetBytes(line, "session_id").Str, Agent: gjson.GetBytes(line, "agent_id").Str})
	})
}
