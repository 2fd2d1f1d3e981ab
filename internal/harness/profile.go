package harness

import (
	"os"

	"github.com/tidwall/sjson"
)

// Profile holds the plain facts about one harness. The adapter, the installer
// and the doctor all read them here.
type Profile struct {
	Title   string // the name by which people know it
	Program string // its command
	// Resume is the argument that makes Program continue a session.
	Resume string
	// SessionStarts lists the ways in which it says that a session began.
	SessionStarts []string

	// FolderVariable moves the user's own files.
	FolderVariable string
	// ShellVariable is set in the shells that it starts. It holds the session's id if ShellHasID.
	ShellVariable string
	ShellHasID    bool

	// ToolPrefix begins the names of byline's MCP tools.
	ToolPrefix string
	// CallIDKey is the key in an MCP call's _meta that holds Event.CallID, if one does.
	CallIDKey string
	// OwnArgument is an argument that it adds to MCP calls, and that is not meant for the tool.
	OwnArgument string

	// TrustAdvice tells a user how to make it trust a project.
	TrustAdvice string
}

// Tool returns the name by which the harness knows one of byline's MCP tools.
func (p Profile) Tool(name string) string { return p.ToolPrefix + name }

// ResumeCommand returns the command line that continues a session.
func (p Profile) ResumeCommand(sessionID string) string {
	return p.Program + " " + p.Resume + " " + sessionID
}

// ShellSession reports whether one of the harness's shells started this process,
// with the session's id if the harness gives its shells that.
func (p Profile) ShellSession() (id string, inShell bool) {
	value := os.Getenv(p.ShellVariable)
	if p.ShellHasID {
		id = value
	}
	return id, value != ""
}

// ToolArguments returns a JSON object of arguments without the harness's own.
func (p Profile) ToolArguments(arguments string) string {
	if p.OwnArgument == "" {
		return arguments
	}
	kept, _ := sjson.Delete(arguments, p.OwnArgument) // it fails only on a malformed path
	return kept
}
