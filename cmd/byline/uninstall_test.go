//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/faultproxy"
	"github.com/byline-dev/byline/internal/dev/pdstest"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestUninstallClosesAccountsOnceNothingIsWired(t *testing.T) {
	u := newClaudeUser(t)
	first, second := u.Project, filepath.Dir(u.Write("second/file", ""))
	u.Run("install")
	u.Project = second
	u.Run("install", "--scope", "project")
	u.Project = first
	u.Post(u.Main("session", "model"), "hello")

	if r := u.Try("uninstall"); r.Exit != 0 || !strings.Contains(r.Stderr, "`byline uninstall --scope project` in "+second) {
		t.Errorf("it did not say how to finish: %+v", r)
	}
	if agents := u.Agents(); agents[0].Status != "open" {
		t.Errorf("a running session was closed while another project is wired: %+v", agents)
	}
	u.Project = second
	u.Run("uninstall", "--scope", "project")
	if agents, notes := u.Agents(), u.Log(); agents[0].Status != "closed" || len(notes) != 1 {
		t.Errorf("after the last uninstall: %+v, %+v", agents, notes)
	}
}

func TestUninstallNeedsNoReceipt(t *testing.T) {
	u := newClaudeUser(t)
	u.Write(u.settings, busySettings)
	u.Run("install", "--allow")
	testbed.Check(u.Home.Remove())
	u.Write(u.settings, gjson.Get(u.read(u.settings), `@pretty:{"sortKeys":true}`).Raw)
	u.Run("uninstall")
	const normal = `@pretty:{"sortKeys":true}|@ugly`
	if got, want := gjson.Get(u.read(u.settings), normal).Raw, gjson.Get(busySettings, normal).Raw; got != want {
		t.Errorf("left %s, want %s", got, want)
	}
}

func TestPurgeNeedsConfirmingAndABylineHome(t *testing.T) {
	u := newClaudeUser(t)
	u.Run("install")
	agent := u.Main("session", "model")
	testbed.Must(agent.Start())
	testbed.Must(agent.Ran("go test ./...", 0, "ok"))
	u.Post(agent, "hello")
	testbed.Must(agent.End("other"))
	u.MCP().Close()
	u.Run("sync")

	same := u.unchanged(u.Root)
	u.refuses(u.Try("uninstall", "--purge"), "--yes")
	u.Run("uninstall", "--purge", "--yes", "--dry-run")
	stranger := u.Write(filepath.Join(string(u.Home), "keynote.txt"), "mine")
	u.refuses(u.Try("uninstall", "--purge", "--yes"), "keynote.txt")
	testbed.Check(os.Remove(stranger))
	wrong := u.Command(testbed.Program("byline"), "uninstall", "--purge", "--yes")
	wrong.Env = append(wrong.Environ(), "BYLINE_HOME="+u.UserHome)
	u.refuses(testbed.Exec(wrong), "your own home folder")
	same()

	if u.Run("uninstall", "--purge", "--yes"); u.Home.Exists() {
		t.Error("the home is still there")
	}
}

func TestUninstallSaysWhatAServerIsStillOwed(t *testing.T) {
	u := newClaudeUser(t)
	server := pdstest.Embedded(t)
	proxy := faultproxy.New(t, server.URL)
	u.Config(fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = %q\n", proxy.URL, server.Invite()))
	u.Run("install")
	testbed.Must(u.Main("session", "model").Start())
	u.Run("sync")

	proxy.Set(faultproxy.Always("", faultproxy.ServerError()))
	u.refuses(u.Try("uninstall"), "still owed", proxy.URL)
	if r := u.Try("uninstall", "--purge", "--yes"); r.Exit != 0 || !strings.Contains(r.Stderr, "still owed") {
		t.Errorf("purge gave no warning: %+v", r)
	}
}

func TestPurgeSparesAnotherToolsConfig(t *testing.T) {
	u := newClaudeUser(t)
	u.Config("[build]\njobs = 4\n")
	u.refuses(u.Try("uninstall", "--purge", "--yes"), "does not look like a byline home")
}

func TestUninstallFindsTheHomeThatUserSettingsName(t *testing.T) {
	for _, scope := range []string{"user", "project", "local"} {
		t.Run(scope, func(t *testing.T) {
			u := newClaudeUser(t)
			inSessions := "BYLINE_HOME=" + filepath.Join(u.UserHome, "data")
			u.Write(u.settings, `{"env": {"BYLINE_HOME": "~/data"}}`)
			u.unset("BYLINE_HOME")
			u.Run("install", "--scope", scope)
			u.Env = append(u.Env, inSessions)
			testbed.Must(u.Main("session", "model").Start())
			u.Run("sync")
			u.unset("BYLINE_HOME")
			u.Run("uninstall", "--scope", scope)
			u.Env = append(u.Env, inSessions)
			if agents := u.Agents(); len(agents) != 1 || agents[0].Status != "closed" {
				t.Errorf("got %+v", agents)
			}
		})
	}
}
