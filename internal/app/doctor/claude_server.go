package doctor

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
)

func (e *claudeExam) checkServer() {
	if !e.checkServerEntries() {
		return
	}
	for _, s := range e.servers {
		name := install.ServerName
		if s.source.plugin != "" {
			name = "plugin:byline:" + name
		}
		if e.projectLists("disabledMcpServers", name) {
			e.add(Fail, "enable it with /mcp in Claude Code", "%s is disabled for this project", name)
		} else if s.source.scope == install.Project {
			e.checkRejections(s, name)
		}
		e.checkServerPolicies(s)
		e.checkServerLists(s, name)
	}
	e.passIfNoFinding("%s is configured in %s", install.ServerName, e.servers[0].source.Path)
}

// projectLists reports whether a list that Claude Code keeps for this project has a name.
func (e *claudeExam) projectLists(key, name string) bool {
	return e.state != nil && lists(e.state.Get(e.claude.ProjectPath(key)...), name)
}

func (e *claudeExam) checkRejections(s server, name string) {
	if e.projectLists("disabledMcpjsonServers", name) {
		e.add(Fail, "run `claude mcp reset-project-choices`", "%s from %s was rejected for this project", name, s.source.Path)
	}
	for _, settings := range e.settings {
		if lists(settings.Get("disabledMcpjsonServers"), name) {
			e.add(Fail, "take it out of disabledMcpjsonServers there", "%s rejects %s", settings.Path, name)
		}
	}
}

// checkServerLists follows Claude Code, which merges these lists from all
// settings. Once any command is allowed, a stdio server's name is not enough.
func (e *claudeExam) checkServerLists(s server, name string) {
	argv := append([]gjson.Result{s.entry.Get("command")}, s.entry.Get("args").Array()...)
	env := e.environment(s.source)
	byName := func(rule gjson.Result) bool { return rule.Get("serverName").Str == name }
	byCommand := func(rule gjson.Result) bool {
		return slices.EqualFunc(rule.Get("serverCommand").Array(), argv, func(a, b gjson.Result) bool { return expand(a.Str, env) == expand(b.Str, env) })
	}
	var allowed []gjson.Result
	for _, settings := range e.settings {
		if denied := settings.Get("deniedMcpServers").Array(); slices.ContainsFunc(denied, byName) || slices.ContainsFunc(denied, byCommand) {
			e.add(Fail, "take it out of deniedMcpServers there", "%s denies %s", settings.Path, name)
		}
		if settings.scope == managed || e.policy("allowManagedMcpServersOnly", "") == "" {
			allowed = append(allowed, settings.Get("allowedMcpServers").Array()...)
		}
	}
	allows := byName
	if slices.ContainsFunc(allowed, func(rule gjson.Result) bool { return rule.Get("serverCommand").Exists() }) {
		allows = byCommand
	}
	if list, settings := e.setting("allowedMcpServers"); list.Exists() && !slices.ContainsFunc(allowed, allows) {
		e.add(Fail, "add it there, by its serverCommand if the list has any", "allowedMcpServers in %s leaves out %s", settings.Path, name)
	}
}
