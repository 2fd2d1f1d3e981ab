package evidence

import (
	"time"

	"github.com/byline-dev/byline/internal/evidence/cmdline"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// Dialect is the language in which a command line is written.
type Dialect int

// The dialects.
const (
	Bash Dialect = iota
	PowerShell
)

// DirMeaning says which folder a harness reports for a command line.
type DirMeaning int

// The meanings of Command.Dir.
const (
	DirAtStart DirMeaning = iota // the line began there
	DirAtEnd                     // the line ended there, so it began there only if it has no cd
	DirReset                     // the harness went back there afterwards, so the line may have begun elsewhere
)

// Command is one line that an agent gave to a shell. Before it has run, only
// the first two groups of fields are set.
type Command struct {
	note.Actor
	ID string // the same before and after the line; empty if the harness has no call ids

	Line       string
	Dialect    Dialect
	Dir        string
	DirMeaning DirMeaning
	Home       string               // the folder that ~ stands for, if it is known
	Background bool                 // the agent asked not to wait for it
	Declared   []note.DeclaredCheck // from the user's config

	Output string // stdout and stderr together
	// StartCut means that Output lacks its start or its middle, and EndCut that
	// it lacks its end, where a runner prints its summary.
	StartCut, EndCut bool
	// Exit is nil unless the line ran to its end and the harness gave its status.
	Exit *int
	// TaskID is set if the line is still running, on request or after a timeout.
	TaskID   string
	Duration time.Duration // zero if the harness does not say
	End      time.Time
}

// Call names a command line, in the same way before and after it has run.
func (c Command) Call() string { return Digest(c.Session, c.Agent, c.ID, c.Line) }

func (c Command) line(projects workspace.Projects) cmdline.Line {
	line := cmdline.Line{Text: c.Line, PowerShell: c.Dialect == PowerShell, Dir: c.Dir, Declared: c.Declared, Home: c.Home, Projects: projects}
	switch c.DirMeaning {
	case DirAtEnd:
		line.DirIs = cmdline.AtEnd
	case DirReset:
		line.DirIs = cmdline.Reset
	}
	return line
}

func (c Command) ending() cmdline.Ending {
	if c.StillRunning() {
		return cmdline.Ending{}
	}
	return cmdline.Ending{Exit: c.Exit, Output: c.Output, Cut: c.StartCut || c.EndCut, EndKept: !c.EndCut}
}

// StillRunning reports whether the line has gone to the background.
func (c Command) StillRunning() bool { return c.Background || c.TaskID != "" }
