// Package harness is the boundary between byline and the programs that run
// agents. An Adapter turns one harness's payload into an Event, and a Reply into
// what that harness reads. So the hook knows no harness's JSON or tool names.
// A Profile holds the plain facts. How settings are edited is in app/install.
//
// Each adapter is a sub-package, and package adapters finds one by its name.
package harness

import (
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence"
)

// Name names a harness in commands, files and records.
type Name string

// The harnesses.
const (
	ClaudeCode Name = "claude-code"
	Codex      Name = "codex"
	Gemini     Name = "gemini"
)

// Adapter is what byline knows about one harness.
type Adapter interface {
	Name() Name
	Profile() Profile
	// Parse reads a payload, which is a JSON object. It fails only if it cannot
	// tell which event this is. Other faults go into Event.Fault.
	Parse(payload gjson.Result) (*Event, error)
	// Encode returns the JSON object that gives a reply to an event, or "" if there
	// is nothing to say. It drops the parts that the event cannot carry.
	Encode(*Event, Reply) string
	// Model returns the acting agent's model and effort, each "" if unknown. It
	// may read a transcript, so call it only when the answer is needed.
	Model(*Event) (model, effort string)
	// Spawn says who started a subagent, given the subagent's own transcript. An
	// error says why the parent is unknown and holds no path. Task may be set even then.
	Spawn(transcript string) (Spawn, error)
}

// Poller is an Adapter whose harness does not report the end of every command.
type Poller interface {
	// Poll fills in what has become of a command, from its agent's transcript. If it
	// has not ended, its TaskID is its ID. The result is false if it was refused.
	Poll(transcript string, c *evidence.Command) (ran bool)
}

// Spawn is how a subagent came to be.
type Spawn struct {
	ParentID string // the parent's agent id; empty for the main agent
	Task     string
}
