package doctor

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/standin"
)

const pluginTool = "mcp__plugin_byline_" + install.ServerName + "__scrobble"

// managed is the scope of the settings that an organisation sets.
const managed install.Scope = "managed"

var managedFolders = map[string]string{
	"linux": "/etc/claude-code", "darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`,
}

// source is a file that Claude Code reads, or a plugin's.
type source struct {
	*install.File
	scope   install.Scope
	plugin  string // the plugin's root
	foreign bool   // it may have come with a project that the user has not trusted
}

// reinstall is the fix for a bad entry in the source.
func (s source) reinstall() string {
	switch {
	case s.plugin != "":
		return "install the plugin again, from a clone where you have run `make build`"
	case s.scope == managed:
		return "ask whoever manages " + s.Path
	}
	return "run `" + s.scope.Command() + "`"
}

// rebuild is the fix for a bad binary that the source names.
func (s source) rebuild() string {
	switch s.scope {
	case install.Project:
		return "run `make install`, put its folder on PATH, then " + s.reinstall()
	case install.User, install.Local:
		return "run `make install`, then " + s.reinstall()
	}
	return s.reinstall()
}

// hook is one of byline's hook entries.
type hook struct {
	source
	event, matcher string
	entry          gjson.Result
}

// server is the MCP entry that Claude Code would start.
type server struct {
	source
	tool  string
	entry gjson.Result
}

func (e *exam) readSettings(context.Context) {
	var err error
	if e.claude, err = install.Locate(); err != nil {
		e.add(Fail, "correct the environment", "%v", err)
		return
	}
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
			s := source{File: f, scope: scope, foreign: (scope == install.Project || scope == install.Local) && !e.trusted()}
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
			e.servers = []server{{source{File: f, scope: scope, foreign: scope == install.Project && !e.trusted()}, standin.Tool, entry}}
		}
	}
	addSettings(filepath.Join(e.claude.Cwd, ".claude", "settings.local.json"), install.Local)
	if folder := managedFolders[runtime.GOOS]; folder != "" {
		addSettings(filepath.Join(folder, "managed-settings.json"), managed)
	}
	for _, root := range e.plugins() {
		if err := e.addPlugin(root); err != nil {
			e.add(Fail, "install the plugin again", "%v", err)
		}
	}
	// With none of byline's there, checkSwitches says why the others do not run.
	if own := e.managedHooks(); len(own) > 0 && e.onlyManagedHooks() != "" {
		e.hooks = own
	}
	e.otherwise("the files that Claude Code reads in %s are sound", e.claude.Cwd)
}

// trusted reports whether the user has told Claude Code to trust this project.
func (e *exam) trusted() bool {
	return e.state != nil && e.state.Get(e.claude.ProjectPath("hasTrustDialogAccepted")...).Bool()
}

// setting returns a setting's value in the source that wins.
func (e *exam) setting(path ...string) (gjson.Result, source) {
	for _, s := range slices.Backward(e.settings) {
		if value := s.Get(path...); value.Exists() {
			return value, s
		}
	}
	return gjson.Result{}, source{}
}

// managedHooks returns byline's hooks in the managed settings.
func (e *exam) managedHooks() []hook {
	return slices.DeleteFunc(slices.Clone(e.hooks), func(h hook) bool { return h.scope != managed })
}

// onlyManagedHooks returns the file that allows no hooks but its own, if one does.
func (e *exam) onlyManagedHooks() (path string) {
	if only, s := e.setting("allowManagedHooksOnly"); only.Bool() && s.scope == managed {
		return s.Path
	}
	return ""
}

func (e *exam) addHooks(s source) {
	for event, groups := range s.Get("hooks").ForEach {
		for _, group := range groups.Array() {
			for _, entry := range group.Get("hooks").Array() {
				if install.HookProgram(entry) != "" {
					e.hooks = append(e.hooks, hook{s, event.Str, group.Get("matcher").Str, entry})
				}
			}
		}
	}
}

// plugins returns the roots of the byline plugins that are switched on.
func (e *exam) plugins() []string {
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

func (e *exam) addPlugin(root string) error {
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
	e.servers = append(e.servers, server{source{File: manifest, plugin: root}, pluginTool, manifest.Get(entry...)})
	return nil
}
