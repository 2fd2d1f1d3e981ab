// Package activity is the rule for what a session is doing. The hook reports
// each change as a Signal, and Of turns the latest signals into an Activity.
package activity

import (
	"time"
)

// Activity is what a session is doing.
type Activity string

// The activities.
const (
	Working Activity = "working"
	Waiting Activity = "waiting" // for the person's permission or answer
	Idle    Activity = "idle"    // its turn is over, and it is still open
	Errored Activity = "errored" // its last turn ended because the model's API failed
	Died    Activity = "died"    // its process is gone, and did not say so
	Ended   Activity = "ended"
)

// NeedsPerson reports whether a session cannot go on, or could not finish, by itself.
func (a Activity) NeedsPerson() bool { return a == Waiting || a == Errored || a == Died }

// Report is a signal on its way from the hook to the journal. It is never Died.
type Report struct {
	Activity Activity `json:"activity"`
	Detail   string   `json:"detail"`
	Asks     string   `json:"asks"`   // the tool or the question that it waits on
	Title    string   `json:"title"`  // the start of a person's prompt
	Branch   string   `json:"branch"` // if the event looked
	// ByPerson marks a person's prompt. Nobody types one while a question is on the screen.
	ByPerson bool `json:"by_person"`
	// Reminder marks an Idle that may only repeat that the turn is over, and so hides no error.
	Reminder bool `json:"reminder"`
}

// Signal is what an agent is doing, and since when.
type Signal struct {
	Activity Activity
	Detail   string // what it waits for, or the harness's name for the error
	Asks     string // the tool or the question that it waits on, if that is known
	At       time.Time
}

// Session is what is known of a session.
type Session struct {
	Running bool      // a harness process has it open
	Turn    Signal    // the main agent's latest signal other than Ended; zero if it gave none
	EndedAt time.Time // of its latest Ended signal
	// Subagent is the latest signal of a subagent that was last heard waiting.
	Subagent Signal
	// Seen is what the harness's own files show now, if they show anything. It
	// covers what fires no event: an approval, a refusal and an interruption.
	Seen Signal
	// HeardAt is when any of its agents last gave a sign of life.
	HeardAt time.Time
}

const (
	// silence is how long a session can be working without a sign of life, when the
	// harness does not say. It is the most that a command may run in Claude Code.
	silence = 2 * time.Hour
	// fileLag is how long the harness's files may take to catch up with an event.
	fileLag = 5 * time.Second
	// fileTick is how much earlier than the write a file's time can be.
	fileTick = 4 * time.Millisecond
)

// Of returns a session's activity, with its detail and when it began.
func Of(s Session, now time.Time) Signal {
	switch {
	case s.Turn.Activity == Errored && (!s.Running || s.Seen.Activity != Waiting):
		return s.Turn // an exit does not hide that the work was cut short
	case s.Running:
		return ofOpen(s, now)
	case s.EndedAt.IsZero() && s.Turn.At.IsZero():
		return Signal{Activity: Ended, At: s.HeardAt} // from before byline kept signals
	case s.EndedAt.Before(s.Turn.At):
		return Signal{Activity: Died, At: s.HeardAt}
	}
	return Signal{Activity: Ended, At: s.EndedAt}
}

func ofOpen(s Session, now time.Time) Signal {
	heard := s.Turn
	// A subagent cannot still be asking if the session has been closed since.
	if s.Subagent.Activity == Waiting && heard.Activity != Waiting && s.Subagent.At.After(s.EndedAt) {
		heard = s.Subagent
	}
	filesLag := s.Seen.At.Add(fileTick).Before(heard.At) && now.Sub(heard.At) < fileLag
	switch {
	case s.Seen.Activity == heard.Activity && heard.Activity != "":
		return heard // which knows when it began
	case s.Seen.Activity != "" && !filesLag:
		return s.Seen
	case heard.Activity == "" || heard.Activity == Working && now.Sub(s.HeardAt) > silence:
		return Signal{Activity: Idle, At: s.HeardAt}
	}
	return heard
}
