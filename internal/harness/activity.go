package harness

import "github.com/byline-dev/byline/internal/note/activity"

// Observer is an Adapter that can tell what an open session is doing from the
// harness's own files. That covers what fires no event, such as an interruption.
type Observer interface {
	// Observe returns what the files show and when they were written, or the zero Signal.
	Observe(OpenSession) activity.Signal
}

// OpenSession says where to look for a session.
type OpenSession struct {
	ID         string
	PID        int    // of the harness process, or zero
	Transcript string // the main agent's
}
