package doctor

import (
	"slices"

	"github.com/byline-dev/byline/internal/app/install"
)

func (e *claudeExam) checkPermission() {
	for _, s := range e.servers {
		onlyManaged := e.policy("allowManagedPermissionRulesOnly", "")
		ruledBy := func(list string) string {
			for _, settings := range e.settings {
				untrusted := list == "allow" && settings.untrusted && settings.scope == install.Project
				overruled := onlyManaged != "" && settings.scope != managed
				if !untrusted && !overruled && settings.Rules(list, s.tool) {
					return settings.Path
				}
			}
			return ""
		}
		allow := e.allowAdvice(s.source)
		if s.source.plugin != "" {
			allow = "add " + s.tool + " to permissions.allow in your settings"
		} else if s.source.untrusted && slices.ContainsFunc(e.settings, func(f source) bool { return f.Rules("allow", s.tool) }) {
			allow = e.harness.Profile().TrustAdvice
		} else if s.source.untrusted {
			allow += ", then " + e.harness.Profile().TrustAdvice
		}
		switch {
		case ruledBy("deny") != "":
			e.add(Fail, "take the rule out of permissions.deny there", "%s denies %s", ruledBy("deny"), s.tool)
		case ruledBy("ask") != "":
			e.add(Warn, "take the rule out of permissions.ask there", "%s has Claude Code ask before each note", ruledBy("ask"))
		case ruledBy("allow") == "" && onlyManaged != "":
			e.add(Fail, "ask whoever manages that file to add "+s.tool+" to its permissions.allow",
				"%s sets allowManagedPermissionRulesOnly, so Claude Code asks before each note, and refuses it when nobody is there", onlyManaged)
		case ruledBy("allow") == "":
			e.add(Warn, allow, "Claude Code will ask before each note")
		default:
			e.add(Pass, "", "%s is allowed", s.tool)
		}
	}
}
