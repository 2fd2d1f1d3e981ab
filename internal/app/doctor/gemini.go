package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
)

// geminiSystemFolders is where an organisation keeps its settings on each system.
var geminiSystemFolders = map[string]string{
	"linux": "/etc/gemini-cli", "darwin": "/Library/Application Support/GeminiCli", "windows": `C:\ProgramData\gemini-cli`,
}

// geminiExam is the part of an exam that reads Gemini CLI's files.
type geminiExam struct {
	*exam
	gemini  install.Gemini
	trusted bool
}

func (e *geminiExam) checks() []check {
	e.rules = rules{events: install.OnPath.GeminiEvents()}
	return []check{
		boundCheck("settings", e.readSettings),
		{"hooks", (*exam).checkEvents},
		boundCheck("hooks-enabled", e.checkSwitches),
		boundCheck("trust", e.checkTrust),
		boundCheck("mcp", e.checkServer),
		boundCheck("permission", e.checkPermission),
	}
}

func (e *geminiExam) readSettings() {
	var err error
	if e.gemini, err = install.LocateGemini(); err != nil {
		e.add(Fail, "correct the environment", "%v", err)
		return
	}
	e.place = e.gemini.Place
	user, _ := e.gemini.Settings(install.User) // every harness has that scope
	e.addSettings(user, install.User)
	e.trusted = e.trustsFolder()
	if project, err := e.gemini.Settings(install.Project); err == nil {
		e.addSettings(project, install.Project)
	}
	system := cmp.Or(os.Getenv("GEMINI_CLI_SYSTEM_SETTINGS_PATH"), filepath.Join(geminiSystemFolders[runtime.GOOS], "settings.json"))
	if filepath.IsAbs(system) {
		e.addSettings(system, managed)
	}
	e.passIfNoFinding("the files that Gemini CLI reads in %s are sound", e.place.Cwd)
}

// read returns one of Gemini CLI's files, or nil if it is malformed.
func (e *geminiExam) read(path string) *install.File {
	f, err := install.ReadGemini(path)
	if err != nil {
		e.add(Fail, "correct the file: Gemini CLI uses nothing in it until then", "%v", err)
	}
	return f
}

func (e *geminiExam) addSettings(path string, scope install.Scope) {
	s := source{File: e.read(path), scope: scope, untrusted: scope == install.Project && !e.trusted}
	if s.File == nil {
		return
	}
	e.settings = append(e.settings, s)
	e.addHooks(s)
	if entry := s.Get(install.GeminiServerPath...); entry.Exists() {
		e.servers = []server{{s, e.scrobbleTool(), entry}}
	}
}

// trustsFolder follows Gemini CLI: a variable decides, or else the longest rule that covers the folder.
func (e *geminiExam) trustsFolder() bool {
	if given := os.Getenv("GEMINI_CLI_TRUST_WORKSPACE"); given == "true" || given == "false" {
		return given == "true"
	}
	if asks, _ := e.setting("security", "folderTrust", "enabled"); asks.Type == gjson.False {
		return true
	}
	folders := e.read(cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(e.gemini.Dir, "trustedFolders.json")))
	if folders == nil {
		return false
	}
	var longest, verdict string
	for rule, level := range folders.Get().ForEach {
		folder := rule.Str
		if level.Str == "TRUST_PARENT" {
			folder = filepath.Dir(folder)
		}
		if resolved, err := filepath.EvalSymlinks(folder); err == nil && isWithin(e.place.Cwd, resolved) && len(rule.Str) > len(longest) {
			longest = rule.Str
			verdict = level.Str
		}
	}
	return verdict == "TRUST_FOLDER" || verdict == "TRUST_PARENT"
}

func (e *geminiExam) checkTrust() {
	if !e.trusted {
		e.add(Fail, e.harness.Profile().TrustAdvice, "Gemini CLI runs no hook or server in %s, because the folder is not trusted", e.place.Cwd)
	}
	e.passIfNoFinding("you have trusted %s", e.place.Cwd)
}

func (e *geminiExam) checkSwitches() {
	if on, s := e.setting("hooksConfig", "enabled"); on.Type == gjson.False {
		e.add(Fail, "remove hooksConfig.enabled from that file", "%s switches off all hooks", s.Path)
	}
	for _, s := range e.settings {
		for _, h := range e.hooks {
			if lists(s.Get("hooksConfig", "disabled"), cmp.Or(h.wired.Entry.Get("name").Str, h.wired.Entry.Get("command").Str)) {
				e.add(Fail, "take it out of hooksConfig.disabled there", "%s switches off byline's hook", s.Path)
			}
		}
	}
	e.passIfNoFinding("no setting switches hooks off")
}

func (e *geminiExam) checkServer() {
	if !e.checkServerEntries() {
		return
	}
	const name = install.ServerName
	for _, settings := range e.settings {
		if only := settings.Get("mcp", "allowed"); only.Exists() && !lists(only, name) || lists(settings.Get("mcp", "excluded"), name) {
			e.add(Fail, "correct mcp.allowed or mcp.excluded there", "%s leaves out %s", settings.Path, name)
		}
	}
	if f := e.read(filepath.Join(e.gemini.Dir, "mcp-server-enablement.json")); f != nil && f.Get(name, "enabled").Type == gjson.False {
		e.add(Fail, "run `gemini mcp enable "+name+"`", "%s is disabled", name)
	}
	s := e.servers[0]
	if only := s.entry.Get("includeTools"); only.Exists() && !lists(only, "scrobble") || lists(s.entry.Get("excludeTools"), "scrobble") {
		e.add(Fail, "correct includeTools or excludeTools in that entry", "%s hides the tool scrobble", s.source.Path)
	}
	e.passIfNoFinding("%s is configured in %s", name, s.source.Path)
}

func (e *geminiExam) checkPermission() {
	for _, s := range e.servers {
		if !s.entry.Get("trust").Bool() {
			e.add(Warn, e.allowAdvice(s.source), "unless a policy of yours allows the tool, Gemini CLI will ask before each note, and a headless run will not have it")
		}
		e.passIfNoFinding("%s is allowed", s.tool)
	}
}
