//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// clonedPlugin returns the plugin's files as they are in a fresh clone.
func clonedPlugin(b *testbed.Bed) string {
	root := filepath.Dir(b.Write("the plugin/hooks.json", contentOf(testbed.Repo(), "hooks.json")))
	for _, folder := range []string{".claude-plugin", "plugin"} {
		testbed.Check(os.CopyFS(filepath.Join(root, folder), os.DirFS(filepath.Join(testbed.Repo(), folder))))
	}
	return root
}

// builtPlugin returns them as they are after `make build`.
func builtPlugin(b *testbed.Bed) string {
	b.CopyPrograms("the plugin/bin")
	return clonedPlugin(b)
}

func installPlugin(b *testbed.Bed, r *rig.Rig, root string) {
	mustSucceed(b, testbed.Exec(r.Command("plugin", "marketplace", "add", root)))
	mustSucceed(b, testbed.Exec(r.Command("plugin", "install", "byline@byline")))
	r.Args = append(r.Args, "--allowedTools=Bash,"+rig.PluginTool)
}

// underPowerShell has the plugin's hooks run as they do on Windows without Git Bash.
func underPowerShell(b *testbed.Bed, root string) {
	tools := filepath.Join(testbed.Cache(), "powershell")
	b.Env = append(b.Env, "PATH=/usr/bin:/bin:"+filepath.Join(tools, "bin"), "DOTNET_ROOT="+filepath.Join(tools, "lib", "dotnet"),
		"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS=30000")
	b.Write(filepath.Join(root, "hooks.json"), strings.NewReplacer(`"type"`, `"shell": "powershell", "type"`, `: 10`, `: 60`).Replace(contentOf(root, "hooks.json")))
	testbed.Check(os.Remove(filepath.Join(root, "plugin", "hook.sh")))
}

func TestPluginSaysOnceHowToGetThePrograms(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"sh", "powershell"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			b := testbed.New(t)
			const text = "héllo ✓ 🎉"
			r := rig.New(b, rig.Scripts{"work": {rig.Bash("echo $((6 * 7))th")}, "note": {rig.Call(rig.PluginTool, map[string]any{"text": text})}})
			root := clonedPlugin(b)
			if shell == "powershell" {
				underPowerShell(b, root)
			}
			installPlugin(b, r, root)
			broken := regexp.MustCompile(`"outcome":"error"|"status":"failed"`)
			for _, told := range []bool{true, false} {
				session := r.Run("work", "--include-hook-events")
				if !session.Told("work", "42th") || strings.Contains(session.Stdout, "`make install`") != told || broken.MatchString(session.Stdout) {
					t.Fatalf("want the advice: %v; the session was:\n%s", told, session.Stdout)
				}
			}
			b.CopyPrograms("home/go/bin")
			if postsOneStampedNote(b, r, "note"); b.Log()[0].Text != text {
				t.Errorf("the note is %+v", b.Log())
			}
		})
	}
}

func TestPluginFromAReleaseArchiveIsSeenByDoctor(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	r := rig.New(b, installScripts)
	b.CopyPrograms("the plugin")
	installPlugin(b, r, clonedPlugin(b))
	postsOneStampedNote(b, r, "plugin")
	b.Run("doctor")
}

func TestPluginLooksOnPathButNotInTheProject(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	plugin := "--plugin-dir=" + clonedPlugin(b)
	b.CopyPrograms("project")
	b.Env = append(b.Env, "PATH=.::/usr/bin:/bin")
	if report := b.Try("doctor", plugin); report.Exit != 1 || !strings.Contains(report.Stdout, "fix: run `make install`") {
		t.Errorf("with the programs only in the project:\n%s", report.Stdout)
	}
	b.Env = append(b.Env, "PATH=/usr/bin:/bin:"+testbed.Bin)
	b.Run("doctor", plugin)
}

func TestPluginValidates(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	result := testbed.Exec(rig.New(b, nil).Command("plugin", "validate", testbed.Repo()))
	if mustSucceed(b, result); !strings.Contains(result.Stdout, "hooks: PreToolUse") || !strings.Contains(result.Stdout, "mcpServers: vibescrobble") {
		t.Errorf("it found no hooks or no server:\n%s", result.Stdout)
	}
}

func TestPluginPostsAStampedNote(t *testing.T) {
	t.Parallel()
	b := testbed.New(t)
	plugin := "--plugin-dir=" + builtPlugin(b)
	postsOneStampedNote(b, rig.New(b, installScripts), "plugin", plugin, "--allowedTools="+rig.PluginTool)
	b.Run("doctor", plugin)
}

func TestPluginAndInstallTogetherGiveOneAccountAndOneNote(t *testing.T) {
	t.Parallel()
	for script := range installScripts {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			b := testbed.New(t)
			b.Run("install", "--allow")
			postsOneStampedNote(b, rig.New(b, installScripts), script, "--plugin-dir="+builtPlugin(b), "--allowedTools="+rig.PluginTool)
		})
	}
}
