package doctor

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/byline-dev/byline"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/harness/adapters"
)

// The managed folder is at a fixed path, so no test of the binary can fill it.
func TestManagedSettings(t *testing.T) {
	fixed := managedFolders
	t.Cleanup(func() { managedFolders = fixed })
	with := func(setting string) string { return strings.Replace(byline.Hooks(), "{", "{"+setting+",", 1) }
	const only = `"allowManagedHooksOnly": true`
	const allow = `"permissions": {"allow": ["mcp__vibescrobble"]}`
	const server = `{"mcpServers": {"vibescrobble": {"command": "byline", "args": ["mcp"]}}}`
	for name, c := range map[string]struct{ user, managed, want string }{
		"only its own hooks":         {byline.Hooks(), "{" + only + "}", "managed-settings.json allows only its own hooks"},
		"its own hooks are byline's": {"{}", with(only), ""},
		"the user cannot set that":   {with(only), "{}", ""},
		"it switches hooks off":      {with(`"disableAllHooks": false`), `{"disableAllHooks": true}`, "managed-settings.json switches off all hooks"},
		"it keeps hooks on":          {with(`"disableAllHooks": true`), `{"disableAllHooks": false}`, ""},
		"it leaves an event out":     {"{}", strings.Replace(byline.Hooks(), `"Stop"`, `"Setup"`, 1), "Stop does not run byline-hook; ask whoever manages"},
		"it leaves one to the user":  {byline.Hooks(), strings.Replace(with(only), `"Stop"`, `"Setup"`, 1), "Stop does not run byline-hook; ask whoever manages"},
		"a drop-in file":             {byline.Hooks(), "managed-settings.d/10-hooks.json = {" + only + "}", "10-hooks.json allows only its own hooks (allowManagedHooksOnly)"},
		"a hidden drop-in":           {byline.Hooks(), "managed-settings.d/.hooks.json = {" + only + "}", ""},
		"only its own servers":       {byline.Hooks(), `managed-mcp.json = {"mcpServers": {}}`, "managed-mcp.json allows only its own MCP servers"},
		"its own server is byline":   {byline.Hooks(), "managed-mcp.json = " + server, ""},
		"hooks only from plugins":    {byline.Hooks(), `{"strictPluginOnlyCustomization": ["hooks"]}`, "hooks only from plugins (strictPluginOnlyCustomization)"},
		"servers only from plugins":  {"{}", with(`"strictPluginOnlyCustomization": true`), "servers only from plugins (strictPluginOnlyCustomization)"},
		"skills only from plugins":   {byline.Hooks(), `{"strictPluginOnlyCustomization": ["skills"]}`, ""},
		"only its own permissions":   {with(allow), `{"allowManagedPermissionRulesOnly": true}`, "sets allowManagedPermissionRulesOnly"},
		"it allows the tool itself":  {byline.Hooks(), `{"allowManagedPermissionRulesOnly": true, ` + allow + "}", ""},
		"it is malformed":            {byline.Hooks(), "{", "managed-settings.json"},
	} {
		t.Run(name, func(t *testing.T) {
			user, folder := t.TempDir(), t.TempDir()
			t.Chdir(t.TempDir())
			t.Setenv("CLAUDE_CONFIG_DIR", user)
			t.Setenv("BYLINE_HOME", t.TempDir())
			managedFolders = map[string]string{runtime.GOOS: folder}
			testbed.Check(os.WriteFile(filepath.Join(user, "settings.json"), []byte(c.user), 0o600))
			file, content, named := strings.Cut(c.managed, " = ")
			if !named {
				file, content = "managed-settings.json", c.managed
			}
			testbed.Check(os.Mkdir(filepath.Join(folder, "managed-settings.d"), 0o700))
			testbed.Check(os.WriteFile(filepath.Join(folder, file), []byte(content), 0o600))
			testbed.Check(os.WriteFile(filepath.Join(user, ".claude.json"), []byte(server), 0o600))

			e := &exam{harness: adapters.Default()}
			for _, check := range harnessChecks(e, "") {
				check.run(e, t.Context())
			}
			var failures []string
			for _, f := range e.findings {
				if f.Status == Fail {
					failures = append(failures, f.Detail+"; "+f.Fix)
				}
			}
			if got := strings.Join(failures, "\n"); len(failures) != min(len(c.want), 1) || !strings.Contains(got, c.want) {
				t.Errorf("the failures are %q, want %q", failures, c.want)
			}
		})
	}
}
