package harness

import (
	"github.com/tidwall/sjson"
)

// MCP is what a harness adds to a call that it makes to an MCP server.
type MCP struct {
	// CallIDKey is the key in the call's _meta that holds Event.CallID, if one does.
	CallIDKey string
	// OwnArgument is an argument that is meant for the harness and not for the tool.
	OwnArgument string
}

// ToolArguments returns a JSON object of arguments without the harness's own.
func (m MCP) ToolArguments(arguments string) string {
	if m.OwnArgument == "" {
		return arguments
	}
	kept, _ := sjson.Delete(arguments, m.OwnArgument) // it fails only on a malformed path
	return kept
}
