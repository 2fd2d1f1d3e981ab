package checks

import (
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// Vacuous reports whether the output of a check that succeeded says that it checked nothing.
func Vacuous(check Check, output string) bool {
	ran, idle := false, false
	skips, total := false, "" // of the Go package or the unittest run at hand
	for line := range lines(output) {
		switch {
		case strings.HasPrefix(line, "--- SKIP"):
			skips = true
		case skips && startsWith(line, "ok ", "ok\t"):
			skips, idle = false, idle || check.Kind == note.Test
		case foundNoTest(line), line == "OK (skipped="+total+")":
			idle = idle || check.Kind == note.Test
		case strings.HasPrefix(line, "No projects matched"), strings.HasSuffix(line, "matched no packages"):
			idle = true
		case strings.HasPrefix(line, "Ran "):
			total, _, _ = strings.Cut(line[len("Ran "):], " ")
		case passedATest(line), startsWith(line, "OK (") || line == "OK" && total != "":
			ran = true
		}
	}
	return idle && !ran
}

func foundNoTest(line string) bool {
	return strings.Contains(line, "[no tests to run]") || strings.Contains(line, "[no test files]") || isTally(line) && !strings.Contains(line, " passed") ||
		strings.HasSuffix(line, "\t\tcoverage: 0.0% of statements") && !strings.HasPrefix(line, "ok ") ||
		startsWith(line, "test result: ok. 0 passed", "Ran 0 tests", "no tests ran", "No tests found", "No test files found", "0 passing", "# pass 0", "ℹ pass 0")
}

func passedATest(line string) bool {
	count, rest, _ := strings.Cut(line, " ")
	return startsWith(line, "ok ", "ok\t", "--- PASS", "test result: ok.", "# pass ", "ℹ pass ") && !strings.Contains(line, "# SKIP") ||
		isTally(line) && strings.Contains(line, " passed") || isNumber(count) && strings.HasPrefix(rest, "passing")
}

// NeverStarted reports whether the output of a check that failed is only a
// launcher's complaint that it could not find or fetch the runner.
func NeverStarted(output string) bool {
	missing := false
	for line := range lines(output) {
		program, message, _ := strings.Cut(line, ": ")
		switch {
		case passedATest(line), startsWith(line, "FAIL", "--- FAIL", "not ok", "Traceback", "✖"):
			return false
		case isPython(shell.Program(program)) && strings.HasPrefix(message, "No module named "),
			strings.HasPrefix(program, "make") && strings.HasSuffix(line, "] Error 127"),
			startsWith(line, "npm error code E", "npm ERR! code E") && !strings.HasSuffix(line, "ELIFECYCLE"),
			startsWith(line, "npm ", "error: ") && containsAny(line, "could not determine executable", "canceled due to missing packages", "is not installed for the toolchain"),
			containsAny(line, "ERR_PNPM_", "error Command ") && strings.Contains(line, `" not found`),
			startsWith(line, "error: Failed to spawn", "Command not found: ", "error: no such command", "go: no such tool"):
			missing = true
		}
	}
	return missing
}

// lines yields output without its colours, padding and `go test -json` wrapping.
func lines(output string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(output) {
			if strings.HasPrefix(line, `{"Time":`) {
				line = gjson.Get(line, "Output").Str
			}
			parts := strings.Split(line, "\x1b[")
			for i, part := range parts[1:] {
				part = strings.TrimLeft(part, "0123456789;?")
				parts[i+1] = part[min(1, len(part)):]
			}
			if !yield(strings.Trim(strings.Join(parts, ""), "= \r\n")) {
				return
			}
		}
	}
}

func startsWith(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

func containsAny(text string, signs ...string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// isTally recognises the last line of pytest ("5 skipped in 0.1s"), Jest
// ("Tests: 5 skipped, 5 total") and Vitest ("Tests  5 skipped (5)").
func isTally(line string) bool {
	count, rest, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(line, "Tests"), ": "), " ")
	word, _, _ := strings.Cut(rest, " ")
	return isNumber(count) && shell.OneOf(strings.TrimSuffix(word, ","), "passed skipped")
}
