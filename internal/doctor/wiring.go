package doctor

import (
	"context"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/install"
)

var (
	word      = regexp.MustCompile(`\w+`)
	namesOnly = regexp.MustCompile(`^[\w|, ]+$`)
)

func (e *exam) checkEvents(context.Context) {
	if len(e.hooks) == 0 {
		e.add(Fail, "run `byline install`; for a plugin that you load by hand, pass --plugin-dir", "no settings file that applies here runs byline-hook")
		return
	}
	events := install.OnPath.Events()
	for _, event := range events {
		// What the event must fire for: tool names, or else anything at all.
		subjects := word.FindAllString(event.Matcher, -1)
		if event.Name == "PreToolUse" {
			subjects = e.tools()
		} else if event.Matcher == "" {
			subjects = []string{""}
		}
		wired := slices.DeleteFunc(slices.Clone(e.hooks), func(h hook) bool { return h.event != event.Name })
		if len(wired) == 0 {
			e.add(Fail, e.hooks[0].reinstall(), "%s does not run byline-hook", event.Name)
			continue
		}
		for _, subject := range subjects {
			if !slices.ContainsFunc(wired, func(h hook) bool { return matches(h.matcher, subject) }) {
				e.add(Fail, wired[0].reinstall(), "the %s matcher in %s is %q, which is too narrow", event.Name, wired[0].Path, wired[0].matcher)
			}
		}
		for _, h := range wired {
			if h.entry.Get("async").Bool() {
				e.add(Fail, h.reinstall(), "the %s hook in %s is async, so Claude Code does not wait for its answer", event.Name, h.Path)
			}
		}
	}
	e.otherwise("all %d events are wired in %s", len(events), e.hooks[0].Path)
}

// matches follows Claude Code: a matcher is everything, a list of names or a
// regular expression.
func matches(matcher, subject string) bool {
	if namesOnly.MatchString(matcher) {
		return slices.Contains(word.FindAllString(matcher, -1), subject)
	}
	found, _ := regexp.MatchString(matcher, subject)
	return found || matcher == "*"
}

// tools returns the names that the scrobble tool goes by here.
func (e *exam) tools() (names []string) {
	for _, s := range e.servers {
		names = append(names, s.tool)
	}
	return names
}

func (e *exam) checkSwitches(context.Context) {
	if off, s := e.setting("disableAllHooks"); off.Bool() {
		e.add(Fail, "remove disableAllHooks from that file", "%s switches off all hooks", s.Path)
	}
	only, s := e.setting("allowManagedHooksOnly")
	if only.Bool() && s.scope == managed && !slices.ContainsFunc(e.hooks, func(h hook) bool { return h.scope == managed }) {
		e.add(Fail, "ask whoever manages that file to wire byline there", "%s allows only its own hooks", s.Path)
	}
	e.otherwise("no setting switches hooks off")
}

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
		switch {
		case !install.IsServer(s.entry):
			e.add(Fail, "rename or remove that entry, then run `byline install`", "%s in %s is not byline", name, s.Path)
		case s.entry.Get("args.0").Str != "mcp":
			e.add(Fail, s.reinstall(), `%s in %s lacks the argument "mcp"`, name, s.Path)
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
	}
	e.otherwise("%s is configured in %s", install.ServerName, e.servers[0].Path)
}

func (e *exam) checkPermission(context.Context) {
	for _, s := range e.servers {
		ruledBy := func(list string) string {
			for _, settings := range e.settings {
				if ignored := list == "allow" && settings.foreign && settings.scope == install.Project; !ignored && settings.Rules(list, s.tool) {
					return settings.Path
				}
			}
			return ""
		}
		allow := "run `" + s.scope.Command() + " --allow`"
		if s.plugin != "" {
			allow = "add " + s.tool + " to permissions.allow in your settings"
		} else if s.foreign && slices.ContainsFunc(e.settings, func(f source) bool { return f.Rules("allow", s.tool) }) {
			allow = "start claude here and trust the folder"
		} else if s.foreign {
			allow += ", then start claude here and trust the folder"
		}
		switch {
		case ruledBy("deny") != "":
			e.add(Fail, "take the rule out of permissions.deny there", "%s denies %s", ruledBy("deny"), s.tool)
		case ruledBy("ask") != "":
			e.add(Warn, "take the rule out of permissions.ask there", "%s has Claude Code ask before each note", ruledBy("ask"))
		case ruledBy("allow") == "":
			e.add(Warn, allow, "Claude Code will ask before each note")
		default:
			e.add(Pass, "", "%s is allowed", s.tool)
		}
	}
}
