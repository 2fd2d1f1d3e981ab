package doctor

import (
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
)

var toolLists = map[string]bool{
	"name: a":    true,
	"tools:":     true,
	"tools: '*'": true,
	"tools: Read, mcp__vibescrobble__scrobble":           true,
	`tools: ["Read", "mcp__vibescrobble"]`:               true,
	"tools:\n  - Read\n\n  - mcp__vibescrobble__*\nx: 1": true,
	"tools:\n- Read\n- mcp__vibescrobble__scrobble":      true,
	"description: |\n  tools: Read":                      true,
	"disallowedTools: Write":                             true,
	"tools: Read, Grep":                                  false,
	"tools: []":                                          false,
	"tools: Read, Bash(git *)":                           false,
	"tools: Read # mcp__vibescrobble__scrobble":          false,
	"tools:\n  - Read\nnote: mcp__vibescrobble":          false,
	"tools: mcp__other__scrobble":                        false,
	"disallowedTools: mcp__vibescrobble":                 false,
}

func TestSubagentToolLists(t *testing.T) {
	for front, want := range toolLists {
		text := "---\n" + front + "\n---\ntools: in the prompt\n"
		for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")} {
			if got := mayCall(saved, standin.Tool); got != want {
				t.Errorf("%q: may call = %v", saved, got)
			}
		}
	}
}

func FuzzPromptNeverLimitsTools(f *testing.F) {
	for front := range toolLists {
		f.Add(front, "---\ntools: Read\n---")
	}
	f.Fuzz(func(t *testing.T, front, prompt string) {
		head := "---\n" + front + "\n---\n"
		if mayCall(head, standin.Tool) != mayCall(head+prompt, standin.Tool) {
			t.Errorf("the prompt %q changed the answer for %q", prompt, front)
		}
	})
}
