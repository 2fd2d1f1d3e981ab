package claim

import (
	"strings"
	"unicode"
)

// The vocabulary is in switches, which cost nothing at start-up.

func markKind(r rune) wordKind {
	switch r {
	case '✅', '✓', '✔', '☑', '🟢', '√':
		return tick
	case '❌', '✗', '✘', '✖', '🔴', '⏳', '⬜', '☐', '❓', '🚧':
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
	case "but", "so", "though", "although", "however", "because", "since", "while":
		return turn
	case "zero", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve":
		return number
	}
	return english
}

func topicOf(text string) Topics {
	switch text {
	case "test", "tests", "spec", "specs", "suite", "suites", "testsuite", "doctests", "e2e", "unittest",
		"pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "nextest", "playwright", "cypress":
		return Tests
	case "build", "build's", "builds", "built", "rebuild", "xcodebuild":
		return Build
	case "compiles", "compiled", "compile", "compilation", "typecheck", "typechecks", "typechecking", "type-check", "type-checks",
		"type-checking", "types", "typescript", "ts", "tsc", "vue-tsc", "svelte-check", "mypy", "pyright", "basedpyright":
		return Types
	case "lint", "lints", "linter", "linters", "linting", "vet", "eslint", "oxlint", "biome", "ruff", "flake8", "pylint", "clippy",
		"rubocop", "golangci-lint", "staticcheck", "shellcheck", "markdownlint", "stylelint", "swiftlint":
		return Lint
	case "formatting", "formatter", "fmt", "gofmt", "rustfmt", "prettier":
		return Format
	case "checks", "gates", "ci", "pre-commit":
		return Checks
	}
	return 0
}

// qualifiesChecks reports whether "checks" after this word are still a project's checks.
func qualifiesChecks(text string) bool {
	switch text {
	case "all", "the", "both", "these", "other", "that", "with", "quality", "local", "static", "required", "automated",
		"github", "pr", "repo", "project", "final", "relevant", "verification", "validation", "pre-push":
		return true
	}
	return false
}

