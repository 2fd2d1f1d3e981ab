package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/shell"
)

// Vacuous reports whether the output of a check that succeeded says that it checked nothing.
func Vacuous(check Check, output string) bool {
	ran, idle := false, false
	for line := range strings.Lines(output) {
		line = strings.Trim(line, "= \r\n")
		switch {
		case strings.Contains(line, "[no tests to run]"), strings.Contains(line, "[no test files]"), skippedAll(line),
			startsWith(line, "running 0 tests", "Ran 0 tests", "no tests ran", "No tests found", "No test files found", "0 passing", "# pass 0", "ℹ pass 0"):
			idle = idle || check.Kind == Test
		case strings.HasPrefix(line, "No projects matched"), strings.HasSuffix(line, "matched no packages"):
			idle = true
		case startsWith(line, "ok ", "ok\t", "running ") && !strings.Contains(line, "# SKIP"), isTally(line) && strings.Contains(line, " passed"):
			ran = true
		}
	}
	return idle && !ran
}

func startsWith(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

// isTally recognises the last line of pytest ("5 skipped in 0.1s"), Jest
// ("Tests: 5 skipped, 5 total") and Vitest ("Tests  5 skipped (5)").
func isTally(line string) bool {
	count, rest, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(line, "Tests"), ": "), " ")
	word, _, _ := strings.Cut(rest, " ")
	return count != "" && strings.Trim(count, "0123456789") == "" && shell.OneOf(strings.TrimSuffix(word, ","), "passed skipped")
}

func skippedAll(line string) bool { return isTally(line) && !strings.Contains(line, " passed") }
