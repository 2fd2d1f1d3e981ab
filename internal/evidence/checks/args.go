package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

func hasAny(args []string, list string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return shell.OneOf(arg, list) })
}

// hasLetter reports whether a group of short options has letter, after none but those in before.
func hasLetter(args []string, letter, before string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg[1:], before), letter)
	})
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