// namesTest reports whether a word is the name of a test, or of a file of tests.
func namesTest(text string) bool {
	if rest, ok := strings.CutPrefix(text, "Test"); ok && rest != "" && unicode.IsUpper(rune(rest[0])) {
		return true
	}
	if !strings.ContainsAny(text, "._/") {
		return false
	}
	for _, part := range [...]string{"test_", "_test", ".test.", ".spec.", "_spec.", "tests/", "test/"} {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

// commandTopic returns what the command in a piece of inline code checks.
func commandTopic(command string) Topics {
	var topics Topics
	for part := range strings.SplitSeq(command, "&&") {
		previous := ""
		for arg := range strings.FieldsSeq(part) {
			if topic := argumentTopic(previous, arg); topic != 0 {
				topics |= topic
				break
			}
			previous = arg
		}
	}
	return topics
}

func argumentTopic(previous, arg string) Topics {
	name, _, _ := strings.Cut(arg[strings.LastIndexByte(arg, '/')+1:], ":") // as in "bin/rspec" and "test:unit"
	switch {
	case strings.HasPrefix(arg, "-") || name == "ci" && previous == "npm":
		return 0
	case name == "check" && previous == "cargo":
		return Types
	case previous != "" && (name == "check" || name == "verify"):
		return Checks
	case previous != "" && name == "format":
		return Format
	case namesTest(arg) || strings.HasPrefix(name, "test-"):
		return Tests
	}
	return topicOf(name)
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
	case "errors", "error", "issues", "problems", "warnings", "offenses", "violations", "findings", "diagnostics", "output":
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
		"produced", "produces", "gives", "gave", "scenarios", "assertions", "examples", "executed", "strict":
		return true
	}
	return false
}

// isPronoun reports whether a word may be part of a subject that was named earlier, as in "all of them".
func isPronoun(text string) bool {
	switch text {
	case "it", "it's", "they", "they're", "them", "these", "those", "which", "everything", "everything's", "of", "the",
		"ones", "new", "existing", "else", "rest", "other":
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
		"including", "alongside", "together", "end-to-end", "both", "twice", "first", "overall", "by", "per", "post-merge":
		return true
	case "only", "vacuously", "trivially", "previously", "originally", "initially", "incorrectly", "silently", "accidentally", "partially":
		return false
	}
	return strings.HasSuffix(text, "ly")
}

// namesPlan reports whether a word in a heading makes the list under it a plan.
func namesPlan(text string) bool {
	switch text {
	case "plan", "next", "remaining", "todo", "criteria", "requirements", "definition", "checklist", "goals", "prerequisites",
		"will", "should", "must", "need", "needs", "how", "instructions", "recommendations":
		return true
	}
	return false
}

// hedge is how far a word keeps what follows it from being a claim.
type hedge uint8

const (
	noHedge         hedge = iota
	hedgesPhrase          // up to the next "and", comma or colon: a negation or a modal verb
	hedgesClause          // up to the next comma or colon: a condition or an instruction
	hedgesStatement       // up to the next turn: a supposition, or somebody else's words
)

// hedgeAt returns the hedge that words[i] starts.
func hedgeAt(words []word, i int) hedge {
	before, after := at(words, i-1), at(words, i+1)
	first := before.kind != english
	switch words[i].text {
	case "not", "no", "never", "none", "neither", "nor", "cannot", "unable", "without", "nothing", "0", "zero",
		"most", "some", "almost", "nearly", "only", "few", "half", "several", "always", "used",
		"will", "would", "should", "must", "may", "might", "could", "can", "ought", "probably", "likely", "presumably",
		"get", "getting", "make", "making", "keep", "keeping", "need", "needs", "want", "wants", "try", "trying", "waiting", "wait":
		if words[i].is("can") && after.is("confirm") {
			return noHedge
		}
		return hedgesPhrase
	case "verify", "confirm", "ensure", "ensures", "ensuring", "verifying", "before", "once", "when", "whenever", "until", "whether",
		"require", "requires", "requiring", "let", "let's", "whose", "why", "how", "tells", "mentions":
		if before.is("can") {
			return noHedge
		} else if first && after.is(":") {
			return hedgesStatement
		}
		return hedgesClause
	case "sure":
		return hedgeIf(!before.is("made"), hedgesClause)
	case "long", "soon":
		return hedgeIf(before.is("as"), hedgesStatement)
	case "case":
		return hedgeIf(before.is("in"), hedgesStatement)
	case "provided":
		return hedgeIf(first, hedgesStatement)
	case "number":
		return hedgeIf(after.is("of"), hedgesPhrase)
	case "check", "checking":
		return hedgeIf(after.is("that", "the", "all"), hedgesClause)
	case "after":
		return hedgeIf(after.topic != 0 || after.is("the", "all") && at(words, i+2).topic != 0, hedgesClause)
	case "previously", "originally", "initially", "earlier", "yesterday", "baseline":
		return hedgeIf(!isFail(after.text) && !after.is("broken", "skipped", "flaky") && !before.is("the"), hedgesStatement)
	case "expected":
		return hedgeIf(first, hedgesStatement)
	case "reported", "reports", "states", "stated", "wrote":
		return hedgeIf(after.is("that") && before.topic == 0, hedgesStatement)
	case "do", "does", "did", "is", "are":
		return hedgeIf(i == 0, hedgesStatement) // a question
	case "if", "unless", "assuming", "assume", "suppose", "supposedly", "hopefully", "hope", "think", "believe", "expect",
		"say", "says", "said", "saying", "claim", "claims", "claimed", "claiming", "according", "told", "asked",
		"goal", "todo", "criteria", "criterion", "acceptance":
		return hedgesStatement
	}
	return noHedge
}

func hedgeIf(holds bool, h hedge) hedge {
	if holds {
		return h
	}
	return noHedge
}
