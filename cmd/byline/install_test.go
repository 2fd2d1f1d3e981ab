//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// claudeUser is a Bed with the paths of its Claude Code files.
type claudeUser struct {
	*testbed.Bed
	settings, state string
}

func newClaudeUser(t *testing.T) claudeUser {
	b := parallelBed(t)
	return claudeUser{b, filepath.Join(b.ClaudeDir, "settings.json"), filepath.Join(b.ClaudeDir, ".claude.json")}
}

func (u claudeUser) read(path string) string { return string(testbed.Must(os.ReadFile(path))) }

func (u claudeUser) unset(name string) {
	u.Env = slices.DeleteFunc(u.Env, func(v string) bool { return strings.HasPrefix(v, name+"=") })
}

// tree returns the mode and content of everything under root, less the byline home.
func (u claudeUser) tree(root string) map[string]string {
	all := map[string]string{}
	testbed.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == string(u.Home) && path != root {
			return fs.SkipDir
		}
		content, _ := os.ReadFile(path)
		all[path] = fmt.Sprintf("%s %q", testbed.Must(entry.Info()).Mode(), content)
		return nil
	}))
	return all
}

// unchanged returns a check that root is as it is now.
func (u claudeUser) unchanged(root string) func() {
	before := u.tree(root)
	return func() {
		u.T.Helper()
		after := u.tree(root)
		all := maps.Clone(before)
		maps.Copy(all, after)
		for path := range all {
			if before[path] != after[path] {
				u.T.Errorf("%s was %.400s and is %.400s", path, before[path], after[path])
			}
		}
	}
}

// refuses requires a failure whose message has each of wants.
func (u claudeUser) refuses(r testbed.Result, wants ...string) {
	u.T.Helper()
	for _, want := range wants {
		if r.Exit == 0 || !strings.Contains(r.Stderr, want) {
			u.T.Errorf("exit %d with %q, want a failure with %q", r.Exit, r.Stderr, want)
		}
	}
}

const busySettings = "{\n\t\"zeta\": 1.50,\n\t\"hooks\": {\n\t\t\"Stop\": [{\"hooks\": [{\"timeout\": 5, \"type\": \"command\", \"command\": \"a && b <c> \\u00e9\"}]}]\n\t},\n" +
	"\t\"permissions\": {\n\t\t\"allow\": [\n\t\t\t\"Bash(ls)\"\n\t\t]\n\t},\n\t\"alpha\": {}\n}\n"

