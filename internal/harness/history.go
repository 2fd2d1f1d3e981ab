package harness

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// History reads the transcripts that a harness has left on the disk. It changes
// none of them. The hook never uses one, so the linker leaves them out of it.
type History interface {
	Name() Name
	// Dir returns the harness's own folder, which need not exist.
	Dir() (string, error)
	// Sessions lists the sessions in that folder.
	Sessions(dir string) []PastSession
	// Read gives a scan the records of one of a session's files, in the order of its rows.
	Read(scan *Scan, session PastSession, file string)
}

// PastSession is the transcripts of a main agent and of its subagents.
type PastSession struct {
	ID    string
	Files []string
}

// Record is one thing that a transcript says.
type Record struct {
	// Event always says who acted and where. Its Kind is Prompt, AfterCommand,
	// AfterEdit, AfterSubagent, Stop, or Other for a record with Usage, Cost or Gap.
	// Edits have only their Path, and a Command lacks its Actor, ID and End.
	Event Event
	At    time.Time
	// ID names an answer, a request or a cost. A copy has the same ID as its original.
	ID string
	// Copied means that a fork or a resume is known to have copied it from another session.
	Copied bool
	Branch string
	Spawn  Spawn // of the acting subagent, as far as its own transcript says
	// SubagentType is the type of Event.Subagent.
	SubagentType string

	// Usage is that of one request. It may come again under the same ID, with more output.
	Usage *Tokens
	Cost  *Cost
	// Gap means that the agent may have run or changed something that the transcript does not show.
	Gap bool
}

// Tokens counts what requests to a model used.
type Tokens struct {
	Input  int64 `json:"input"` // without Cached
	Cached int64 `json:"cached"`
	Output int64 `json:"output"` // with reasoning
}

// Cost is the running total that a harness recorded for one model in a session.
type Cost struct {
	// Series names the total. A resume may continue it, and a fork may inherit it.
	Series string
	Total  float64 // in US dollars
	// Added is what this file has added to the total since its last Cost of the series.
	// In the first Cost of a fork, that includes what it has inherited.
	Added float64
	// Origin is the session that a fork may have inherited from, and ForkedAt is when.
	Origin   string
	ForkedAt time.Time
}

// UserDir returns the folder that a variable names, or else one below the user's home.
func UserDir(variable string, below ...string) (string, error) {
	path := os.Getenv(variable)
	if filepath.IsAbs(path) {
		return path, nil
	}
	if path != "" {
		return "", fmt.Errorf("%s is %q: set it to an absolute path", variable, path)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the harness's folder: %w; set %s", err, variable)
	}
	return filepath.Join(append([]string{user}, below...)...), nil
}

// FilesBelow lists the files at any depth in a folder whose names have an ending.
func FilesBelow(dir, ending string) []string {
	var files []string
	// The separator makes the walk follow a folder that is itself a link.
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(path, ending) {
			files = append(files, path)
		}
		return nil
	})
	return files
}

// SubagentFiles lists the transcripts in the folder that Claude Code and Gemini
// CLI name after a session, beside its main transcript.
func SubagentFiles(transcript, sessionID string) []string {
	return FilesBelow(filepath.Join(filepath.Dir(transcript), sessionID), ".jsonl")
}
