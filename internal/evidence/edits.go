package evidence

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/note"
)

// edit is the latest change that an agent made to one path.
type edit struct {
	Seq  int64  `json:"seq"`
	At   int64  `json:"at"` // Unix nanoseconds
	Path string `json:"path"`
	note.Actor
	// Guess marks a command that is not known to be harmless. It may have changed
	// any file or none, and Path is only the folder in which it ran.
	Guess bool `json:"guess,omitempty"`
}

// edits numbers the changes that agents make to a workspace. A check with no tree
// is fresh while Seq is the number that it noted. So no step of the clock can hide
// an edit, and a file that is lost or begun again leaves every such check stale.
type edits struct {
	Root    string `json:"root"`
	Seq     int64  `json:"seq"`
	CodeSeq int64  `json:"code_seq"` // the last edit of anything but prose
	Marks   int64  `json:"marks"`    // how many of the workspace's marks Seq accounts for
	// Byproducts is a tree of the untracked files that checks have left behind.
	Byproducts string `json:"byproducts,omitempty"`

	lines   [][]byte  // of edit, newest first; left encoded, as the hook needs few
	damaged time.Time // when the file was last written, if it cannot be read
	unsaved bool
}

const noEdits = -1 // the Seq of a workspace that has no file

// mark announces an edit before the ledger's lock is taken. If the hook then dies
// or cannot write, the mark still counts as an edit of unknown files.
func (l *Ledger) mark(root string) error {
	if err := disk.Mkdir(l.dir); err != nil {
		return err
	}
	return appendTo(l.file(root, "", marksExt), []byte{0})
}

// loadEdits reads a workspace's edits. The caller is about to record ownMarks of its marks.
func (l *Ledger) loadEdits(root string, ownMarks int64) (*edits, error) {
	path := l.file(root, "", editsExt)
	e := &edits{Root: root, Seq: noEdits}
	var err error
	e.lines, err = unseal(path, e)
	if errors.Is(err, errDamaged) {
		e.damaged, err = modified(path), nil
	}
	marks := size(l.file(root, "", marksExt))
	if e.Seq != noEdits && (marks < e.Marks || marks > e.Marks+ownMarks) {
		e.add(edit{Path: ".", Guess: true, At: modified(l.file(root, "", marksExt)).UnixNano()})
	}
	e.Marks = marks
	return e, err
}

func (l *Ledger) saveEdits(e *edits) error {
	if !e.unsaved {
		return nil
	}
	return seal(l.file(e.Root, "", editsExt), e, e.lines)
}

// startIfNew numbers a new file past any that it replaces.
func (e *edits) startIfNew() {
	if e.Seq == noEdits {
		e.Seq = time.Now().UnixMicro()
		e.CodeSeq = e.Seq
		e.unsaved = true
	}
}

// seqAt returns the number of the last edit that surely came before a line began.
func (e *edits) seqAt(began, ended time.Time) int64 {
	seq := e.Seq
	if e.damaged.After(began) {
		seq--
	}
	// An edit from well after the line's end is one from before the clock was set back.
	from, to := began.UnixNano(), ended.Add(time.Minute).UnixNano()
	for _, line := range e.lines {
		if at := gjson.GetBytes(line, "at").Int(); from < at && at < to {
			seq = gjson.GetBytes(line, "seq").Int() - 1
		}
	}
	return seq
}

func (e *edits) add(change edit) {
	e.Seq++
	change.Seq = e.Seq
	if change.Guess || !isProse(change.Path) {
		e.CodeSeq = e.Seq
	}
	line, _ := json.Marshal(change) // strings and numbers cannot fail
	e.lines = slices.DeleteFunc(e.lines, func(old []byte) bool { return gjson.GetBytes(old, "path").Str == change.Path })
	e.lines = slices.Insert(e.lines[:min(len(e.lines), maxPaths-1)], 0, line)
	e.unsaved = true
}

// since returns the edits after the one numbered seq, newest first.
func (e *edits) since(seq int64) (later []edit) {
	for _, line := range e.lines {
		change := decodeEdit(gjson.ParseBytes(line))
		if change.Seq <= seq {
			break
		}
		later = append(later, change)
	}
	return later
}

func pathsOf(changes []edit) (paths []string) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}
