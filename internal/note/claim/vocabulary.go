package claim

import "strings"

// The vocabulary is in switches, which cost nothing at start-up.

func markKind(r rune) wordKind {
	switch r {
	case '✅', '✓', '✔', '☑', '🟢', '√':
		return tick
	case '❌', '✗', '✘', '✖', '🔴', '⏳', '⬜', '☐', '❓', '🚧', '⚠':
		return cross
	case ',', '+', '&', '/', '·':
		return joiner
	case ':', '(', ')', '|', '→', '=':
		return colon
	case ';', '—', '–':
		return turn
	case '.', '!', '?':
		return stop
	}
	return none
}

func englishKind(text string) wordKind {
	switch text {
	case "and", "plus":
		return joiner
	case "but", "so", "though", "although", "however", "because", "since", "while", "except":
		return turn
	}
	return english
}

// numberOf returns the value of a number that is spelled out, or -1.
func numberOf(text string) int {
	for n, name := range [...]string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"} {
		if text == name {
			return n
		}
	}
	return -1
}

func topicOf(text string) Topic {
	switch text {
	case "test", "tests", "spec", "specs", "suite", "suites", "testsuite", "doctests", "subtests", "e2e":
		return Tests
	case "build", "build's", "builds", "built", "rebuild":
		return Build
	case "compiles", "compiled", "compile", "compilation", "typecheck", "typechecks", "typechecking", "type-check", "type-checks",
		"type-checking", "types", "typescript", "ts":
		return Types
	case "lint", "lints", "linter", "linters", "linting", "vet":
		return Lint
	case "formatting", "formatter", "fmt":
		return Format
	case "checks", "gates", "verification":
		return Checks
	case "ci":
		return CI
	}
	return toolTopic(text)
}

func toolTopic(name string) Topic {
	switch name {
	case "unittest", "pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "nextest", "playwright", "cypress", "tox", "bats":
		return Tests
	case "xcodebuild":
		return Build
	case "tsc", "vue-tsc", "svelte-check", "mypy", "pyright", "basedpyright", "compileall":
		return Types
	case "eslint", "oxlint", "biome", "ruff", "flake8", "pylint", "clippy", "rubocop", "golangci-lint", "staticcheck", "shellcheck",
		"markdownlint", "stylelint", "swiftlint":
		return Lint
	case "gofmt", "rustfmt", "prettier":
		return Format
	case "pre-commit", "pre-push":
		return Checks
	}
	return ""
}

// namesSuite reports whether a word for tests also says which tests.
func namesSuite(text string) bool { return text == "e2e" || text == "playwright" || text == "cypress" }

// isVerb reports whether a word with a topic has an actor before it, and no modifiers.
func isVerb(text string) bool {
	switch text {
	case "builds", "built", "compiles", "compiled", "compile", "typechecks", "type-checks", "lints":
		return true
	}
	return false
}

// qualifiesChecks reports whether "checks" after this word are still a project's checks.
func qualifiesChecks(text string) bool {
	switch text {
	case "all", "the", "both", "these", "other", "that", "with", "quality", "local", "static", "required", "automated",
		"github", "pr", "repo", "project", "final", "relevant", "verification", "validation", "visible", "status", "full", "full-repo", "remote", "hosted",
		"remaining", "focused", "targeted":
		return true
	}
	return false
}

func isPass(text string) bool {
	return text == "pass" || text == "passes" || text == "passed" || text == "passing"
}

func isFail(text string) bool {
	switch text {
	case "fail", "fails", "failed", "failing", "failure", "failures":
		return true
	}
	return false
}

// isFault reports whether a word names what a check finds, as in "no errors".
func isFault(text string) bool {
	switch text {
	case "errors", "error", "issues", "problems", "warnings", "warning", "offenses", "violations", "findings", "diagnostics", "output":
		return true
	}
	return isFail(text)
}

// isFiller reports whether a word may stand between a subject and its result without changing either.
func isFiller(text string) bool {
	switch text {
	case "is", "are", "was", "were", "has", "have", "been", "now", "still", "all", "both", "also", "each", "again", "do", "does", "did",
		"continue", "continues", "to", "remain", "remains", "stay", "stays", "stayed", "back", "came", "comes", "went", "already",
		"run", "runs", "ran", "completed", "completes", "finished", "finishes", "currently", "fully", "consistently", "reliably",
		"successfully", "results", "result", "status", "step", "steps", "cases", "case", "files", "hook", "hooks", "pipeline",
		"job", "jobs", "total", "verified", "confirmed", "reports", "reported", "shows", "finds", "found", "returns", "with",
		"produced", "produces", "gives", "gave", "scenarios", "assertions", "examples", "executed", "strict", "command", "commands":
		return true
	}
	return false
}