func TestInstallOnlyAddsAndUninstallRestoresTheBytes(t *testing.T) {
	for name, before := range map[string]string{
		"another tool's entries": busySettings,
		"byte-order mark, CRLF":  "\ufeff" + strings.ReplaceAll(busySettings, "\n", "\r\n"),
		"no final newline":       strings.TrimSpace(busySettings),
		"one line":               gjson.Get(busySettings, "@ugly").Raw,
		"empty object":           "{}",
		"empty file":             "",
		"blank file":             " \n",
		"empty containers":       "{\n  \"hooks\": {\"Stop\": [ ]},\n  \"permissions\": {\n    \"allow\": [\n    ]\n  },\n  \"env\": {},\n  \"mcpServers\": {}\n}",
		"repeated key":           `{"hooks": {"Stop": []}, "hooks": {}, "mcpServers": {"a": {}}, "mcpServers": {}}`,
		"own permission":         `{"permissions": {"allow": ["mcp__vibescrobble__scrobble"]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			u := newClaudeUser(t)
			u.Write(u.settings, before)
			u.Write(u.state, before)
			restored := u.unchanged(u.Root)
			u.Run("install", "--allow")
			for path, want := range map[string]string{u.settings: "byline-hook", u.state: "vibescrobble"} {
				after := u.read(path)
				rest := strings.Join(strings.Fields(before), "")
				for _, r := range after {
					rest = strings.TrimPrefix(rest, string(r))
				}
				if rest != "" || !strings.Contains(after, want) {
					t.Errorf("%s lost %q or lacks %s:\n%s", path, rest, want, after)
				}
				if crlf := strings.Count(after, "\r\n"); crlf > 0 != strings.Contains(before, "\r") || crlf > 0 && crlf != strings.Count(after, "\n") {
					t.Errorf("%s has other line ends: %q", path, after)
				}
			}
			same := u.unchanged(u.Root)
			u.Run("install", "--allow")
			same()
			u.Run("uninstall")
			u.Run("uninstall")
			restored()
		})
	}
}

func TestInstallEditsUTF16SettingsAsUTF16(t *testing.T) {
	u := newClaudeUser(t)
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	u.Write(u.settings, testbed.Must(utf16.NewEncoder().String(busySettings)))
	restored := u.unchanged(u.Root)
	u.Run("install")
	if text := testbed.Must(utf16.NewDecoder().String(u.read(u.settings))); !gjson.Get(text, "hooks.SessionEnd").Exists() {
		t.Errorf("not wired: %s", text)
	}
	u.Run("uninstall")
	restored()
}

func TestInstallScopesLeaveNoTraceAfterUninstall(t *testing.T) {
	u := newClaudeUser(t)
	testbed.Check(os.RemoveAll(u.ClaudeDir))
	restored := u.unchanged(u.Root)
	for _, scope := range []string{"user", "project", "local"} {
		u.Run("install", "--allow", "--scope", scope)
		u.Run("uninstall", "--scope", scope)
		restored()
	}
	for _, verb := range []string{"install", "uninstall"} { // these two share .claude.json
		u.Run(verb, "--scope", "local")
		u.Run(verb, "--scope", "user")
	}
	if _, err := os.Stat(u.state); err == nil {
		t.Errorf("left %s", u.read(u.state))
	}
}

func TestInstallAtProjectScopeSharesNothingPersonal(t *testing.T) {
	u := newClaudeUser(t)
	u.Env = append(u.Env, "BYLINE_HOME="+filepath.Join(u.Root, "data"))
	u.Write("project/.claude/settings.json", busySettings)
	u.Run("install", "--allow", "--scope", "project")
	tree := u.tree(u.Project)
	if len(tree) != 4 { // the project, .claude, settings.json and .mcp.json
		t.Errorf("the project holds %q", slices.Collect(maps.Keys(tree)))
	}
	for path, content := range tree {
		if strings.Contains(content, u.Root) || strings.Contains(content, testbed.Bin) {
			t.Errorf("%s holds a personal path: %s", path, content)
		}
	}
	u.Project = u.UserHome
	u.refuses(u.Try("install", "--scope", "project"), "your user settings")
	u.refuses(u.Try("install", "--scope", "global"), "user, project or local")
}

func TestInstallKeepsALinkItsModeAndOnePrivateBackup(t *testing.T) {
	u := newClaudeUser(t)
	target := u.Write("dotfiles/settings.json", busySettings)
	testbed.Check(os.Chmod(target, 0o640))
	testbed.Check(os.Symlink(target, u.settings))
	restored := u.unchanged(u.Root)
	u.Run("install")
	wired := u.read(target)
	u.Run("install", "--allow")
	if testbed.Must(os.Readlink(u.settings)) != target || testbed.Must(os.Stat(target)).Mode() != 0o640 || !strings.Contains(wired, "byline-hook") {
		t.Errorf("the link or its target is wrong: %v", u.tree(u.Root))
	}
	backups := testbed.Must(filepath.Glob(filepath.Join(string(u.Home), "installs", "*settings.json.backup")))
	if len(backups) != 1 || u.read(backups[0]) != wired || testbed.Must(os.Stat(backups[0])).Mode() != 0o600 {
		t.Errorf("backups: %q", backups)
	}
	u.Run("uninstall")
	restored()
}

func TestInstallRefusesWhatItCannotEditSafely(t *testing.T) {
	text := func(content string) func(claudeUser, string) {
		return func(u claudeUser, path string) { u.Write(path, content) }
	}
	for name, c := range map[string]struct {
		file  string
		spoil func(claudeUser, string)
		want  string
	}{
		"comment":        {"settings.json", text("{\n  // mine\n}"), "line 2, column 3"},
		"trailing comma": {".claude.json", text("{\n\"a\": 1,\n}"), "line 3, column 1"},
		"cut off":        {".claude.json", text(`{"a": "sk-secret`), "line 1, column 16"},
		"UTF-16":         {".claude.json", text("\xff\xfe{\x00}\x00"), "UTF-8"},
		"not an object":  {"settings.json", text("[]"), "line 1, column 1"},
		"hooks a list":   {"settings.json", text(`{"hooks": []}`), "line 1, column 11: hooks must be an object"},
		"null allow":     {"settings.json", text(`{"permissions": {"allow": null}}`), "permissions.allow must be an array"},
		"name taken":     {".claude.json", text(`{"mcpServers": {"vibescrobble": {"url": "sk-secret"}}}`), "line 1, column 33: another MCP server"},
		"folder":         {"settings.json", func(_ claudeUser, path string) { testbed.Check(os.Mkdir(path, 0o700)) }, "is a directory"},
		"dangling link":  {"settings.json", func(_ claudeUser, path string) { testbed.Check(os.Symlink("gone", path)) }, "no such file"},
		"no access":      {".claude.json", func(u claudeUser, path string) { testbed.Check(os.Chmod(u.Write(path, "{}"), 0)) }, "make it"},
		"read-only":      {"settings.json", func(u claudeUser, path string) { testbed.Check(os.Chmod(u.Write(path, "{}"), 0o444)) }, "read-only"},
		"emptied":        {".claude.json", func(u claudeUser, path string) { u.Write(path, ""); u.Write(u.ClaudeDir+"/backups/1", "{}") }, "start claude once"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newClaudeUser(t)
			path := filepath.Join(u.ClaudeDir, c.file)
			c.spoil(u, path)
			same := u.unchanged(u.Root)
			r := u.Try("install", "--allow")
			u.refuses(r, path, c.want)
			if same(); strings.Contains(r.Stderr, "sk-secret") || u.Home.Exists() {
				t.Errorf("it quoted a secret or made the home: %s", r.Stderr)
			}
		})
	}
}

