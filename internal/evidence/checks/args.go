package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// operands returns the arguments that are neither options nor the values of those in valued.
func operands(args []string, valued string) (rest []string) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return append(rest, args[i+1:]...)
		} else if shell.OneOf(args[i], valued) {
			i++
		} else if args[i] != "" && args[i][0] != '-' {
			rest = append(rest, args[i])
		}
	}
	return rest
}

func hasAny(args []string, list string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return shell.OneOf(arg, list) })
}

// hasLetter reports whether a group of short options has letter, after none but those in before.
func hasLetter(args []string, letter, before string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return strings.HasPrefix(arg, "-") && strings.HasPrefix(strings.TrimLeft(arg[1:], before), letter)
	})
}

// value returns what follows the first of the options in names.
func value(args []string, names string) []string {
	for i, arg := range args {
		if name, joined, ok := strings.Cut(arg, "="); ok && shell.OneOf(name, names) {
			return []string{joined}
		} else if shell.OneOf(arg, names) && i+1 < len(args) {
			return args[i+1 : i+2]
		}
	}
	return nil
}
