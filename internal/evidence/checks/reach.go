package checks

import (
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxSettings = 16 // of a line's variables that are weighed

	// The words in the names of variables that select no tests, or are read as options.
	neutralWords = "CI V VERBOSE DEBUG LOG LOGLEVEL TRACE BACKTRACE COLOR TERM PATH HOME DIR CACHE TMPDIR PROXY TIMEOUT CGO INCREMENTAL NODE LANG LC " +
		"GOCACHE GOMODCACHE GOPATH GOROOT GOPROXY GOTOOLCHAIN GOMAXPROCS GOTRACEBACK PYTHONPATH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE " +
		"GOFLAGS MAKEFLAGS ADDOPTS"
)

func hasWord(name, list string) bool { return hasAny(strings.Split(name, "_"), list) }

// given notes a variable that the check ran with.
func (check *Planned) given(name, value string) {
	entry := name + "=" + value
	value = strings.ToLower(value)
	switch {
	case hasWord(name, neutralWords), value == "", shell.OneOf(value, "0 false no off"):
	case hasWord(name, "SKIP DISABLE NO"):
		check.Filter += entry
	case shell.OneOf(value, "1 true yes on"), strings.ContainsAny(value, "/:"+shell.Unknown) && !strings.Contains(check.Filter, entry):
		check.Extras = append(check.Extras, name) // one address is as good as another
	case !strings.Contains(check.Filter, entry): // as is PKG=store, if the Makefile reads it
		check.Extras = append(check.Extras, entry)
	}
}

// noteVariables gives each check found the variables that step exported to it.
func (c *command) noteVariables(step *shell.Step) {
	for i := range c.Checks {
		for _, name := range step.Exported[max(0, len(step.Exported)-maxSettings):] {
			value := strings.Join(c.setting(name), " ")
			c.Checks[i].given(name, value)
			c.noteUpdateVariable(c.Checks[i].Kind, name, value)
		}
		for _, arg := range c.Bare { // as in `make test UPDATE=1`
			name, value, _ := strings.Cut(arg, "=")
			c.noteUpdateVariable(c.Checks[i].Kind, name, value)
		}
	}
}

func (c *command) noteUpdateVariable(kind note.Kind, name, value string) {
	if (kind == note.Test || kind == note.General) && runners.UpdatesSnapshots(name, value) {
		c.Updates = true
		c.Rewrites = true
		c.RewritesFirst = false
	}
}
