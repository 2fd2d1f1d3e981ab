package doctor

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
)

// managed is the scope of the settings that an organisation sets.
const managed install.Scope = "managed"

// source is a file that the harness reads, or a plugin's.
type source struct {
	*install.File
	scope     install.Scope
	plugin    string // the plugin's root
	untrusted bool   // it may have come with a project that the user has not trusted
}

// reinstall is the fix for a bad entry in the source.
func (e *exam) reinstall(s source) string {
	switch {
	case s.plugin != "":
		return "install the plugin again"
	case s.scope == managed:
		return "ask whoever manages " + s.Path
	}
	return "run `" + install.Command("install", e.harness.Name(), s.scope) + "`"
}

// rebuild is the fix for a bad binary that the source names.
func (e *exam) rebuild(s source) string {
	if install.FromPackage() {
		return e.copyAgain(s)
	}
	if install.IsCopy(e.home) {
		return "run `byline install` from the npm package"
	}
	switch s.scope {
	case "": // a plugin
		return "run `make install` in a clone of byline, or put both programs of a release archive on PATH"
	case install.Project:
		return "run `make install`, put its folder on PATH, then " + e.reinstall(s)
	case install.User, install.Local:
		return "run `make install`, then " + e.reinstall(s)
	}
	return e.reinstall(s)
}

// copyAgain is that fix for a byline from an npm package, whose install copies the binaries.
func (e *exam) copyAgain(s source) string {
	if s.scope == install.User || s.scope == install.Local {
		return e.reinstall(s)
	}
	return "run `" + install.Command("install", e.harness.Name(), install.User) + "`, and put " + e.home.Programs() + " at the end of PATH"
}

// hook is one of byline's hook entries.
type hook struct {
	source source
	wired  install.Wired
}

// server is the MCP entry that the harness would start.
type server struct {
	source source
	tool   string
	entry  gjson.Result
}

// setting returns a setting's value in the source that wins.
func (e *exam) setting(path ...string) (gjson.Result, source) {
	for _, s := range slices.Backward(e.settings) {
		if value := s.Get(path...); value.Exists() {
			return value, s
		}
	}
	return gjson.Result{}, source{}
}

// hooksOf returns byline's entries in a source that have one of these roles.
func hooksOf(s source, roles ...install.Role) (hooks []hook) {
	for _, wired := range install.HooksOf(s.Get("hooks")) {
		if slices.Contains(roles, wired.Role) {
			hooks = append(hooks, hook{s, wired})
		}
	}
	return hooks
}

func (e *exam) addHooks(s source) { e.hooks = append(e.hooks, hooksOf(s, install.Records)...) }

// allowAdvice is how a user lets the server in a source post without a prompt.
func (e *exam) allowAdvice(s source) string {
	return "run `" + install.Command("install", e.harness.Name(), s.scope) + " --allow`"
}

// scrobbleTool returns the tool's name when a settings file configures the server.
func (e *exam) scrobbleTool() string { return e.harness.Profile().Tool("scrobble") }

// lists reports whether a list of strings has this one.
func lists(list gjson.Result, name string) bool {
	return slices.ContainsFunc(list.Array(), func(item gjson.Result) bool { return item.Str == name })
}
