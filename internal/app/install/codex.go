package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/codex"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// CodexServerPath is where byline's server is in Codex's config.toml.
var CodexServerPath = []string{"mcp_servers", ServerName}

// CodexTrustAdvice is how a user lets Codex run byline's hooks.
const CodexTrustAdvice = "start codex, and trust byline's hooks when it asks or under /hooks"

// Codex is where Codex looks when it starts in the current directory.
type Codex struct {
	Place
	Dir string // ~/.codex, or CODEX_HOME
}

// LocateCodex finds Codex's files. They need not exist.
func LocateCodex() (c Codex, err error) {
	if c.Dir, err = harness.UserDir(codex.Profile.FolderVariable, ".codex"); err != nil {
		return c, err
	}
	c.Place, err = here()
	return c, err
}

// Files returns a scope's hooks.json and config.toml.
func (c Codex) Files(scope Scope) (hooks, config string, err error) {
	dir, err := c.folderFor(scope, c.Dir, ".codex")
	return filepath.Join(dir, "hooks.json"), filepath.Join(dir, "config.toml"), err
}

// CodexEvents returns byline's entries for Codex's hooks.json. Any change to one
// withdraws the trust that each user has given it.
func (p Programs) CodexEvents() []Event {
	event := func(name, matcher string, timeout int) Event {
		return Event{Name: name, Matcher: matcher, Hooks: []Hook{{Type: "command", Command: p.GuardedHook(harness.Codex), Timeout: timeout}}}
	}
	const usual, atEnd = 10, 3 // seconds; Codex allows no more when a session or turn is cut short
	return []Event{
		event("SessionStart", "", usual),
		event("SubagentStart", "", usual),
		event("UserPromptSubmit", "", usual),
		event("PreToolUse", "^("+codex.Profile.ToolPrefix+".+|Bash)$", usual),
		event("PermissionRequest", "", usual),
		event("PostToolUse", "", usual),
		event("Interrupt", "", atEnd),
		event("Stop", "", usual),
		event("SubagentStop", "", usual),
		event("SessionEnd", "", atEnd),
	}
}

// ReadCodexHooks reads one of Codex's hooks.json files.
func ReadCodexHooks(path string) (*File, error) {
	f, err := readJSON(path, plainJSON)
	if err != nil {
		return nil, err
	}
	return f.checked(f.expectHooks(OnPath.CodexEvents()))
}

// CodexAllows reports whether a server's entry lets a tool run without approval.
func CodexAllows(server gjson.Result, tool string) bool {
	if own := server.Get("tools").Get(tool).Get("approval_mode"); own.Exists() {
		return own.Str == "approve"
	}
	return server.Get("default_tools_approval_mode").Str == "approve"
}

type codexInstaller struct {
	Codex
	hooksPath, configPath string
	hooks, server         gjson.Result // before the job
	inlineHooks           bool         // config.toml has hooks of its own
}

func (c *codexInstaller) hooksFile(scope Scope) (string, error) {
	hooks, _, err := c.Files(scope)
	return hooks, err
}

func (c *codexInstaller) begin(j *Job) (err error) {
	if c.hooksPath, c.configPath, err = c.Files(j.Scope); err != nil {
		return err
	}
	config, err := ReadTOML(c.configPath)
	if err != nil {
		return err
	}
	c.hooks = hooksIn(c.hooksPath)
	c.server = config.Get(CodexServerPath...)
	for _, groups := range config.Get("hooks").ForEach {
		// An event is a list. The table hooks.state only records trust.
		c.inlineHooks = c.inlineHooks || groups.IsArray() && len(groups.Array()) > 0
	}
	return nil
}

func (c *codexInstaller) allowed() bool { return CodexAllows(c.server, "scrobble") }

func (c *codexInstaller) parts(j *Job) []part {
	var events []Event
	if !j.Remove {
		events = j.Programs.CodexEvents()
	}
	return []part{
		{read: func() (*File, error) { return ReadCodexHooks(c.hooksPath) }, change: func(e *Edit) error { e.setHooks(events); return nil }},
		{read: func() (*File, error) { return ReadTOML(c.configPath) }, change: func(e *Edit) error { return c.changeServer(j, e) }},
	}
}

// changeServer keeps whatever else the user has put in byline's entry.
func (*codexInstaller) changeServer(j *Job, e *Edit) error {
	entry := e.Get(CodexServerPath...)
	switch {
	case j.Remove && IsServer(entry):
		return e.removeTOML(CodexServerPath...)
	case j.Remove:
		return nil
	case entry.Exists() && !IsServer(entry):
		return fmt.Errorf("%s: another MCP server is named %s; rename or remove it", e.Path, ServerName)
	}
	var errs []error
	set := func(value any, keys ...string) {
		errs = append(errs, e.setTOML(value, at(CodexServerPath, keys...)...))
	}
	set(j.Programs.Byline, "command")
	set([]string{"mcp"}, "args")
	// Codex passes a server only the variables that it names, and its hooks all of them.
	if passed, _ := entry.Get("env_vars").Value().([]any); !slices.Contains(passed, any("BYLINE_HOME")) {
		set(append(passed, "BYLINE_HOME"), "env_vars")
	}
	if !entry.Exists() { // otherwise the model is not shown the tool until it searches
		set([]string{"deferred"}, "omit_tools_from")
	}
	if j.Allow {
		set("approve", "tools", "scrobble", "approval_mode")
	}
	if j.Allow && j.hasSource {
		set("approve", "tools", stamp.AwaitTool, "approval_mode")
	}
	return cmp.Or(errs...)
}

func (c *codexInstaller) notes(j *Job) []string {
	if j.Remove {
		if precedesOthers(c.hooks) {
			return []string{"Codex trusts a hook by its place in " + c.hooksPath + ", so it will ask again about those that came after byline's."}
		}
		return nil
	}
	notes := []string{"Codex skips a hook until you trust it, and `codex exec` does not say so: " + CodexTrustAdvice + "."}
	if c.inlineHooks {
		notes = append(notes, "Codex will warn at each start that it loads hooks from both "+c.hooksPath+" and "+c.configPath+
			". All of them still run. To end the warning, move your own hooks from config.toml into hooks.json.")
	}
	if j.customHome() {
		notes = append(notes, "Start Codex with BYLINE_HOME set as it is now, or its sessions will use the default home.")
	}
	return notes
}

// precedesOthers reports whether any event has another hook after one of byline's.
func precedesOthers(hooks gjson.Result) bool {
	for _, groups := range hooks.ForEach {
		entries := groups.Get("#.hooks|@flatten").Array()
		if ours := slices.IndexFunc(entries, isOurs); ours >= 0 && slices.ContainsFunc(entries[ours:], isForeign) {
			return true
		}
	}
	return false
}
