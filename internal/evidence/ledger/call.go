package ledger

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

const callExt = ".call"

// call is a command line with a check, while it runs.
type call struct {
	Began time.Time         `json:"began"`
	Trees map[string]string `json:"trees"` // of each workspace at the start; empty where there is none

	// These are set once the line has gone to the background, since its end will come without them.
	note.Actor
	ID      string           `json:"id,omitempty"`
	Line    string           `json:"line,omitempty"`
	Dialect evidence.Dialect `json:"dialect,omitempty"`
	Dir     string           `json:"dir,omitempty"`
}

// callFile is named by the call's id, since another hook may rewrite the line.
func (l *Ledger) callFile(c evidence.Command) string {
	if c.ID != "" {
		c.Line = ""
	}
	return l.path(c.Call() + callExt)
}

// taskFile is a call's file once the line is a background task.
func (l *Ledger) taskFile(id string) string { return l.path(evidence.Digest(id) + callExt) }

func writeCall(path string, c call) error {
	line, err := seal(c)
	if err != nil {
		return err
	}
	return disk.Write(path, line)
}

// readCall returns the zero call for a file that is missing or damaged.
func readCall(path string) (call, error) {
	var c call
	data, err := disk.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && unseal(data, &c) != nil {
		return call{}, nil
	}
	return c, err
}

// Begin looks at the code before a line runs, at the time c.End. A line with no check touches no file.
func (l *Ledger) Begin(c evidence.Command) error {
	c, projectErr := l.inContext(c)
	roots := evidence.Roots(c, l.projectOf)
	if len(roots) == 0 {
		return nil
	}
	if err := l.prepare(); err != nil {
		return fmt.Errorf("cannot record evidence: %w", err)
	}
	r := l.NewReader()
	defer r.Close()
	start := call{Began: c.End, Trees: map[string]string{}}
	for _, root := range roots {
		start.Trees[root] = r.checkout(root).tree().ID
	}
	return errors.Join(writeCall(l.callFile(c), start), projectErr)
}

// inContext adds to a command what reading it needs of this machine. With an
// error, which is about the project's settings, the command goes on without them.
func (l *Ledger) inContext(c evidence.Command) (evidence.Command, error) {
	c.Home, _ = os.UserHomeDir()
	if l.isExcluded(c.Dir) {
		return c, nil
	}
	project, _, err := l.Project(c.Dir)
	c.Declared = slices.Concat(c.Declared, project.Checks)
	return c, err
}

// Awaits reports whether a line with a check has begun, and its end is not yet recorded.
func (l *Ledger) Awaits(c evidence.Command) bool {
	return !modified(l.callFile(c)).IsZero() || l.isTask(c)
}

// isTask reports whether a line was recorded as running, with its call's id as the task's.
func (l *Ledger) isTask(c evidence.Command) bool {
	return c.ID != "" && !modified(l.taskFile(c.ID)).IsZero()
}

// TaskEnd is a harness's word that a background task is over.
type TaskEnd struct {
	Session        string
	TaskID, CallID string // CallID may be empty
	Exit           *int   // nil if it was stopped
	End            time.Time
	Declared       []note.DeclaredCheck
	// Output returns what the line printed. It is called only for a task that byline saw start.
	Output func() (output string, startCut bool, err error)
}

// EndTask gives the checks of a background line their results, and returns them.
// Anyone can type a notification, so one for a task that Record did not see is ignored.
func (l *Ledger) EndTask(end TaskEnd) ([]note.Run, error) {
	path := l.taskFile(end.TaskID)
	task, err := readCall(path)
	if err != nil || task.Line == "" || !task.isEndedBy(end) {
		return nil, err
	}
	c := evidence.Command{
		Actor: task.Actor, ID: task.ID, Line: task.Line, Dialect: task.Dialect, Dir: task.Dir,
		Declared: end.Declared, Exit: end.Exit, End: end.End,
	}
	if end.Exit != nil {
		c.Output, c.StartCut, err = end.Output()
		c.EndCut = err != nil
	}
	runs, err := l.record(c, task)
	return runs, errors.Join(err, disk.Remove(path))
}

// isEndedBy goes by the call's id where there is one, as a task can outlive its session.
func (c call) isEndedBy(end TaskEnd) bool {
	if c.ID != "" && end.CallID != "" {
		return c.ID == end.CallID
	}
	return c.Session == end.Session
}

// endOwnTask ends a line that was seen running, and whose end has now come as any other line's does.
func (l *Ledger) endOwnTask(c evidence.Command) ([]note.Run, error) {
	output := func() (string, bool, error) {
		if c.EndCut {
			return c.Output, c.StartCut, io.ErrUnexpectedEOF
		}
		return c.Output, c.StartCut, nil
	}
	return l.EndTask(TaskEnd{Session: c.Session, TaskID: c.ID, CallID: c.ID, Exit: c.Exit, End: c.End, Declared: c.Declared, Output: output})
}
