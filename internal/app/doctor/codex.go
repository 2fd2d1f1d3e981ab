package doctor

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
)

// codexExam is the part of an exam that reads Codex's files. Its settings are the config.toml files.
type codexExam struct{ *exam }

func (e *codexExam) checks() []check {
	e.rules = rules{events: install.OnPath.CodexEvents()}
	return []check{
		boundCheck("settings", e.readSettings),
		{"hooks", (*exam).checkEvents},
		boundCheck("hooks-enabled", e.checkSwitches),
		boundCheck("trust", e.checkTrust),
		boundCheck("mcp", e.checkServer),
		boundCheck("permission", e.checkPermission),
	}
}

func (e *codexExam) readSettings() {
	codex, err := install.LocateCodex()
	if err != nil {
		e.add(Fail, "correct the environment", "%v", err)
		return
	}
	e.place = codex.Place
	const fix = "correct the file: Codex uses nothing in it until then"
	for _, scope := range install.Scopes {
		hooksPath, configPath, err := codex.Files(scope)
		if err != nil {
			continue // there is no such scope here
		}
		s := source{scope: scope, untrusted: scope == install.Project && !e.trustsFolder()}
		if s.File, err = install.ReadCodexHooks(hooksPath); err != nil {
			e.add(Fail, fix, "%v", err)
		} else {
			e.addHooks(s)
		}
		if s.File, err = install.ReadTOML(configPath); err != nil {
			e.add(Fail, fix, "%v", err)
			continue
		}
		e.settings = append(e.settings, s)
		e.addHooks(s)
		// Codex reads an untrusted project's entry only once it is trusted, and checkTrust says so.
		if entry := s.Get(install.CodexServerPath...); entry.Exists() && (!s.untrusted || len(e.servers) == 0) {
			e.servers = []server{{s, e.scrobbleTool(), entry}}
		}
	}
	if hooks := slices.DeleteFunc(slices.Clone(e.hooks), func(h hook) bool { return h.source.untrusted }); len(hooks) > 0 {
		e.hooks = hooks
	}
	e.passIfNoFinding("the files that Codex reads in %s are sound", e.place.Cwd)
}

// userSetting reads the user's own config.toml, which is where Codex keeps trust.
func (e *codexExam) userSetting(path ...string) gjson.Result {
	if len(e.settings) == 0 || e.settings[0].scope != install.User {
		return gjson.Result{}
	}
	return e.settings[0].Get(path...)
}

func (e *codexExam) trustsFolder() bool {
	level := func(folder string) string { return e.userSetting("projects", folder, "trust_level").Str }
	return cmp.Or(level(e.place.Cwd), level(e.place.Root)) == "trusted"
}

func (e *codexExam) checkSwitches() {
	for _, name := range []string{"hooks", "codex_hooks"} {
		if on, s := e.setting("features", name); on.Type == gjson.False && !s.untrusted {
			e.add(Fail, "remove features."+name+" from that file", "%s switches off all hooks", s.Path)
		}
	}
	e.passIfNoFinding("no setting switches hooks off")
}

func (e *codexExam) checkTrust() {
	if len(e.hooks) == 0 {
		return
	}
	if e.hooks[0].source.untrusted {
		e.add(Fail, e.harness.Profile().TrustAdvice, "Codex does not read %s, because the folder is not trusted", e.hooks[0].source.Path)
	}
	var untrusted []string
	for _, h := range e.hooks {
		switch state := e.userSetting("hooks", "state", trustKey(h)); {
		case state.Get("enabled").Type == gjson.False:
			e.add(Fail, "switch it on under /hooks in Codex", "the %s hook in %s is switched off", h.wired.Event, h.source.Path)
		case state.Get("trusted_hash").Str != trustHash(h):
			untrusted = append(untrusted, h.wired.Event)
		}
	}
	if len(untrusted) > 0 {
		e.add(Fail, install.CodexTrustAdvice, "Codex skips these hooks, which are not trusted or have changed since: %s", strings.Join(untrusted, ", "))
	}
	e.passIfNoFinding("you have trusted all of byline's hooks")
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func snakeCase(name string) string { return strings.ToLower(wordStart.ReplaceAllString(name, "_$0")) }

// trustKey returns the name under which Codex keeps the trust in a hook.
func trustKey(h hook) string {
	return fmt.Sprintf("%s:%s:%d:%d", h.source.Path, snakeCase(h.wired.Event), h.wired.Group, h.wired.Index)
}

// trustHash returns what Codex stores when a user trusts a hook: a hash of its entry, with the
// defaults filled in. Asking Codex would start its app server, which writes to its home.
func trustHash(h hook) string {
	entry := map[string]any{"async": false, "timeout": 600}
	for key, value := range h.wired.Entry.ForEach {
		entry[key.Str] = value.Value()
	}
	identity := map[string]any{"event_name": snakeCase(h.wired.Event), "hooks": []any{entry}}
	if h.wired.Matcher != "" {
		identity["matcher"] = h.wired.Matcher
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(identity) // it was read as JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(text.Bytes())))
}

func (e *codexExam) checkServer() {
	if !e.checkServerEntries() {
		return
	}
	s := e.servers[0]
	switch only := s.entry.Get("enabled_tools"); {
	case s.entry.Get("enabled").Type == gjson.False:
		e.add(Fail, "remove `enabled` from that entry", "%s is disabled in %s", install.ServerName, s.source.Path)
	case only.Exists() && !lists(only, "scrobble"), lists(s.entry.Get("disabled_tools"), "scrobble"):
		e.add(Fail, "correct enabled_tools or disabled_tools in that entry", "%s hides the tool scrobble", s.source.Path)
	case os.Getenv("BYLINE_HOME") != "" && !lists(s.entry.Get("env_vars"), "BYLINE_HOME") && !s.entry.Get("env.BYLINE_HOME").Exists():
		e.add(Fail, e.reinstall(s.source), "%s does not pass BYLINE_HOME to the server, so stamps are refused", s.source.Path)
	}
	e.passIfNoFinding("%s is configured in %s", install.ServerName, s.source.Path)
}

func (e *codexExam) checkPermission() {
	for _, s := range e.servers {
		if !install.CodexAllows(s.entry, "scrobble") {
			e.add(Warn, e.allowAdvice(s.source), "Codex will ask before each note, and `codex exec` will refuse it")
		}
		e.passIfNoFinding("%s is allowed", s.tool)
	}
}
