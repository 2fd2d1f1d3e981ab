//go:build unix

package main

import (
	"strings"
	"testing"
)

func TestInstallSaysWhatWillKeepNotesFromWorking(t *testing.T) {
	for want, c := range map[string]struct{ settings, config string }{
		"remove disableAllHooks": {settings: `{"disableAllHooks": true}`},
		"permissions.deny":       {settings: `{"permissions": {"deny": ["mcp__*"]}}`},
		"permissions.ask":        {settings: `{"permissions": {"ask": ["mcp__vibescrobble"]}}`},
		"evidance":               {config: "evidance = false"},
	} {
		t.Run(want, func(t *testing.T) {
			u := newClaudeUser(t)
			u.Write(u.settings, c.settings)
			u.Config(c.config)
			for _, scope := range []string{"user", "local"} {
				if r := u.Try("install", "--allow", "--scope", scope); r.Exit != 0 || strings.Count(r.Stderr, `"`+want+`"`)+strings.Count(r.Stderr, " "+want) != 1 {
					t.Errorf("%s: %+v", scope, r)
				}
			}
		})
	}
}
