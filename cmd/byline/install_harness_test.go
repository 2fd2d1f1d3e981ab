//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const (
	codexConfig    = "home/.codex/config.toml"
	codexHooks     = "home/.codex/hooks.json"
	geminiSettings = "home/.gemini/settings.json"

	busyTOML     = "# mine\nmodel = \"gpt\"  # the best\n\n[mcp_servers.other]\ncommand = 'x' # also mine\nenv = { TOKEN = \"sk-secret\" }\n\n# the end\n"
	busyComments = "// mine\n{\n  /* the look */\n  \"ui\": {\"theme\": \"a // b\"}, // dark\n  \"mcpServers\": {\n    \"other\": {\"command\": \"x\", \"env\": {\"T\": \"sk-secret\"}} // also mine\n  }\n}\n"
	aSource      = "[[source]]\nname = \"ci\"\ncommand = [\"echo\", \"{run}\"]\nsucceeded = [\"ok\"]\nfailed = [\"bad\"]\n"
)

func (u claudeUser) file(name string) string { return u.read(filepath.Join(u.Root, name)) }

func TestOtherHarnessesGetTheirBytesBack(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	for name, c := range map[string]struct{ harness, file, before string }{
		"codex, comments":          {"codex", codexConfig, busyTOML},
		"codex, mark and CRLF":     {"codex", codexConfig, windows(busyTOML)},
		"codex, no final newline":  {"codex", codexConfig, strings.TrimSpace(busyTOML)},
		"codex, empty":             {"codex", codexConfig, ""},
		"codex, another's hook":    {"codex", codexHooks, `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "x"}]}]}}`},
		"codex, no folder":         {"codex", "home/unrelated", ""},
		"gemini, comments":         {"gemini", geminiSettings, busyComments},
		"gemini, mark and CRLF":    {"gemini", geminiSettings, windows(busyComments)},
		"gemini, no folder":        {"gemini", "home/unrelated", ""},
		"gemini, null hooks":       {"gemini", geminiSettings, `{"hooks": null}`},
		"claude-code, null hooks":  {"claude-code", "home/.claude/settings.json", `{"hooks": null}`},
		"claude-code, null events": {"claude-code", "home/.claude/settings.json", `{"hooks": {"Stop": null, "Setup": null}}`},
	} {
		t.Run(name, func(t *testing.T) {
			u := newClaudeUser(t)
			u.Write(c.file, c.before)
			restored := u.unchanged(u.Root)
			diff := u.Run("install", "--harness", c.harness, "--allow", "--dry-run")
			if restored(); !strings.Contains(diff, "byline-hook") || strings.Contains(diff, "sk-secret") {
				t.Errorf("the diff is:\n%s", diff)
			}
			u.Run("install", "--harness", c.harness, "--allow")
			report := u.Try("doctor", "--harness", c.harness, "--json").Stdout
			for _, finding := range gjson.Get(report, `checks.#(status!="ok")#`).Array() {
				if finding.Get("name").Str != "trust" {
					t.Errorf("doctor found %s", finding)
				}
			}
			wantText(t, report, "stamped a trial note")
			wantText(t, u.Run("install", "--harness", c.harness, "--allow"), "nothing to change")
			u.Run("uninstall", "--harness", c.harness)
			restored()
		})
	}
}

func TestInstallGivesNoTrustAndDoctorMissesIt(t *testing.T) {
	for _, name := range []string{"codex", "gemini"} {
		t.Run(name, func(t *testing.T) {
			u := newClaudeUser(t)
			wantText(t, u.Try("install", "--harness", name, "--allow").Stderr, "until you trust it")
			for path, content := range u.tree(u.UserHome) {
				if strings.Contains(path+content, "trusted") {
					t.Errorf("%s holds %s", path, content)
				}
			}
			r := u.Try("doctor", "--harness", name, "--json")
			if finding := gjson.Get(r.Stdout, `checks.#(name=="trust")`); r.Exit != 1 || !strings.Contains(finding.Get("fix").Str, "start "+name) {
				t.Errorf("doctor: %+v", r)
			}
		})
	}
}

func TestDoctorFollowsGeminisTrustedFolders(t *testing.T) {
	u := newClaudeUser(t)
	u.Run("install", "--harness", "gemini", "--allow")
	for rules, exit := range map[string]int{
		`{"ROOT": "TRUST_FOLDER"}`:                                 0,
		`{"ROOT/sibling": "TRUST_PARENT"} // mine`:                 0,
		`{"ROOT/proj": "TRUST_FOLDER"}`:                            1,
		`{"ROOT/project": "DO_NOT_TRUST", "ROOT": "TRUST_FOLDER"}`: 1,
	} {
		u.Write("home/.gemini/trustedFolders.json", strings.ReplaceAll(rules, "ROOT", u.Root))
		if r := u.Try("doctor", "--harness", "gemini"); r.Exit != exit {
			t.Errorf("%s: exit %d:\n%s", rules, r.Exit, r.Stdout)
		}
	}
}

