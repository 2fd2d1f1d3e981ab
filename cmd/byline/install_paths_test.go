//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// installFrom runs the byline in a folder under Root.
func (u claudeUser) installFrom(folder string) testbed.Result {
	return testbed.Exec(u.Command(filepath.Join(u.Root, folder, "byline"), "install", "--allow"))
}

// postAsInstalled stamps and posts a note with the commands in the user's files,
// as a desktop launch would: no profile, and only the settings' own env.
func (u claudeUser) postAsInstalled() {
	u.T.Helper()
	settings, server := gjson.Parse(u.read(u.settings)), gjson.Get(u.read(u.state), "mcpServers.vibescrobble")
	desktop := *u.Bed
	desktop.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + u.UserHome}
	for name, value := range settings.Get("env").ForEach {
		desktop.Env = append(desktop.Env, name.Str+"="+value.Str)
	}
	h := *u.Harness
	h.Hook = func() *exec.Cmd {
		return desktop.Command("/bin/sh", "-c", settings.Get("hooks.PreToolUse.0.hooks.0.command").Str)
	}
	session := testbed.Must(standin.Connect(u.T.Context(), desktop.Command(server.Get("command").Str, server.Get("args.0").Str)))
	defer session.Close()
	if _, err := h.Main("session", "model").Post(u.T.Context(), session, standin.Fields{"text": "hello"}); err != nil {
		u.T.Fatal(err)
	}
	if notes := u.Log(); len(notes) != 1 {
		u.T.Errorf("the shell's byline sees %+v", notes)
	}
}

func TestInstalledCommandsRunFromAnAwkwardFolder(t *testing.T) {
	u := newClaudeUser(t)
	const folder = `a b/it's $x/"é" & (1)`
	u.CopyPrograms(folder)
	restored := u.unchanged(u.Root)
	u.installFrom(folder)
	u.postAsInstalled()
	u.Run("doctor")
	u.Run("uninstall")
	restored()
}

func TestInstalledCommandsSurviveAnUpgradeBehindLinks(t *testing.T) {
	u := newClaudeUser(t)
	link := func(version string) {
		u.CopyPrograms("Cellar/" + version)
		bin := filepath.Join(u.Root, "bin")
		testbed.Check(errors.Join(os.RemoveAll(bin), os.Mkdir(bin, 0o700)))
		for _, name := range []string{"byline", "byline-hook"} {
			testbed.Check(os.Symlink(filepath.Join("..", "Cellar", version, name), filepath.Join(bin, name)))
		}
	}
	link("1")
	testbed.Exec(u.Command("/bin/sh", "-c", "PATH=$0/bin byline install", u.Root))
	link("2")
	testbed.Check(os.RemoveAll(filepath.Join(u.Root, "Cellar", "1")))
	u.postAsInstalled()
}

func TestInstallRefusesProgramsThatWouldNotRun(t *testing.T) {
	u := newClaudeUser(t)
	testbed.Check(os.Remove(filepath.Join(u.CopyPrograms("alone"), "byline-hook")))
	u.refuses(u.installFrom("alone"), "no byline-hook", "make install")
	u.CopyPrograms("${HOME}")
	u.refuses(u.installFrom("${HOME}"), "plainer folder")
}

func TestInstallCarriesAChosenHomeToADesktopLaunch(t *testing.T) {
	u := newClaudeUser(t)
	chosen := filepath.Join(u.Root, "data")
	u.Write(u.settings, "{}")
	u.Env = append(u.Env, "BYLINE_HOME="+chosen)
	u.Run("install", "--allow")
	u.postAsInstalled()
	u.Run("doctor")
	u.unset("BYLINE_HOME")
	u.Run("uninstall")
	u.Env = append(u.Env, "BYLINE_HOME="+chosen)
	if left, agents := u.read(u.settings), u.Agents(); left != "{}" || u.Home.Exists() || agents[0].Status != "closed" {
		t.Errorf("uninstall left %s and %+v", left, agents)
	}
}

func TestInstallFollowsClaudeConfigDir(t *testing.T) {
	u := newClaudeUser(t)
	moved := filepath.Join(u.Root, "elsewhere")
	for _, c := range []struct{ env, settings, state string }{
		{moved, moved + "/settings.json", moved + "/.claude.json"},
		{"", u.settings, u.UserHome + "/.claude.json"},
	} {
		u.Env = append(u.Env, "CLAUDE_CONFIG_DIR="+c.env)
		restored := u.unchanged(u.Root)
		u.Run("install")
		if report := u.Run("doctor"); !strings.Contains(report, c.settings) || !strings.Contains(report, c.state) {
			t.Errorf("doctor does not name %s and %s:\n%s", c.settings, c.state, report)
		}
		u.Run("uninstall")
		restored()
	}
}

func TestDoctorRunsAHookThatIsWrittenForWindows(t *testing.T) {
	u := newClaudeUser(t)
	hook := filepath.Join(u.CopyPrograms("Program Files"), "byline-hook")
	u.installFrom("Program Files")
	settings := u.read(u.settings)
	for event := range gjson.Get(settings, "hooks").Map() {
		settings = testbed.Must(sjson.Set(settings, "hooks."+event+".0.hooks.0", standin.Fields{"type": "command", "command": hook, "args": []string{}}))
	}
	u.Write(u.settings, settings)
	if report := u.Run("doctor"); !strings.Contains(report, hook+" stamped a trial note") {
		t.Errorf("report:\n%s", report)
	}
}
