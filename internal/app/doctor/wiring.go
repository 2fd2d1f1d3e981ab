package doctor

import (
	"context"
	"regexp"
	"slices"

	"github.com/byline-dev/byline/internal/app/install"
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
		// What the event must fire for: tool names, sources, or else anything at all.
		subjects := word.FindAllString(event.Matcher, -1)
		switch {
		case event.Name == "PreToolUse":
			subjects = append(e.tools(), "Bash", "PowerShell")
		case event.Name == "SessionStart":
			subjects = []string{"startup", "resume", "clear", "compact", "fork"}
		case event.Matcher == "":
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
				break
			}
		}
		for _, h := range wired {
			switch {
			case h.entry.Get("type").Str != "command":
				e.add(Fail, h.reinstall(), `the %s hook in %s lacks "type": "command"`, event.Name, h.Path)
			case h.entry.Get("if").Exists():
				e.add(Fail, h.reinstall(), `the %s hook in %s has an "if", so Claude Code skips it for other calls`, event.Name, h.Path)
			case h.entry.Get("async").Bool():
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
	if path := e.onlyManagedHooks(); path != "" && len(e.managedHooks()) == 0 {
		e.add(Fail, "ask whoever manages that file to wire byline there", "%s allows only its own hooks", path)
	}
	e.otherwise("no setting switches hooks off")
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
