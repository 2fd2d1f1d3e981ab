package evidence

import (
	"slices"
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// A name in a claim is matched by its words, so that "cart" finds cart_test.go,
// TestCartTotal and src/Cart.spec.tsx alike.

// emptyWords tell no test from another.
const emptyWords = "test spec suite case file package src lib pkg internal py ts tsx js jsx mjs rb rs"

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// splitWords returns a text's words in lower case. A capital after a small letter begins a word.
func splitWords(text string) []string {
	var words []string
	for field := range strings.FieldsFuncSeq(text, isSeparator) {
		start := 0
		previous := 'A'
		for i, r := range field {
			if unicode.IsUpper(r) && unicode.IsLower(previous) {
				words = append(words, strings.ToLower(field[start:i]))
				start = i
			}
			previous = r
		}
		words = append(words, strings.ToLower(field[start:]))
	}
	return words
}

// wordsOf returns the words of a text that can tell tests apart, in the singular.
func wordsOf(text string) []string {
	var words []string
	for _, word := range splitWords(strings.TrimSuffix(text, ".go")) {
		if len(word) > 3 {
			word = strings.TrimSuffix(word, "s")
		}
		if !shell.OneOf(word, emptyWords) {
			words = append(words, word)
		}
	}
	return words
}

// hasWords reports whether a path or a test's name has all of some words, apart or run together.
func hasWords(text string, words []string) bool {
	own := wordsOf(text)
	if slices.Contains(own, strings.Join(words, "")) {
		return true
	}
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(own, word) })
}

func anyHasWords(texts, words []string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return hasWords(text, words) })
}

// isAimedAt reports whether a run's command has all of some words, as a path, a filter, a script or a runner.
func isAimedAt(run *note.Run, words []string) bool {
	terms := afterFirst(run.Terms)
	if slices.Contains(terms, termOf(strings.Join(words, ""))) {
		return true
	}
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(terms, termOf(word)) })
}

// isNamedBy reports whether some words name a part: its command, its runner, its language or its paths.
func (p part) isNamedBy(words []string) bool {
	if isAimedAt(p.run, words) || hasWords(p.Command, words) || anyHasWords(p.Paths, words) {
		return true
	}
	if p.isInBrowser() && slices.ContainsFunc(words, func(word string) bool { return shell.OneOf(word, browserWords) }) {
		return true
	}
	family := strings.Join(words, "")
	switch family {
	case "typescript", "javascript":
		family = "node"
	case "java", "kotlin":
		family = "jvm"
	case "flutter":
		family = "dart"
	}
	return family == p.Family
}

// The words for sorts of tests that a plain run of the tests often leaves out.
const (
	browserWords = "e2e end browser"
	suiteWords   = browserWords + " integration smoke acceptance live slow load benchmark"
)

func namesSuite(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return shell.OneOf(word, suiteWords) })
}

func (p part) isInBrowser() bool { return p.Command == "playwright test" }

// isSuite reports whether a part is one of those sorts of tests, and so is not the unit tests.
func (p part) isSuite() bool {
	aimedAt := func(word string) bool { return isAimedAt(p.run, []string{word}) }
	return p.isInBrowser() || slices.ContainsFunc(strings.Fields(suiteWords), aimedAt)
}

// isFiltered reports whether a part is known to leave out some tests within its paths.
// The filter that chose a package of a monorepo leaves out none of that package's.
func (p part) isFiltered() bool {
	return p.Filter != "" && !isVague(p.Filter) && p.Module == p.run.Module
}

// filterHasAny reports whether a part's filter picks tests by one of some words.
func (p part) filterHasAny(words []string) bool {
	terms := afterFirst(p.Filter)
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(terms, termOf(word)) })
}

// filterNames reports whether a file's path has every word with which a part's filter picks tests.
func (p part) filterNames(file string) bool {
	terms := afterFirst(p.Filter)
	own := termsOf(file)
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(own, term) })
}
