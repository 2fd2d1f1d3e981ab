// Package adapters finds a harness's adapter by its name.
package adapters

import (
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/claudecode"
	"github.com/byline-dev/byline/internal/harness/codex"
	"github.com/byline-dev/byline/internal/harness/gemini"
)

// All returns every adapter, the default one first.
func All() []harness.Adapter {
	return []harness.Adapter{claudecode.Adapter{}, codex.Adapter{}, gemini.Adapter{}}
}

// Default returns the adapter for what names no harness: the files, records and
// hook commands of a byline that knew only one.
func Default() harness.Adapter { return All()[0] }

// Find returns the named adapter, or the default one for an empty name.
func Find(name harness.Name) (harness.Adapter, error) {
	var names []string
	for _, adapter := range All() {
		if name == adapter.Name() || name == "" {
			return adapter, nil
		}
		names = append(names, string(adapter.Name()))
	}
	return nil, fmt.Errorf("unknown harness %.40q: want one of %s", name, strings.Join(names, ", "))
}

// Of returns the adapter for a name that byline has stored.
func Of(name harness.Name) harness.Adapter {
	if adapter, err := Find(name); err == nil {
		return adapter
	}
	return Default()
}

// ShellSession returns the id of the session whose shell started this process, or "".
// One harness passes on the variables of another that started it, and nothing says
// which is the inner one. So with signs of two, there is no answer.
func ShellSession() string {
	var ids []string
	for _, adapter := range All() {
		if id, inShell := adapter.Profile().ShellSession(); inShell {
			ids = append(ids, id)
		}
	}
	if len(ids) != 1 {
		return ""
	}
	return ids[0]
}

// InShell reports whether any harness's shell started this process.
func InShell() bool {
	for _, adapter := range All() {
		if _, inShell := adapter.Profile().ShellSession(); inShell {
			return true
		}
	}
	return false
}

// CallID returns the id that a harness put in the _meta of an MCP call, and whether it did.
func CallID(meta map[string]any) (id any, given bool) {
	for _, adapter := range All() {
		if key := adapter.Profile().CallIDKey; key != "" {
			if id, given = meta[key]; given {
				return id, true
			}
		}
	}
	return nil, false
}

// ToolArguments returns the arguments of an MCP call without those that are a harness's own.
func ToolArguments(arguments []byte) string {
	kept := string(arguments)
	for _, adapter := range All() {
		kept = adapter.Profile().ToolArguments(kept)
	}
	return kept
}
