//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/app/doctor"
	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// patient is a working install, with binaries of its own in bin/.
type patient struct{ *testbed.Bed }

const (
	userSettings = "home/.claude/settings.json"
	userState    = "home/.claude/.claude.json"
)

// edit sets a value in a JSON file, or deletes it if raw is empty.
func edit(file, path, raw string) func(patient) {
	return func(p patient) {
		text := contentOf(p.Root, file)
		path := strings.ReplaceAll(path, "$PROJECT", strings.ReplaceAll(p.Project, ".", `\.`))
		if raw == "" {
			p.Write(file, testbed.Must(sjson.Delete(text, path)))
		} else {
			p.Write(file, testbed.Must(sjson.SetRaw(text, path, raw)))
		}
	}
}

func overwrite(file, content string) func(patient) { return func(p patient) { p.Write(file, content) } }

func inShell(script string) func(patient) {
	return func(p patient) { mustSucceed(p.Bed, testbed.Exec(p.Command("/bin/sh", "-c", "cd .. && "+script))) }
}

func (p patient) useOlderHook() {
	build := exec.Command("go", "build", "-ldflags=-X github.com/byline-dev/byline/internal/base/version.release=v0.0.1", "-o", filepath.Join(p.Root, "bin"), "./cmd/byline-hook")
	build.Dir = testbed.Repo()
	mustSucceed(p.Bed, testbed.Exec(build))
}

func (p patient) startWithServerDown() {
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	p.T.Cleanup(down.Close)
	p.Config(fmt.Sprintf("[[server]]\nurl = %q\n", down.URL))
	testbed.Must(p.Main("session", "model").Start())
}

func (p patient) loseKey() {
	testbed.Must(p.Main("session", "model").Start())
	p.Run("sync")
	testbed.Check(os.Remove(p.Home.Key()))
}

