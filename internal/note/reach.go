package note

import (
	"slices"
	"strings"
)

// Reach is the part of a workspace that a check looked at.
type Reach struct {
	Family  string   `json:"family,omitempty"`  // the language, if it is known and is only one
	Module  string   `json:"module,omitempty"`  // the folder of the project file
	Paths   []string `json:"paths,omitempty"`   // one that ends in "..." takes in all below it
	Outside []string `json:"outside,omitempty"` // the folders below Paths that it leaves out, such as nested Go modules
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
		if name == "--features" && slices.Contains(own, "--all-features") {
			return false
		}
		if name == "--ignored" && slices.Contains(own, "--include-ignored") {
			return false
		}
		return !slices.Contains(own, extra)
	})
}
