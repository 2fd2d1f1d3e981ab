//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

var installScripts = rig.Scripts{
	"settings": {rig.Scrobble("hello")},
	"plugin":   {rig.Call(rig.PluginTool, standin.Fields{"text": "hello"})},
}

// postsOneStampedNote runs a script, and requires one account with one note.
func postsOneStampedNote(b *testbed.Bed, r *rig.Rig, script string, args ...string) {
	b.T.Helper()
	session := r.Run(script, args...)
	if len(session.Results) != 1 || session.Results[0].IsError {
		b.T.Fatalf("the model saw %+v\n%s", session.Results, session.Stderr)
	}
	b.Run("sync")
	agents, notes := b.Agents(), b.Log()
	if len(agents) != 1 || len(notes) != 1 {
		b.T.Fatalf("agents %+v, notes %+v", agents, notes)
	}
	if a, n := agents[0], notes[0]; a.SessionID != session.ID || a.Status != "closed" || n.DID != a.DID || n.Turn != session.Results[0].ID || n.Model == "" || n.Status != "published" {
		b.T.Errorf("agent %+v, note %+v", a, n)
	}
}

func contentOf(path ...string) string {
	return string(testbed.Must(os.ReadFile(filepath.Join(path...))))
}

func mustSucceed(b *testbed.Bed, r testbed.Result) {
	b.T.Helper()
	if r.Exit != 0 {
		b.T.Fatalf("exit %d\n%s%s", r.Exit, r.Stdout, r.Stderr)
	}
}

func TestInstallIsAllThatEachScopeNeeds(t *testing.T) {
	t.Parallel()
	for _, scope := range []string{"user", "project", "local"} {
		t.Run(scope, func(t *testing.T) {
			t.Parallel()
			b := testbed.New(t)
			if scope == "project" {
				b.Env = append(b.Env, "PATH=/usr/bin:/bin:"+testbed.Bin)
				// Print mode cannot show the trust dialog, without which a shared permission is ignored.
				b.Write(filepath.Join(b.ClaudeDir, ".claude.json"), `{"projects": {"`+b.Project+`": {"hasTrustDialogAccepted": true}}}`)
			}
			if scope == "local" { // from a subfolder, which shares the repository's
				mustSucceed(b, testbed.Exec(b.Command("git", "init")))
				b.Project = filepath.Dir(b.Write("project/sub/file", ""))
			}
			b.Run("install", "--allow", "--scope", scope)
			postsOneStampedNote(b, rig.New(b, installScripts), "settings")
			b.Run("doctor")
		})
	}
}

func TestInstallWithoutAllowLeavesThePrompt(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("install")
	if results := rig.New(b, installScripts).Run("settings").Results; len(results) != 1 || !results[0].IsError || len(b.Log()) != 0 {
		t.Errorf("the call was not held for permission: %+v", results)
	}
}

func TestInstallFromAnAwkwardFolderWorksInADesktopLaunch(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Env = append(b.Env, "BYLINE_HOME="+filepath.Join(b.Root, "my data"))
	mustSucceed(b, testbed.Exec(b.Command(filepath.Join(b.CopyPrograms("a b/it's $x"), "byline"), "install", "--allow")))
	desktop := *b
	desktop.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + b.UserHome, "CLAUDE_CONFIG_DIR=" + b.ClaudeDir}
	postsOneStampedNote(b, rig.New(&desktop, installScripts), "settings")
}

func TestInstallInTheFormWrittenForWindows(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Run("install", "--allow")
	settings := contentOf(b.ClaudeDir, "settings.json")
	direct := standin.Fields{"type": "command", "command": filepath.Join(b.CopyPrograms("Program Files"), "byline-hook"), "args": []string{}}
	for event := range gjson.Get(settings, "hooks").Map() {
		settings = testbed.Must(sjson.Set(settings, "hooks."+event+".0.hooks.0", direct))
	}
	b.Write(filepath.Join(b.ClaudeDir, "settings.json"), settings)
	postsOneStampedNote(b, rig.New(b, installScripts), "settings")
}

func TestInstallByHandAsDocumented(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	b.Env = append(b.Env, "PATH=/usr/bin:/bin:"+testbed.Bin)
	r := rig.New(b, installScripts)
	page := contentOf(testbed.Repo(), "docs/install.md")
	settings := regexp.MustCompile(`"command": "(\\.|[^"\\])*"`).ReplaceAllString(contentOf(testbed.Repo(), "hooks.json"), `"command": "byline-hook"`)
	settings = testbed.Must(sjson.Set(settings, "permissions.allow", []string{"mcp__vibescrobble__scrobble"}))
	b.Write(filepath.Join(b.ClaudeDir, "settings.json"), settings)
	mustSucceed(b, testbed.Exec(r.Command(strings.Fields(regexp.MustCompile(`(?m)^claude (mcp add .*)`).FindStringSubmatch(page)[1])...)))
	postsOneStampedNote(b, r, "settings")
	b.Run("doctor")
}

func TestUninstallAfterARealSession(t *testing.T) {
	t.Parallel()
	const original = "{\r\n\t\"zeta\": 1,\r\n\t\"permissions\": {},\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true && true\", \"timeout\": 5}]}]}\r\n}"
	// Each of these has the CLI write one of the files afresh, in its own layout.
	rewrite := func(b *testbed.Bed, r *rig.Rig) {
		market := filepath.Join(b.Root, "market")
		b.Write(market+"/.claude-plugin/marketplace.json", `{"name": "empty", "owner": {"name": "test"}, "plugins": []}`)
		mustSucceed(b, testbed.Exec(r.Command("plugin", "marketplace", "add", market)))
		mustSucceed(b, testbed.Exec(r.Command("mcp", "add", "--scope=user", "other", "--", "true")))
	}
	b := testbed.New(t)
	r := rig.New(b, installScripts)
	files := func() (settings, state string) {
		return contentOf(b.ClaudeDir, "settings.json"), contentOf(b.ClaudeDir, ".claude.json")
	}
	b.Write(filepath.Join(b.ClaudeDir, "settings.json"), original)
	b.Run("install", "--allow")
	postsOneStampedNote(b, r, "settings")
	b.Run("uninstall")
	settings, state := files()
	if settings != original || gjson.Get(state, "mcpServers").Exists() || !gjson.Get(state, "userID").Exists() {
		t.Errorf("uninstall left %q and %s", settings, state)
	}

	b.Run("install", "--allow")
	rewrite(b, r)
	b.Run("uninstall")
	settings, state = files()
	// The same rewrite, of a file that byline never touched, gives the same bytes.
	control := testbed.New(t)
	control.Write(filepath.Join(control.ClaudeDir, "settings.json"), original)
	rewrite(control, rig.New(control, nil))
	want := strings.ReplaceAll(contentOf(control.ClaudeDir, "settings.json"), control.Root, b.Root)
	if settings != want || want == original || gjson.Get(state, "mcpServers|@keys").Raw != `["other"]` {
		t.Errorf("after a rewrite, uninstall left %s and %s, want %s", settings, state, want)
	}
}
