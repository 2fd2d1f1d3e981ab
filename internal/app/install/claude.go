package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline"
	"github.com/byline-dev/byline/internal/app/settings"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/claudecode"
	"github.com/byline-dev/byline/internal/home"
)

// PluginPrefix begins the plugin's id, whichever marketplace it came from.
const PluginPrefix = "byline@"

// PluginHook is the command in the plugin's hooks.json. Both sh and PowerShell read
// it, and each finds its own launcher: see plugin/hook.sh.
const PluginHook = `(. "${CLAUDE_PLUGIN_ROOT}/plugin/hook${variable:-.sh}"); exit 0`

var (
	allowPath = []string{"permissions", "allow"}
	pinPath   = []string{"env", "BYLINE_HOME"}
)

// Claude is where Claude Code looks when it starts in the current directory.
type Claude struct {
	Place
	Dir   string // ~/.claude, or CLAUDE_CONFIG_DIR
	State string // .claude.json, which Claude Code writes while it runs
}

// Locate finds Claude Code's files. They need not exist.
func Locate() (c Claude, err error) {
	if c.Dir, err = harness.UserDir(claudecode.Profile.FolderVariable, ".claude"); err != nil {
		return c, err
	}
	c.State = filepath.Join(c.Dir, ".claude.json")
	if os.Getenv(claudecode.Profile.FolderVariable) == "" {
		c.State = c.Dir + ".json"
	}
	// Claude Code prefers the file's older name wherever that exists.
	if older := filepath.Join(c.Dir, ".config.json"); exists(older) {
		c.State = older
	}
	c.Place, err = here()
	return c, err
}

// ProjectPath is the path, within State, of what it holds for this project.
func (c Claude) ProjectPath(keys ...string) []string {
	return slices.Concat([]string{"projects", filepath.ToSlash(c.Root)}, keys)
}

// Target is the two files that make up a scope.
type Target struct {
	Settings   string   // holds the hooks and the permission
	Servers    string   // holds the MCP server
	ServerPath []string // where in Servers
}

// Target returns a scope's files.
func (c Claude) Target(scope Scope) (Target, error) {
	server := []string{"mcpServers", ServerName}
	switch scope {
	case User:
		return Target{Settings: filepath.Join(c.Dir, "settings.json"), Servers: c.State, ServerPath: server}, nil
	case Local:
		return Target{Settings: filepath.Join(c.Root, ".claude", "settings.local.json"), Servers: c.State, ServerPath: c.ProjectPath(server...)}, nil
	case Project:
		dir, err := c.folderFor(scope, c.Dir, ".claude")
		return Target{Settings: filepath.Join(dir, "settings.json"), Servers: filepath.Join(c.Cwd, ".mcp.json"), ServerPath: server}, err
	}
	return Target{}, fmt.Errorf("--scope is %q: use user, project or local", scope)
}

// ReadSettings reads a settings file, and refuses one that Claude Code would
// ignore for its syntax or for the shape of the parts that byline uses.
func ReadSettings(path string) (*File, error) {
	f, err := readJSON(path, utf16Too)
	if err != nil {
		return nil, err
	}
	return f.checked(f.Expect(settings.Object, "env"), f.Expect(settings.Array, allowPath...), f.expectHooks(OnPath.ClaudeEvents(true)))
}

// ReadServers reads a file of MCP servers, where byline's belongs at entry.
func ReadServers(path string, entry []string) (*File, error) {
	f, err := readJSON(path, plainJSON)
	if err != nil {
		return nil, err
	}
	return f.checked(f.Expect(settings.Object, entry...))
}

// ClaudeEvents returns hooks.json, in order, with p's hook as the command. With
// waking it adds the entries that wake a session when an outside run ends.
func (p Programs) ClaudeEvents(waking bool) []Event {
	var events []Event
	for name, groups := range gjson.Get(byline.Hooks(), "hooks").ForEach {
		event := Event{Name: name.Str}
		if err := json.Unmarshal([]byte(groups.Get("0").Raw), &event); err != nil {
			panic(err) // hooks.json is compiled in
		}
		event.Hooks[0] = p.claudeHook(event.Hooks[0], p.Hook)
		events = append(events, event)
	}
	if !waking {
		return events
	}
	// A change of folder, or another hook's list of paths, drops a watch that is not named again.
	watch := p.claudeHook(Hook{Type: "command", Timeout: 10}, p.Byline, "wake", "--watch")
	for _, name := range []string{"SessionStart", "CwdChanged", "FileChanged"} {
		events = append(events, Event{Name: name, Hooks: []Hook{watch}})
	}
	wake := Hook{Type: "command", Async: true, AsyncRewake: true, RewakeMessage: "byline:", RewakeSummary: "byline: a run has ended"}
	wake = p.claudeHook(wake, p.Byline, "wake")
	events = append(events, Event{Name: "SessionStart", Matcher: "resume|clear", Hooks: []Hook{wake}})
	for _, name := range []string{"FileChanged", "Stop", "UserPromptSubmit"} {
		events = append(events, Event{Name: name, Hooks: []Hook{wake}})
	}
	return events
}

// claudeHook gives an entry its command. On Windows that is started without a
// shell, since the shell is Git Bash or PowerShell and no quoting suits both.
func (p Programs) claudeHook(h Hook, program string, args ...string) Hook {
	if p.Windows {
		h.Command = program
		h.Args = append([]string{}, args...)
	} else {
		h.Command = strings.Join(append([]string{Quote(program)}, args...), " ")
	}
	return h
}

// Rules reports whether a list of permissions ("allow", "ask" or "deny") covers tool.
func (f *File) Rules(list, tool string) bool {
	return slices.ContainsFunc(f.Get("permissions", list).Array(), func(r gjson.Result) bool {
		acrossServers := strings.Contains(r.Str, "*") && strings.Count(r.Str, "__") <= 1
		if list == "allow" && acrossServers {
			return false // only a denial or a question can reach across servers
		}
		return Covers(r.Str, tool)
	})
}

// Covers reports whether a permission, or an entry in a subagent's tools, takes
// in an MCP tool: by its name, its server's, or a trailing wildcard.
func Covers(rule, tool string) bool {
	if stem, wild := strings.CutSuffix(rule, "*"); wild {
		return strings.HasPrefix(tool, stem)
	}
	return rule == tool || rule+"__scrobble" == tool
}

// pinnedHome returns the BYLINE_HOME that a settings file gives its sessions, if any.
func (f *File) pinnedHome() string {
	path, err := home.ExpandTilde(f.Get(pinPath...).Str)
	if err != nil || path == "" {
		return ""
	}
	return filepath.Clean(path)
}

func (f *File) enablesPlugin() bool {
	for id, enabled := range f.Get("enabledPlugins").ForEach {
		if strings.HasPrefix(id.Str, PluginPrefix) && enabled.Bool() {
			return true
		}
	}
	return false
}