func TestDoctorNamesEachBreakage(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil         func(patient)
		check, detail string
		status        doctor.Status // empty for Fail
		also          []string      // other checks that fail in consequence
	}{
		"hook deleted":        {spoil: inShell("rm bin/byline-hook"), check: "binaries", detail: "byline-hook, which cannot run"},
		"hook not executable": {spoil: inShell("chmod -x bin/byline-hook"), check: "binaries", detail: "permission denied"},
		"byline deleted":      {spoil: inShell("rm bin/byline"), check: "binaries", detail: "needs byline beside it"},
		"versions differ":     {spoil: patient.useOlderHook, check: "binaries", detail: "is version v0.0.1"},
		"hook crashes":        {spoil: overwrite("bin/byline-hook", "#!/bin/sh\necho broken >&2; exit 2"), check: "binaries", detail: "broken"},
		"path not quoted":     {spoil: edit(userSettings, "hooks.PreToolUse.0.hooks.0.command", `"/a b/byline-hook"`), check: "hooks", detail: "PreToolUse does not run"},
		"not on PATH":         {spoil: func(p patient) { p.Run("install", "--scope=project") }, check: "binaries", detail: "not on PATH"},
		"stamp is lost":       {spoil: inShell(`mv bin/byline-hook bin/real && printf '#!/bin/sh\n"%s" >/dev/null' "$PWD/bin/real" >bin/byline-hook && chmod +x bin/byline-hook`), check: "round-trip", detail: "no stamp"},
		"server exits":        {spoil: edit(userState, "mcpServers.vibescrobble.args.1", `"--nonsense"`), check: "round-trip", detail: "did not start"},
		"event missing":       {spoil: edit(userSettings, "hooks.SubagentStop", ""), check: "hooks", detail: "SubagentStop does not run"},
		"wrong matcher":       {spoil: edit(userSettings, "hooks.PreToolUse.0.matcher", `"scrobble"`), check: "hooks", detail: "PreToolUse matcher"},
		"startup only":        {spoil: edit(userSettings, "hooks.SessionStart.0.matcher", `"startup"`), check: "hooks", detail: "SessionStart matcher"},
		"async":               {spoil: edit(userSettings, "hooks.PreToolUse.0.hooks.0.async", "true"), check: "hooks", detail: "async"},
		"conditional":         {spoil: edit(userSettings, "hooks.PostToolUse.0.hooks.0.if", `"Bash(git *)"`), check: "hooks", detail: `has an "if"`},
		"MCP server denied":   {spoil: edit(userSettings, "deniedMcpServers", `[{"serverName": "vibescrobble"}]`), check: "mcp", detail: "settings.json denies"},
		"hooks off":           {spoil: overwrite("project/.claude/settings.local.json", `{"disableAllHooks": true}`), check: "hooks-enabled", detail: "settings.local.json switches off"},
		"settings unreadable": {spoil: overwrite("project/.claude/settings.json", "{\n,}"), check: "settings", detail: "line 2, column 1"},
		"no MCP entry":        {spoil: edit(userState, "mcpServers", ""), check: "mcp", detail: "no MCP server"},
		"MCP entry shadowed":  {spoil: overwrite("project/.mcp.json", `{"mcpServers": {"vibescrobble": {"command": "other"}}}`), check: "mcp", detail: ".mcp.json is not byline"},
		"MCP server disabled": {spoil: edit(userState, "projects.$PROJECT.disabledMcpServers", `["vibescrobble"]`), check: "mcp", detail: "disabled"},
		"two homes":           {spoil: edit(userState, "mcpServers.vibescrobble.env", `{"BYLINE_HOME": "/nowhere"}`), check: "home", detail: "/nowhere"},
		"tool denied":         {spoil: edit(userSettings, "permissions.deny", `["mcp__vibescrobble"]`), check: "permission", detail: "denies"},
		"misspelt config":     {spoil: overwrite("home/.byline/config.toml", "evidense = true"), check: "config", detail: "evidense"},
		"open home":           {spoil: inShell("chmod 755 home/.byline"), check: "modes", detail: "0755"},
		"key lost":            {spoil: patient.loseKey, check: "home", detail: "key"},
		"server down":         {spoil: patient.startWithServerDown, check: "servers", detail: "does not answer", also: []string{"owed"}},
		"work owed":           {spoil: patient.startWithServerDown, check: "owed", detail: "127.0.0.1", also: []string{"servers"}},
		"not allowed":         {spoil: edit(userSettings, "permissions", ""), check: "permission", detail: "will ask", status: doctor.Warn},
		"subagent left out":   {spoil: overwrite("project/.claude/agents/team/reader.md", "---\nname: reader\ntools: Read\n---\n"), check: "subagents", detail: "reader.md", status: doctor.Warn},
		"recent trouble":      {spoil: func(p patient) { testbed.Must(p.Feed([]byte("not JSON"))) }, check: "diagnostics", detail: "hook", status: doctor.Warn},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := patient{testbed.New(t)}
			mustSucceed(p.Bed, testbed.Exec(p.Command(filepath.Join(p.CopyPrograms("bin"), "byline"), "install", "--allow")))
			c.spoil(p)
			result, want := p.Try("doctor", "--json"), cmp.Or(c.status, doctor.Fail)
			var report doctor.Report
			testbed.Check(json.Unmarshal([]byte(result.Stdout), &report))
			named := slices.ContainsFunc(report.Checks, func(f doctor.Finding) bool {
				return f.Name == c.check && f.Status == want && strings.Contains(f.Detail, c.detail) && f.Fix != ""
			})
			stray := slices.ContainsFunc(report.Checks, func(f doctor.Finding) bool {
				return f.Status == doctor.Fail && f.Name != c.check && !slices.Contains(c.also, f.Name)
			})
			if !named || stray || (result.Exit != 0) != (want == doctor.Fail) || report.OK != (result.Exit == 0) {
				t.Errorf("want only %s to %s with %q, got exit %d:\n%s", c.check, want, c.detail, result.Exit, p.Try("doctor").Stdout)
			}
		})
	}
}

