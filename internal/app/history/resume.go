package history

import (
	"os"

	"mvdan.cc/sh/v3/syntax"

	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/journal"
)

// WayBack is how to continue an agent's session.
type WayBack struct {
	Resume string `json:"resume"` // a shell command
	// DirGone is set when the folder in which the session began has been deleted,
	// as a worktree often is. Resume then starts in the project, or where it is typed.
	DirGone bool `json:"dir_gone,omitempty"`
}

// WayBackTo returns the way back into an agent's session.
func WayBackTo(a journal.Agent) WayBack {
	way := WayBack{Resume: adapters.Of(a.Harness).Profile().ResumeCommand(a.SessionID)}
	dir := a.Dir
	if dir != "" && !isDir(dir) {
		way.DirGone = true
		dir = a.Project
	}
	if quoted, err := syntax.Quote(dir, syntax.LangBash); err == nil && isDir(dir) {
		way.Resume = "cd " + quoted + " && " + way.Resume
	}
	return way
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
