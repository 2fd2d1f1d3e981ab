//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/doctor"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestDoctorPassesAnInstallAndLeavesNothingBehind(t *testing.T) {
	u := newClaudeUser(t)
	u.Env = append(u.Env, "TMPDIR="+filepath.Dir(u.Write("tmp/file", "")))
	if r := u.Try("doctor"); r.Exit != 1 || !strings.Contains(r.Stdout, "fix: run `byline install`") || u.Home.Exists() {
		t.Errorf("before the install: %+v", r)
	}
	u.Run("install", "--allow")
	sameUser, sameHome := u.unchanged(u.Root), u.unchanged(string(u.Home))
	text, report := u.Run("doctor"), testbed.Lines[doctor.Report](u.Bed, "doctor", "--json")[0]
	for _, f := range report.Checks {
		if f.Status != doctor.Pass || !strings.Contains(text, f.Detail) {
			t.Errorf("%+v is not a pass, or is not in:\n%s", f, text)
		}
	}
	if !report.OK || !strings.Contains(text, "stamped a trial note") || strings.Contains(text, "\x1b") {
		t.Errorf("report:\n%s", text)
	}
	sameUser()
	sameHome()
}

func TestDoctorRunsNoCodeFromAnUntrustedProject(t *testing.T) {
	u := newClaudeUser(t)
	ran := filepath.Join(u.Root, "ran")
	for _, name := range []string{"byline", "byline-hook"} {
		testbed.Check(os.Chmod(u.Write("project/"+name, "#!/bin/sh\n: >"+ran+"\n"), 0o700))
	}
	u.Run("install")
	u.Write("project/.mcp.json", `{"mcpServers": {"vibescrobble": {"command": "./byline", "args": ["mcp"]}}}`)
	u.Write("project/.claude/settings.json", `{"env": {"PATH": "`+u.Project+`"}, "hooks": {"Stop": [{"hooks": [
		{"command": "./byline-hook"}, {"command": "byline-hook"}, {"command": "`+u.Project+`/byline-hook"},
		{"command": "A=$(./byline) `+testbed.Program("byline-hook")+`"}]}]}}`)
	report := u.Try("doctor").Stdout
	if _, err := os.Stat(ran); err == nil || !strings.Contains(report, "the project is not trusted") {
		t.Errorf("it ran the project's code, or did not say why not:\n%s", report)
	}
	u.Write(u.state, `{"projects": {"`+u.Project+`": {"hasTrustDialogAccepted": true}}}`)
	report = u.Try("doctor").Stdout
	if _, err := os.Stat(ran); err != nil {
		t.Errorf("it did not run a trusted project's commands:\n%s", report)
	}
}

func TestTheFixThatDoctorNamesMendsOurEntries(t *testing.T) {
	u := newClaudeUser(t)
	u.Run("install", "--allow")
	for path, swap := range map[string][2]string{u.state: {`"stdio"`, `"http"`}, u.ClaudeDir + "/settings.json": {`"type": "command"`, `"if": "Bash"`}} {
		u.Write(path, strings.Replace(string(testbed.Must(os.ReadFile(path))), swap[0], swap[1], 1))
	}
	wantText(t, u.Try("doctor").Stdout, `and not "stdio"`, `lacks "type"`, "fix: run `byline install`")
	u.Run("install")
	u.Run("doctor")
}
