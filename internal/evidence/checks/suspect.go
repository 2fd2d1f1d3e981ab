package checks

import (
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const maxWrapperWords = 12 // before a check that an unknown program may be running

// Suspect returns the kind of check that a program which byline does not know may be,
// or none. Either a known check is among its arguments, as in `docker exec app pytest`,
// or its subcommand is a kind, as in `sbt test`.
func Suspect(args []string, context Context) note.Kind {
	if len(args) > 1 && shell.OneOf(args[1], "test lint typecheck build check") {
		return note.Kind(args[1])
	}
	context.Declared = nil
	context.RootsOnly = true
	for i := 1; i < min(len(args), maxWrapperWords); i++ {
		if shell.OneOf(args[i], "install uninstall add remove upgrade update show info") { // a runner's name is also its package's
			break
		}
		if found := Inspect(&shell.Step{Args: args[i:]}, context); len(found.Checks) > 0 && found.Hook.Name == "" {
			return found.Checks[0].Kind
		}
	}
	return ""
}

// Unknown returns a check of some kind whose runner and reach are unknown, if it is in a workspace.
func Unknown(kind note.Kind, context Context) (Planned, bool) {
	c := command{context: context, dir: "."}
	s, ok := c.site()
	if !ok {
		return Planned{}, false
	}
	check := s.whole(kind, "", "")
	check.Filter = unknownFilter
	check.Plan = unknownPlan()
	return check, true
}