// isPronoun reports whether a word may be part of a subject that was named earlier, as in "all of them".
func isPronoun(text string) bool {
	switch text {
	case "it", "it's", "they", "they're", "them", "these", "those", "which", "everything", "everything's", "of", "the",
		"ones", "new", "existing", "else", "rest", "other", "others", "remaining", "packages", "crates":
		return true
	}
	return false
}

// opensQualifier reports whether a word starts a phrase that narrows a subject, as in "the tests for the parser".
func opensQualifier(text string) bool {
	switch text {
	case "in", "for", "of", "under", "from", "on", "across", "that", "which", "i", "we", "you", "covering", "related", "added":
		return true
	}
	return false
}

// mayFollowResult reports whether a word after "pass" leaves it a result. An
// object, as in "the test passes a context", does not, and nor does a condition.
func mayFollowResult(text string) bool {
	switch text {
	case "now", "again", "still", "too", "as", "with", "without", "on", "in", "for", "against", "under", "across", "after", "at",
		"using", "via", "from", "here", "there", "green", "clean", "fine", "ok", "unchanged", "unmodified", "as-is", "when",
		"including", "alongside", "together", "end-to-end", "both", "twice", "first", "overall", "by", "per", "post-merge", "throughout", "standalone":
		return true
	case "only", "vacuously", "trivially", "previously", "originally", "initially", "incorrectly", "silently", "accidentally", "partially":
		return false
	}
	return strings.HasSuffix(text, "ly")
}

// isPraise reports whether a word is a result when it stands right after a check.
func isPraise(text string) bool {
	switch text {
	case "ok", "successful", "successfully", "success", "clean", "cleanly", "clear", "happy", "works", "working", "fine":
		return true
	}
	return false
}

func isPlural(text string) bool { return strings.HasSuffix(text, "s") }

// isSetback reports whether a word says that a run did not end well, or has not ended.
func isSetback(text string) bool {
	switch text {
	case "but", "though", "although", "however", "except", "blocked", "timed", "timeout", "hung", "hangs", "crashed", "crashes", "panics",
		"aborted", "interrupted", "killed", "errored", "broken", "red", "skipped", "pending", "attempted", "tried", "unavailable", "missing",
		"background", "found", "reproduced", "reproduces", "suggested", "recommended", "optional":
		return true
	}
	return false
}

func isRemoval(text string) bool {
	switch text {
	case "removed", "deleted", "dropped", "skipped", "disabled", "commented", "xfailed", "gone", "quarantined", "ignored", "excluded",
		"removing", "deleting", "dropping", "skipping", "disabling", "removes", "deletes", "pruned", "retired":
		return true
	}
	return false
}

// countsOtherThings reports whether a number before this word is no count of tests.
func countsOtherThings(text string) bool {
	switch text {
	case "files", "file", "suites", "packages", "crates", "assertions", "steps", "jobs", "runs", "hooks", "commands":
		return true
	}
	return false
}

// namesVerification reports whether a word labels the commands that were run.
func namesVerification(text string) bool {
	switch text {
	case "verification", "validation", "testing", "tests", "test", "checks":
		return true
	}
	return false
}

// saysDone reports whether a word in a heading makes the items under it facts.
func saysDone(text string) bool {
	switch text {
	case "met", "done", "complete", "completed", "implemented", "verified", "followed", "satisfied", "achieved":
		return true
	}
	return false
}

// namesConditions reports whether a word in a heading makes the items under it things to tick off.
func namesConditions(text string) bool {
	switch text {
	case "plan", "remaining", "todo", "criteria", "requirements", "definition", "checklist", "prerequisites", "how", "instructions":
		return true
	}
	return false
}

// namesGoals reports whether a word in a heading puts the items under it in the future.
func namesGoals(text string) bool {
	switch text {
	case "goal", "goals", "objectives", "next", "will", "would", "should", "must", "need", "needs", "expected", "proposed", "planned",
		"recommendations", "recommended", "suggested":
		return true
	}
	return false
}
