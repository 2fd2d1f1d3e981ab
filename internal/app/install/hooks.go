package install

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/byline-dev/byline"
)

// Event is one event's entry in hooks.json.
type Event struct {
	Name    string `json:"-"`
	Matcher string `json:"matcher,omitempty"`
	Hooks   []hook `json:"hooks"`
}

type hook struct {
	Type    string   `json:"type"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitzero"`
	Timeout int      `json:"timeout,omitempty"`
}

// Events returns hooks.json, in order, with p's hook as the command.
func (p Programs) Events() []Event {
	var events []Event
	for name, groups := range gjson.Get(byline.Hooks(), "hooks").ForEach {
		event := Event{Name: name.Str}
		if err := json.Unmarshal([]byte(groups.Get("0").Raw), &event); err != nil {
			panic(err) // hooks.json is compiled in
		}
		if h := &event.Hooks[0]; p.Direct {
			h.Command, h.Args = p.Hook, []string{}
		} else {
			h.Command = Quote(p.Hook)
		}
		events = append(events, event)
	}
	return events
}

// Quote makes a path one word for /bin/sh. It returns "" if it cannot be one.
func Quote(path string) string {
	word, _ := syntax.Quote(path, syntax.LangPOSIX)
	return word
}

var (
	hookName   = regexp.MustCompile(`(^|[/\\])byline-hook(\.exe)?$`)
	serverName = regexp.MustCompile(`(^|[/\\])byline(\.exe)?$`)
)

// HookProgram returns the word that names byline-hook in a hook entry, as
// written, or "" if the entry is not byline's. A command that does anything
// more than run the hook belongs to whoever wrote it.
func HookProgram(entry gjson.Result) string {
	word := entry.Get("command").Str
	if !entry.Get("args").Exists() {
		script, err := syntax.NewParser().Parse(strings.NewReader(word), "")
		if err != nil || len(script.Stmts) != 1 {
			return ""
		}
		call, ok := script.Stmts[0].Cmd.(*syntax.CallExpr)
		if !ok || len(call.Args) != 1 {
			return ""
		}
		word = word[call.Args[0].Pos().Offset():call.Args[0].End().Offset()]
	}
	if !hookName.MatchString(strings.Trim(word, `'"`)) {
		return ""
	}
	return word
}

// IsServer reports whether an entry of mcpServers starts byline.
func IsServer(entry gjson.Result) bool { return serverName.MatchString(entry.Get("command").Str) }

// HasHooks reports whether the hooks of a settings file include byline's.
func HasHooks(hooks gjson.Result) bool {
	for _, groups := range hooks.ForEach {
		for _, entry := range groups.Get("#.hooks|@flatten").Array() {
			if HookProgram(entry) != "" {
				return true
			}
		}
	}
	return false
}
