package install

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline"
)

func TestEventsLoseNothingFromHooksJSON(t *testing.T) {
	hooks := gjson.Get(strings.ReplaceAll(byline.Hooks(), strconv.Quote(PluginHook), `"byline-hook"`), "hooks").Map()
	events := OnPath.ClaudeEvents(false)
	if len(events) != len(hooks) {
		t.Fatalf("%d events for %d in hooks.json", len(events), len(hooks))
	}
	for _, event := range events {
		if !equal(hooks[event.Name], []Event{event}) {
			t.Errorf("%s is %+v, but hooks.json has %s", event.Name, event, hooks[event.Name])
		}
	}
}

func TestWindowsPathGoesThroughNoShell(t *testing.T) {
	const path = `C:\Users\A B\go\bin\byline-hook.exe`
	data, err := json.Marshal(Programs{Hook: path, Windows: true}.ClaudeEvents(false)[0].Hooks[0])
	entry := gjson.ParseBytes(data)
	if err != nil || entry.Get("command").Str != path || entry.Get("args").Raw != "[]" || parseEntry(entry).Program != path {
		t.Errorf("the entry is %s (%v)", data, err)
	}
}

func TestOnlyCommandsThatJustRunTheHookAreOurs(t *testing.T) {
	for command, ours := range map[string]bool{
		"byline-hook":                          true,
		"~/go/bin/byline-hook":                 true,
		`"$HOME/a b/byline-hook"`:              true,
		`BYLINE_DEBUG=1 byline-hook 2>>/x/log`: true,
		`"C:\Program Files\b\byline-hook.exe"`: true,
		Quote("/a b/it's $x/byline-hook"):      true,
		"byline-hook --harness codex":          true,
		"byline wake --watch":                  true,
		OnPath.GuardedHook("gemini"):           true,
		Programs{Hook: `C:\it's\byline-hook.exe`, Windows: true}.GuardedHook("codex"): true,
		"byline sync":                    false,
		"byline-hook other":              false,
		"notify; byline-hook; exit 0":    false,
		"":                               false,
		"not-byline-hook":                false,
		"/opt/byline-hook/other":         false,
		"echo byline-hook":               false,
		"byline-hook && notify":          false,
		"byline-hook; notify":            false,
		"tee /tmp/payload | byline-hook": false,
		"'unclosed/byline-hook":          false,
	} {
		data, _ := json.Marshal(Hook{Command: command})
		if got := isOurs(gjson.ParseBytes(data)); got != ours {
			t.Errorf("%q: ours = %v", command, got)
		}
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.json")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, maxFile+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadSettings(path); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}