func TestInstallUndoesTheFirstFileIfTheSecondFails(t *testing.T) {
	u := newClaudeUser(t)
	u.Write(u.settings, busySettings)
	u.Write(u.state, "{}")
	u.Run("install")
	u.Run("uninstall")
	backup := testbed.Must(filepath.Glob(filepath.Join(string(u.Home), "installs", "*.claude.json.backup")))[0]
	testbed.Check(os.Remove(backup))
	u.Write(filepath.Join(backup, "in the way"), "")
	same := u.unchanged(u.Root)
	u.refuses(u.Try("install"), "cannot change "+u.state)
	same()
}

func TestInstallRefusesANewerReceipt(t *testing.T) {
	u := newClaudeUser(t)
	u.Run("install")
	u.Write(testbed.Must(filepath.Glob(filepath.Join(string(u.Home), "installs", "*settings.json.receipt")))[0], `{"v":2}`)
	same := u.unchanged(u.Root)
	u.refuses(u.Try("uninstall"), "newer byline")
	same()
}

func TestInstallUpdatesItsOlderEntriesOnly(t *testing.T) {
	u := newClaudeUser(t)
	old := `{"type": "command", "command": "/old/byline-hook"}`
	other := `{"type": "command", "command": "/old/byline-hook && notify"}`
	u.Write(u.settings, `{"hooks": {"PreCompact": [{"hooks": [`+old+`]}], "PreToolUse": [{"matcher": "Bash", "hooks": [`+old+`, `+other+`]}, {"hooks": [`+old+`]}]}}`)
	u.Write(u.state, `{"mcpServers": {"vibescrobble": {"command": "/old/byline", "env": {"A": "sk-secret"}}}}`)
	u.Run("install")
	settings, server := u.read(u.settings), gjson.Get(u.read(u.state), "mcpServers.vibescrobble")
	if strings.Contains(settings, old) || strings.Contains(settings, "PreCompact") || gjson.Get(settings, "hooks.PreToolUse.#").Int() != 2 {
		t.Errorf("settings: %s", settings)
	}
	if server.Get("command").Str != testbed.Program("byline") || server.Get("args.0").Str != "mcp" || server.Get("env.A").Str != "sk-secret" {
		t.Errorf("server: %s", server)
	}
	if diff := u.Run("uninstall", "--dry-run"); strings.Contains(diff, "sk-secret") {
		t.Errorf("the diff shows a secret: %s", diff)
	}
	u.Run("uninstall")
	if got, want := u.read(u.settings), `{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [`+other+`]}]}}`; got != want {
		t.Errorf("left %s, want %s", got, want)
	}
}

func TestInstallDryRunShowsOnlyItsEntries(t *testing.T) {
	u := newClaudeUser(t)
	u.Write(u.settings, `{"env":{"TOKEN":"sk-secret"}}`)
	u.Write(u.state, "{\n  \"primaryApiKey\": \"sk-secret\"\n}")
	same := u.unchanged(u.Root)
	r := u.Try("install", "--dry-run")
	for _, want := range []string{"+++ " + u.settings, "@@ hooks.SessionStart @@\n+", "+++ " + u.state, "@@ mcpServers.vibescrobble @@\n+"} {
		if !strings.Contains(r.Stdout, want) || strings.Contains(r.Stdout, "sk-secret") {
			t.Errorf("want %q and no secret in:\n%s", want, r.Stdout)
		}
	}
	if same(); u.Home.Exists() || !strings.Contains(r.Stderr, "ask before each note. To stop that, run `byline install --allow`") {
		t.Errorf("it made the home or did not mention the prompt: %s", r.Stderr)
	}
}

func TestInstallWaitsForClaudeCodesLockAndKeepsItsWrite(t *testing.T) {
	u := newClaudeUser(t)
	u.Write(u.state, "{}")
	testbed.Check(os.Mkdir(u.state+".lock", 0o700))
	done := make(chan testbed.Result)
	go func() { done <- u.Try("install") }()
	select {
	case r := <-done:
		t.Fatalf("it did not wait: %+v", r)
	case <-time.After(500 * time.Millisecond):
	}
	u.Write(u.state, `{"numStartups": 2}`)
	long := time.Now().Add(-time.Minute) // its holder then dies
	testbed.Check(os.Chtimes(u.state+".lock", long, long))
	if r, state := <-done, u.read(u.state); r.Exit != 0 || !strings.Contains(state, "numStartups") || !strings.Contains(state, "vibescrobble") {
		t.Errorf("%+v left %s", r, state)
	}
	// A slow start would pass the steps above, but only taking the lock removes it.
	if _, err := os.Stat(u.state + ".lock"); err == nil {
		t.Error("the abandoned lock is still there")
	}
}
