package doctor

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/harness/adapters"
)

var (
	word      = regexp.MustCompile(`\w+`)
	namesOnly = regexp.MustCompile(`^[\w|, ]+$`)
)

func (e *exam) checkEvents(context.Context) {
	if len(e.hooks) == 0 {
		fix := e.reinstall(source{scope: install.User}) + "; for a plugin that you load by hand, pass --plugin-dir"
		e.add(Fail, fix, "no settings file that applies here runs byline-hook")
		return
	}
	var newer []string // events that an older install wires only in part, or not at all
	for _, event := range e.rules.events {
		wired := slices.DeleteFunc(slices.Clone(e.hooks), func(h hook) bool { return h.wired.Event != event.Name })
		missed := slices.DeleteFunc(e.subjects(event), func(subject string) bool { return firesFor(wired, subject) })
		isEssential := func(subject string) bool { return e.rules.essential == nil || e.rules.essential(event.Name, subject) }
		switch {
		case len(missed) == 0:
		case !slices.ContainsFunc(missed, isEssential):
			newer = append(newer, event.Name)
		case len(wired) == 0:
			e.add(Fail, e.reinstall(e.hooks[0].source), "%s does not run byline-hook", event.Name)
		default:
			e.add(Fail, e.reinstall(wired[0].source), "the %s matcher in %s is %q, which is too narrow", event.Name, wired[0].source.Path, wired[0].wired.Matcher)
		}
		for _, h := range wired {
			e.checkEntry(h)
		}
	}
	if slices.Contains(newer, "PreToolUse") {
		e.add(Warn, e.reinstall(e.hooks[0].source)+" again", "byline does not see every command begin, and a check that it did not see begin proves no pass")
	}
	if len(newer) > 0 {
		e.add(Warn, e.reinstall(e.hooks[0].source)+" again", "the hooks in %s are out of date, so byline misses some of %s", e.hooks[0].source.Path, strings.Join(newer, ", "))
	}
	e.passIfNoFinding("all %d events are wired in %s", len(e.rules.events), e.hooks[0].source.Path)
}

// subjects returns what an event must fire for: tool names, ways to start, or else anything at all.
func (e *exam) subjects(event install.Event) (subjects []string) {
	if event.Name == "SessionStart" && event.Matcher == "" {
		return slices.Clone(e.harness.Profile().SessionStarts)
	}
	for name := range strings.SplitSeq(strings.Trim(event.Matcher, "^()$"), "|") {
		if strings.Contains(name, install.ServerName) {
			subjects = append(subjects, e.tools()...)
		} else {
			subjects = append(subjects, strings.ReplaceAll(name, ".+", "any"))
		}
	}
	return subjects
}

func (e *exam) checkEntry(h hook) {
	fix := e.reinstall(h.source)
	title := e.harness.Profile().Title
	switch named, _ := adapters.Find(h.wired.Harness); {
	case named != e.harness:
		e.add(Fail, fix, "a hook in %s lacks --harness=%s, so it misreads what %s sends", h.source.Path, e.harness.Name(), title)
	case h.wired.Entry.Get("type").Str != "command":
		e.add(Fail, fix, `the %s hook in %s lacks "type": "command"`, h.wired.Event, h.source.Path)
	case h.wired.Entry.Get("if").Exists():
		e.add(Fail, fix, `the %s hook in %s has an "if", so %s skips it for other calls`, h.wired.Event, h.source.Path, title)
	case h.wired.Entry.Get("async").Bool():
		e.add(Fail, fix, "the %s hook in %s is async, so %s does not wait for its answer", h.wired.Event, h.source.Path, title)
	}
}

func firesFor(hooks []hook, subject string) bool {
	return slices.ContainsFunc(hooks, func(h hook) bool { return matches(h.wired.Matcher, subject) })
}

// matches reads a matcher, which is everything, a list of names or a regular expression.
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

// checkServerEntries judges what every harness's entry for a server has, and reports whether there is one.
func (e *exam) checkServerEntries() bool {
	if len(e.servers) == 0 {
		from := source{scope: install.User}
		if len(e.hooks) > 0 {
			from = e.hooks[0].source
		}
		e.add(Fail, e.reinstall(from), "no MCP server named %s is configured here", install.ServerName)
	}
	for _, s := range e.servers {
		switch transport := s.entry.Get("type"); {
		case !install.IsServer(s.entry):
			e.add(Fail, "rename or remove that entry, then "+e.reinstall(source{scope: install.User}), "%s in %s is not byline", install.ServerName, s.source.Path)
		case s.entry.Get("args.0").Str != "mcp":
			e.add(Fail, e.reinstall(s.source), `%s in %s lacks the argument "mcp"`, install.ServerName, s.source.Path)
		case transport.Exists() && transport.Str != "stdio":
			e.add(Fail, e.reinstall(s.source), `%s in %s has the type %.40s, and not "stdio"`, install.ServerName, s.source.Path, transport.Raw)
		}
	}
	return len(e.servers) > 0
}
