package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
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

// noteUpdateVariables looks for a variable with which tests rewrite their snapshots.
func (c *command) noteUpdateVariables(step *shell.Step) {
	entries := slices.Clone(c.Bare) // as in `make test UPDATE=1`
	for _, name := range variables(step) {
		entries = append(entries, name+"="+strings.Join(c.setting(name), " "))
	}
	for _, entry := range entries {
		if name, value, _ := strings.Cut(entry, "="); runners.UpdatesSnapshots(name, value) {
			c.Updates = true
			c.Rewrites = true
			c.RewritesFirst = false
		}
	}
}

// variables returns the names of the last variables that a step is given.
func variables(step *shell.Step) []string {
	return step.Exported[max(0, len(step.Exported)-maxSettings):]
}
