package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// Reach is the part of a workspace that a check looked at.
type Reach struct {
	Family  string   `json:"family,omitempty"`  // the language; none for make and scripts
	Module  string   `json:"module,omitempty"`  // the folder of the project file
	Paths   []string `json:"paths,omitempty"`   // one that ends in "..." takes in all below it
	Filter  string   `json:"filter,omitempty"`  // the options that narrow it
	Variant string   `json:"variant,omitempty"` // the options that make it stricter about the same code
	Extras  []string `json:"extras,omitempty"`  // the options and variables that may bring in more code
	Implied []string `json:"implied,omitempty"` // the extras in the lines of a script or target
	Skips   []string `json:"skips,omitempty"`   // the options that leave out a sort of failure, such as Cargo's --release
}

// SkipsMoreThan reports whether the check left out a sort of failure that another did not.
func (r Reach) SkipsMoreThan(other Reach) bool {
	return slices.ContainsFunc(r.Skips, func(option string) bool { return !slices.Contains(other.Skips, option) })
}

// Full reports whether nothing narrowed the check within its workspace.
func (r Reach) Full() bool { return r.Filter == "" && len(r.Paths) == 1 && r.Paths[0] == "..." }

// Has reports whether the check ran with all of another's extras.
func (r Reach) Has(extras []string) bool {
	own := slices.Concat(r.Extras, r.Implied)
	return !slices.ContainsFunc(extras, func(extra string) bool {
		name, _, _ := strings.Cut(extra, "=")
		return !slices.Contains(own, extra) &&
			(name != "--features" || !slices.Contains(own, "--all-features")) && (name != "--ignored" || !slices.Contains(own, "--include-ignored"))
	})
}

const (
	maxSettings = 16 // of a line's variables that are weighed

	// The words in the names of variables that select no tests, or are read as options.
	neutralWords = "CI V VERBOSE DEBUG LOG LOGLEVEL TRACE BACKTRACE COLOR TERM PATH HOME DIR CACHE TMPDIR PROXY TIMEOUT CGO INCREMENTAL NODE LANG LC " +
		"GOCACHE GOMODCACHE GOPATH GOROOT GOPROXY GOTOOLCHAIN GOMAXPROCS GOTRACEBACK PYTHONPATH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE " +
		"GOFLAGS MAKEFLAGS ADDOPTS"
)

func hasWord(name, list string) bool { return hasAny(strings.Split(name, "_"), list) }

// given notes a variable that the check ran with.
func (r *Reach) given(name, value string) {
	entry := name + "=" + value
	value = strings.ToLower(value)
	switch {
	case hasWord(name, neutralWords), value == "", shell.OneOf(value, "0 false no off"):
	case hasWord(name, "SKIP DISABLE NO"):
		r.Filter += entry
	case shell.OneOf(value, "1 true yes on"), strings.ContainsAny(value, "/:"+shell.Unknown) && !strings.Contains(r.Filter, entry):
		r.Extras = append(r.Extras, name) // one address is as good as another
	case !strings.Contains(r.Filter, entry): // as is PKG=store, if the Makefile reads it
		r.Extras = append(r.Extras, entry)
	}
}

// noteVariables gives each check found the variables that step exported to it.
func (c *command) noteVariables(step *shell.Step) {
	for i := range c.Checks {
		for _, name := range step.Exported[max(0, len(step.Exported)-maxSettings):] {
			c.Checks[i].given(name, strings.Join(c.setting(name), " "))
		}
	}
}
