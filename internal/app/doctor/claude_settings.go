package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/harness/claudecode"
)

const pluginTool = claudecode.PluginToolPrefix + "scrobble"

// claudeExam is the part of an exam that reads Claude Code's files.
type claudeExam struct {
	*exam
	pluginDir string
	claude    install.Claude
	state     *install.File
}

func (e *claudeExam) checks() []check {
	e.rules = rules{
		events:      install.OnPath.ClaudeEvents(false),
		essential:   essentialToClaude,
		environment: e.variables,
	}
	return []check{
		boundCheck("settings", e.readSettings),
		{"hooks", (*exam).checkEvents},
		boundCheck("hooks-enabled", e.checkSwitches),
		boundCheck("mcp", e.checkServer),
		boundCheck("permission", e.checkPermission),
		boundCheck("subagents", e.checkSubagents),
		boundCheck("waking", e.checkWaking),
	}
}

// essentialToClaude reports whether notes and evidence are wrong without a hook.
// With only these, byline backs no claim, but says nothing false.
func essentialToClaude(event, subject string) bool {
	switch event {
	case "PreToolUse":
		return strings.HasSuffix(subject, "__scrobble")
	case "PostToolUse", "PostToolUseFailure":
		return slices.Contains([]string{"Bash", "Edit", "MultiEdit", "Write", "NotebookEdit"}, subject)
	}
	return slices.Contains([]string{"SessionStart", "SubagentStart", "Stop", "SubagentStop", "SessionEnd"}, event)
}

// variables returns what Claude Code adds to the environment of a command from s.
func (e *claudeExam) variables(s source) []string {
	env := []string{"CLAUDE_PROJECT_DIR=" + e.place.Cwd, "CLAUDE_PLUGIN_ROOT=" + s.plugin, "CLAUDE_PID=" + strconv.Itoa(os.Getpid())}
	for _, settings := range e.settings {
		for name, value := range settings.Get("env").ForEach {
			if !settings.untrusted || name.Str == "BYLINE_HOME" {
				env = append(env, name.Str+"="+value.String())
			}
		}
	}
	return env
}

func (e *claudeExam) readSettings() {
	var err error
	if e.claude, err = install.Locate(); err != nil {
		e.add(Fail, "correct the environment", "%v", err)
		return
	}
	e.place = e.claude.Place
	const fix = "correct the file: Claude Code uses nothing in it until then"
	if e.state, err = install.ReadServers(e.claude.State, []string{"mcpServers"}); err != nil {
		e.add(Fail, fix, "%v", err)
	}
	var read []string
	addSettings := func(path string, scope install.Scope) {
		if slices.Contains(read, path) {
			return
		}
		read = append(read, path)
		if f, err := install.ReadSettings(path); err != nil {
			e.add(Fail, fix, "%v", err)
		} else {
			s := source{File: f, scope: scope, untrusted: (scope == install.Project || scope == install.Local) && !e.trusted()}
			e.settings = append(e.settings, s)
			e.addHooks(s)
		}
	}
	for _, scope := range install.Scopes {
		target, err := e.claude.Target(scope)
		if err != nil {
			continue // the user's home folder is no project
		}
		addSettings(target.Settings, scope)
		if f, err := install.ReadServers(target.Servers, target.ServerPath); err != nil {
			e.add(Fail, fix, "%v", err)
		} else if entry := f.Get(target.ServerPath...); entry.Exists() {
			e.servers = []server{{source{File: f, scope: scope, untrusted: scope == install.Project && !e.trusted()}, e.scrobbleTool(), entry}}
		}
	}
	addSettings(filepath.Join(e.claude.Cwd, ".claude", "settings.local.json"), install.Local)
	for _, path := range managedSettings() {
		addSettings(path, managed)
	}
	e.readManagedServers()
	for _, root := range e.plugins() {
		if err := e.addPlugin(root); err != nil {
			e.add(Fail, "install the plugin again", "%v", err)
		}
	}
	e.dropBarredHooks()
	e.passIfNoFinding("the files that Claude Code reads in %s are sound", e.claude.Cwd)
}

// trusted reports whether the user has told Claude Code to trust this project.
func (e *claudeExam) trusted() bool {
	return e.state != nil && e.state.Get(e.claude.ProjectPath("hasTrustDialogAccepted")...).Bool()
}

// plugins returns the roots of the byline plugins that are switched on.
func (e *claudeExam) plugins() []string {
	if e.pluginDir != "" {
		root, _ := filepath.Abs(e.pluginDir) // Locate has found the current directory
		return []string{root}
	}
	installed, err := install.ReadServers(filepath.Join(e.claude.Dir, "plugins", "installed_plugins.json"), nil)
	if err != nil {
		return nil
	}
	var roots []string
	for id, copies := range installed.Get("plugins").ForEach {
		if enabled, _ := e.setting("enabledPlugins", id.Str); strings.HasPrefix(id.Str, install.PluginPrefix) && enabled.Bool() {
			roots = append(roots, copies.Get("0.installPath").Str)
		}
	}
	return roots
}

func (e *claudeExam) addPlugin(root string) error {
	entry := []string{"mcpServers", install.ServerName}
	manifest, err := install.ReadServers(filepath.Join(root, ".claude-plugin", "plugin.json"), entry)
	if err != nil {
		return err
	}
	if manifest.Get("name").Str != "byline" {
		return fmt.Errorf("%s is not the byline plugin: give the root of a clone", root)
	}
	hooks, err := install.ReadSettings(filepath.Join(root, manifest.Get("hooks").Str))
	if err != nil {
		return err
	}
	e.addHooks(source{File: hooks, plugin: root})
	e.servers = append(e.servers, server{source: source{File: manifest, plugin: root}, tool: pluginTool, entry: manifest.Get(entry...)})
	return nil
}
