package doctor

import (
	"slices"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// checkWaking makes sure that a session can be woken, if there are runs to wait for.
func (e *claudeExam) checkWaking() {
	dir, err := home.Find()
	if err != nil {
		return
	}
	if cfg, err := config.Load(dir.Config()); err != nil || len(cfg.Sources) == 0 {
		return // later checks report a bad home or config
	}
	var wired []hook
	for _, s := range e.settings {
		wired = append(wired, hooksOf(s, install.Watches, install.Wakes)...)
	}
	from := source{scope: install.User}
	if len(e.hooks) > 0 && e.hooks[0].source.plugin == "" {
		from = e.hooks[0].source
	}
	for _, event := range install.OnPath.ClaudeEvents(true) {
		if event.Role() != install.Records && !e.wiresWaking(wired, event) {
			e.add(Fail, e.reinstall(from), "a source is configured, but %s does not run `%s` as it must, so no session is woken", event.Name, event.Role())
			return
		}
	}
	for _, h := range wired {
		if _, err := e.hookCommand(h).locate(); err != nil {
			e.add(Fail, e.rebuild(h.source), "%s wakes sessions with %s, which cannot run: %v", h.source.Path, h.wired.Program, err)
		}
	}
	e.passIfNoFinding("`byline wake` is wired in %s", wired[0].source.Path)
}

// wiresWaking reports whether the hooks do what one of the installer's waking entries does.
func (e *claudeExam) wiresWaking(hooks []hook, event install.Event) bool {
	want := event.Hooks[0]
	fitting := slices.DeleteFunc(slices.Clone(hooks), func(h hook) bool {
		if h.wired.Event != event.Name || h.wired.Role != event.Role() {
			return true
		}
		return h.wired.Entry.Get("async").Bool() != want.Async || h.wired.Entry.Get("asyncRewake").Bool() != want.AsyncRewake
	})
	return !slices.ContainsFunc(e.subjects(event), func(subject string) bool { return !firesFor(fitting, subject) })
}
