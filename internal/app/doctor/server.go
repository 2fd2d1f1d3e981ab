package doctor

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/install"
)

func (e *exam) checkServerEntry(context.Context) {
	if len(e.servers) == 0 {
		fix := "run `byline install`"
		if len(e.hooks) > 0 {
			fix = e.hooks[0].reinstall()
		}
		e.add(Fail, fix, "no MCP server named %s is configured here", install.ServerName)
		return
	}
	for _, s := range e.servers {
		name := install.ServerName
		if s.plugin != "" {
			name = "plugin:byline:" + name
		}
		lists := func(list gjson.Result) bool {
			return slices.ContainsFunc(list.Array(), func(item gjson.Result) bool { return item.Str == name })
		}
		switch transport := s.entry.Get("type"); {
		case !install.IsServer(s.entry):
			e.add(Fail, "rename or remove that entry, then run `byline install`", "%s in %s is not byline", name, s.Path)
		case s.entry.Get("args.0").Str != "mcp":
			e.add(Fail, s.reinstall(), `%s in %s lacks the argument "mcp"`, name, s.Path)
		case transport.Exists() && transport.Str != "stdio":
			e.add(Fail, s.reinstall(), `%s in %s has the type %.40s, and not "stdio"`, name, s.Path, transport.Raw)
		case e.state != nil && lists(e.state.Get(e.claude.ProjectPath("disabledMcpServers")...)):
			e.add(Fail, "enable it with /mcp in Claude Code", "%s is disabled for this project", name)
		case s.scope == install.Project:
			if e.state != nil && lists(e.state.Get(e.claude.ProjectPath("disabledMcpjsonServers")...)) {
				e.add(Fail, "run `claude mcp reset-project-choices`", "%s from %s was rejected for this project", name, s.Path)
			}
			for _, settings := range e.settings {
				if lists(settings.Get("disabledMcpjsonServers")) {
					e.add(Fail, "take it out of disabledMcpjsonServers there", "%s rejects %s", settings.Path, name)
				}
			}
		}
		e.checkServerLists(s, name)
	}
	e.otherwise("%s is configured in %s", install.ServerName, e.servers[0].Path)
}

// checkServerLists follows Claude Code, which merges these lists from all
// settings. Once any command is allowed, a stdio server's name is not enough.
func (e *exam) checkServerLists(s server, name string) {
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
		allowed = append(allowed, settings.Get("allowedMcpServers").Array()...)
	}
	allows := byName
	if slices.ContainsFunc(allowed, func(rule gjson.Result) bool { return rule.Get("serverCommand").Exists() }) {
		allows = byCommand
	}
	if list, settings := e.setting("allowedMcpServers"); list.Exists() && !slices.ContainsFunc(allowed, allows) {
		e.add(Fail, "add it there, by its serverCommand if the list has any", "allowedMcpServers in %s leaves out %s", settings.Path, name)
	}
}
