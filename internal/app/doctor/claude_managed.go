package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
)

// managedFolders is where an organisation keeps its policies on each system.
var managedFolders = map[string]string{
	"linux": "/etc/claude-code", "darwin": "/Library/Application Support/ClaudeCode", "windows": `C:\Program Files\ClaudeCode`,
}

const pluginOnly = "strictPluginOnlyCustomization"

// managedSettings returns the managed settings files, from the lowest precedence to the highest.
func managedSettings() []string {
	folder := managedFolders[runtime.GOOS]
	if folder == "" {
		return nil
	}
	paths := []string{filepath.Join(folder, "managed-settings.json")}
	dropIns, _ := fs.Glob(os.DirFS(folder), "managed-settings.d/[^.]*.json")
	for _, name := range dropIns {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

// managedServers returns the file that, if it exists, names the only servers that may run.
func managedServers() (path string, exists bool) {
	path = filepath.Join(managedFolders[runtime.GOOS], "managed-mcp.json")
	_, err := os.Stat(path)
	return path, err == nil && filepath.IsAbs(path)
}

func (e *claudeExam) readManagedServers() {
	path, exists := managedServers()
	if !exists {
		return
	}
	at := []string{"mcpServers", install.ServerName}
	if f, err := install.ReadServers(path, at); err != nil {
		e.add(Fail, "ask whoever manages that file to correct it", "%v", err)
	} else if entry := f.Get(at...); entry.Exists() {
		e.servers = []server{{source{File: f, scope: managed}, e.scrobbleTool(), entry}}
	}
}

// policy returns the managed file that switches a policy on, or lists a subject under it; or else "".
func (e *claudeExam) policy(name, subject string) (path string) {
	for _, s := range e.settings {
		switch value := s.Get(name); {
		case s.scope != managed:
		case value.Type == gjson.True, value.IsArray() && lists(value, subject):
			path = s.Path
		case value.Type == gjson.False:
			path = ""
		}
	}
	return path
}

// barredBy returns the policy that keeps a hook from running and the file that sets it, or else nothing.
func (e *claudeExam) barredBy(h hook) (policy, path string) {
	const managedOnly = "allowManagedHooksOnly"
	if path := e.policy(managedOnly, ""); path != "" && h.source.scope != managed {
		return managedOnly, path
	}
	if path := e.policy(pluginOnly, "hooks"); path != "" && h.source.scope != managed && h.source.plugin == "" {
		return pluginOnly, path
	}
	return "", ""
}

// dropBarredHooks leaves the hooks that may run. If none may, it leaves all, and checkSwitches says why.
func (e *claudeExam) dropBarredHooks() {
	allowed := slices.DeleteFunc(slices.Clone(e.hooks), func(h hook) bool {
		policy, _ := e.barredBy(h)
		return policy != ""
	})
	if len(allowed) > 0 {
		e.hooks = allowed
	}
}

func (e *claudeExam) checkSwitches() {
	if off, s := e.setting("disableAllHooks"); off.Bool() {
		e.add(Fail, "remove disableAllHooks from that file", "%s switches off all hooks", s.Path)
	}
	var first hook // with none wired, it stands for the one that the installer would write
	if len(e.hooks) > 0 {
		first = e.hooks[0]
	}
	switch policy, path := e.barredBy(first); policy {
	case "":
	case pluginOnly:
		e.add(Fail, "use byline as a plugin, or ask whoever manages that file to wire it there", "%s allows hooks only from plugins (%s)", path, policy)
	default:
		e.add(Fail, "ask whoever manages that file to wire byline there", "%s allows only its own hooks (%s)", path, policy)
	}
	e.passIfNoFinding("no setting switches hooks off")
}

func (e *claudeExam) checkServerPolicies(s server) {
	usable := func(other server) bool { return other.source.scope == managed }
	if path, exists := managedServers(); exists && !slices.ContainsFunc(e.servers, usable) {
		e.add(Fail, "ask whoever manages that file to add "+install.ServerName+" there", "%s allows only its own MCP servers", path)
	}
	if path := e.policy(pluginOnly, "mcp"); path != "" && s.source.plugin == "" && s.source.scope != managed {
		e.add(Fail, "use byline as a plugin alone, or ask whoever manages that file", "%s allows MCP servers only from plugins (%s)", path, pluginOnly)
	}
}
