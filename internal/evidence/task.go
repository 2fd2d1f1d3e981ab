package evidence

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

// task is a command line that is running in the background.
type task struct {
	note.Actor
	CallID  string    `json:"call_id,omitempty"`
	Line    string    `json:"line"`
	Dialect Dialect   `json:"dialect,omitempty"`
	Dir     string    `json:"dir"`
	Began   time.Time `json:"began"`
	Start   start     `json:"start"`
	// Record is the id under which its checks are recorded as still running.
	Record string `json:"record"`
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

func (l *Ledger) taskFile(id string) string { return l.path(digest(id) + taskExt) }

// EndTask gives the checks of a background line their results, and returns them.
// Anyone can type a notification, so one for a task that Record did not see is ignored.
func (l *Ledger) EndTask(end TaskEnd) ([]Finished, error) {
	var t task
	path := l.taskFile(end.TaskID)
	_, err := unseal(path, &t)
	if err != nil && !errors.Is(err, errDamaged) {
		return nil, err
	}
	if t.Record == "" || !t.isEndedBy(end) {
		return nil, nil
	}
	c := Command{
		Actor: t.Actor, ID: t.CallID, Line: t.Line, Dialect: t.Dialect, Dir: t.Dir, Declared: end.Declared,
		Exit: end.Exit, Duration: end.End.Sub(t.Began), End: end.End,
	}
	if end.Exit != nil {
		c.Output, c.StartCut, err = end.Output()
		c.EndCut = err != nil
	}
	r := l.newRecording(c)
	r.id, r.replaces, r.start = digest(t.Record, "ended"), t.Record, t.Start
	finished, err := r.record()
	return finished, errors.Join(err, remove(path))
}

// isEndedBy goes by the call's id where there is one, as a task can outlive its session.
func (t task) isEndedBy(end TaskEnd) bool {
	if t.CallID != "" && end.CallID != "" {
		return t.CallID == end.CallID
	}
	return t.Session == end.Session
}

// Awaits reports whether a line with a check has begun, and its end is not yet recorded.
func (l *Ledger) Awaits(c Command) bool {
	_, err := os.Lstat(l.startFile(c))
	return err == nil || l.isTask(c)
}

// isTask reports whether a line was recorded as running, with its call's id as the task's.
func (l *Ledger) isTask(c Command) bool {
	_, err := os.Lstat(l.taskFile(c.ID))
	return c.ID != "" && err == nil
}

func (l *Ledger) endOwnTask(c Command) ([]Finished, error) {
	output := func() (string, bool, error) {
		if c.EndCut {
			return c.Output, c.StartCut, io.ErrUnexpectedEOF
		}
		return c.Output, c.StartCut, nil
	}
	return l.EndTask(TaskEnd{Session: c.Session, TaskID: c.ID, CallID: c.ID, Exit: c.Exit, End: c.End, Declared: c.Declared, Output: output})
}