func TestDoctorNamesWhatStopsANoteInOtherHarnesses(t *testing.T) {
	for want, c := range map[string]struct{ harness, file, old, new string }{
		"lacks --harness=codex":      {"codex", codexHooks, " --harness=codex", ""},
		"does not pass BYLINE_HOME":  {"codex", codexConfig, `"BYLINE_HOME"`, ""},
		"vibescrobble is disabled":   {"codex", codexConfig, "args =", "enabled = false\nargs ="},
		"hides the tool":             {"codex", codexConfig, "args =", "disabled_tools = ['scrobble']\nargs ="},
		"remove features.hooks":      {"codex", codexConfig, "[", "features.hooks = false\n["},
		"Codex will ask":             {"codex", codexConfig, `"approve"`, `"prompt"`},
		"AfterAgent does not run":    {"gemini", geminiSettings, "AfterAgent", "AfterModel"},
		"BeforeTool matcher":         {"gemini", geminiSettings, "|complete_task", ""},
		"switches off byline's hook": {"gemini", geminiSettings, "{", `{"hooksConfig": {"disabled": ["byline"]},`},
		"leaves out vibescrobble":    {"gemini", geminiSettings, "{", `{"mcp": {"allowed": ["other"]},`},
	} {
		t.Run(want, func(t *testing.T) {
			u := newClaudeUser(t)
			u.Run("install", "--harness", c.harness, "--allow")
			u.Write(c.file, strings.Replace(u.file(c.file), c.old, c.new, 1))
			wantText(t, u.Try("doctor", "--harness", c.harness).Stdout, want)
		})
	}
}

func TestOtherHarnessesRefuseWhatTheyCannotEdit(t *testing.T) {
	for want, c := range map[string]struct{ harness, file, content, scope string }{
		"line 1, column":      {"codex", codexConfig, "model = ", "user"},
		"another MCP server":  {"codex", codexConfig, "[mcp_servers.vibescrobble]\ncommand = 'x'", "user"},
		"is written inline":   {"codex", codexConfig, "mcp_servers = {}", "user"},
		"must be an array":    {"codex", codexHooks, `{"hooks": {"Stop": 1}}`, "user"},
		"trailing commas":     {"gemini", geminiSettings, `{"a": 1,}`, "user"},
		"use user or project": {"gemini", geminiSettings, "{}", "local"},
		"want one of":         {"cursor", geminiSettings, "{}", "user"},
	} {
		t.Run(want, func(t *testing.T) {
			u := newClaudeUser(t)
			u.Write(c.file, c.content)
			defer u.unchanged(u.Root)()
			u.refuses(u.Try("install", "--harness", c.harness, "--scope", c.scope), want)
		})
	}
}

func TestAMissingOrCrashedHookBlocksNoTool(t *testing.T) {
	for name, file := range map[string]string{"codex": codexHooks, "gemini": geminiSettings} {
		t.Run(name, func(t *testing.T) {
			u := newClaudeUser(t)
			bin := u.CopyPrograms("it's bin")
			testbed.Check(u.Command(filepath.Join(bin, "byline"), "install", "--harness", name).Run())
			line := gjson.Get(u.file(file), "hooks.SessionStart.0.hooks.0.command").Str
			hook := filepath.Join(bin, "byline-hook")
			testbed.Check(os.Remove(hook))
			missing := testbed.Exec(u.Command("bash", "-c", line))
			testbed.Check(os.Symlink("/bin/false", hook))
			if crashed := testbed.Exec(u.Command("bash", "-c", line)); missing.Exit != 0 || missing.Stderr == "" || crashed.Exit != 0 {
				t.Errorf("%s gave %+v and %+v", line, missing, crashed)
			}
		})
	}
}

func TestWakingIsWiredWhileThereIsASource(t *testing.T) {
	u := newClaudeUser(t)
	u.Run("install", "--allow")
	without := u.read(u.settings)
	u.Config(aSource)
	if r := u.Try("doctor"); r.Exit != 1 || !strings.Contains(r.Stdout, "no session is woken") {
		t.Errorf("before the second install: %+v", r)
	}
	u.Run("install")
	wantText(t, u.Run("doctor"), "`byline wake` is wired")
	with := u.read(u.settings)
	wantText(t, with, "mcp__vibescrobble__await")
	u.Write(u.settings, strings.Replace(with, `"async": true`, `"async": false`, 1))
	wantText(t, u.Try("doctor").Stdout, "no session is woken")

	u.Config("")
	if u.Run("install"); u.read(u.settings) != without {
		t.Errorf("with no source, the settings are %s", u.read(u.settings))
	}
}

func TestDoctorSaysToInstallAgainAfterTheFirstRelease(t *testing.T) {
	u := newClaudeUser(t)
	u.Run("install", "--allow")
	old := u.read(u.settings)
	for _, event := range []string{"UserPromptSubmit", "PermissionRequest", "StopFailure"} {
		old = testbed.Must(sjson.Delete(old, "hooks."+event))
	}
	for event, matcher := range map[string]string{
		"PreToolUse": "^mcp__(plugin_byline_)?vibescrobble__scrobble$", "PostToolUse": "^(Bash|Edit|MultiEdit|Write|NotebookEdit)$", "PostToolUseFailure": "^Bash$",
	} {
		old = testbed.Must(sjson.Set(old, "hooks."+event+".0.matcher", matcher))
	}
	u.Write(u.settings, old)
	wantText(t, u.Run("doctor"), "out of date", "proves no pass", "fix: run `byline install` again", "stamped a trial note")
	u.Run("install")
	if report := u.Run("doctor"); strings.Contains(report, "warn") {
		t.Errorf("after a second install:\n%s", report)
	}
}