func TestDoctorAgreesWithTheCLIOnWhatStopsANote(t *testing.T) {
	t.Parallel()
	subagent := func(line string) func(patient) {
		return overwrite("project/.claude/agents/reader.md", "---\nname: reader\ndescription: reads\n"+line+"\n---\nRead.\n")
	}
	ourName, ourCommand := `{"serverName": "vibescrobble"}`, fmt.Sprintf(`{"serverCommand": [%q, "mcp"]}`, testbed.Program("byline"))
	for name, change := range map[string]func(patient){
		"tools leaves it out":    subagent("tools: Read"),
		"tools names it":         subagent("tools:\n  - Read\n  - " + standin.Tool),
		"tools names the server": subagent("tools: Read, mcp__vibescrobble"),
		"tools has a wildcard":   subagent("tools: Read, mcp__vibescrobble__*"),
		"disallowed":             subagent("disallowedTools: mcp__vibescrobble"),
		"server allowed":         edit(userSettings, "permissions.allow", `["mcp__vibescrobble"]`),
		"wildcard allowed":       edit(userSettings, "permissions.allow", `["mcp__vibescrobble__*"]`),
		"all of MCP allowed":     edit(userSettings, "permissions.allow", `["mcp__*"]`),
		"all of MCP denied":      edit(userSettings, "permissions.deny", `["mcp__*"]`),
		"ask":                    edit(userSettings, "permissions.ask", `["mcp__vibescrobble"]`),
		"part of the name":       edit(userSettings, "hooks.PreToolUse.0.matcher", `"scrobble"`),
		"pattern":                edit(userSettings, "hooks.PreToolUse.0.matcher", `"vibe.*|Bash|PowerShell"`),
		"list of names":          edit(userSettings, "hooks.PreToolUse.0.matcher", `"Bash, PowerShell, `+standin.Tool+`"`),
		"every source":           edit(userSettings, "hooks.SessionStart.0.matcher", `"startup|resume|clear|compact|fork"`),
		"hook with an if":        edit(userSettings, "hooks.PreToolUse.0.hooks.0.if", `"Bash(git *)"`),
		"hook with no type":      edit(userSettings, "hooks.PreToolUse.0.hooks.0.type", ""),
		"stderr redirected":      edit(userSettings, "hooks.PreToolUse.0.hooks.0.command", strconv.Quote(testbed.Program("byline-hook")+" 2>/dev/null")),
		"server over http":       edit(userState, "mcpServers.vibescrobble.type", `"http"`),
		"denied by name":         edit(userSettings, "deniedMcpServers", "["+ourName+"]"),
		"denied by command":      edit(userSettings, "deniedMcpServers", "["+ourCommand+"]"),
		"listed by name":         edit(userSettings, "allowedMcpServers", "["+ourName+"]"),
		"listed by command":      edit(userSettings, "allowedMcpServers", "["+ourCommand+"]"),
		"only another listed":    edit(userSettings, "allowedMcpServers", `[{"serverName": "other"}]`),
		"name among commands":    edit(userSettings, "allowedMcpServers", "["+ourName+`, {"serverCommand": ["other"]}]`),
		"hooks off":              edit(userSettings, "disableAllHooks", "true"),
		"allowed by an untrusted project": func(p patient) {
			edit(userSettings, "permissions", "")(p)
			p.Write("project/.claude/settings.json", `{"permissions": {"allow": ["mcp__vibescrobble"]}}`)
		},
		"server disabled": edit(userState, "projects.$PROJECT.disabledMcpServers", `["vibescrobble"]`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := patient{testbed.New(t)}
			p.Run("install", "--allow")
			subagent("model: inherit")(p)
			change(p)
			report := p.Try("doctor", "--json").Stdout
			healthy := !gjson.Get(report, `checks.#(status!="ok")`).Exists()
			r := rig.New(p.Bed, rig.Scripts{"main": {rig.Spawn("sub", "reader", "")}, "sub": {rig.Scrobble("hello")}})
			calls := r.Run("main", "--allowedTools=Agent").Of(standin.Tool)
			if len(calls) != 1 || calls[0].IsError == healthy {
				t.Errorf("the model saw %+v, but doctor said %s", calls, gjson.Get(report, `checks.#(status!="ok")#`))
			}
		})
	}
}
