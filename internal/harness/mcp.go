package harness

import (
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/jsontext"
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
	all := gjson.Parse(arguments)
	if m.OwnArgument == "" || !all.Get(m.OwnArgument).Exists() {
		return arguments
	}
	kept := jsontext.Object()
	for key, value := range all.ForEach {
		if key.Str != m.OwnArgument {
			kept = kept.Raw(key.Str, value.Raw)
		}
	}
	return kept.End()
}
