package claim

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// wordKind is what sort of thing a word is.
type wordKind uint8

const (
	none    wordKind = iota // before the first word, or after the last
	english                 // any other word
	code                    // a command, a path, a flag or a quotation
	number                  // such as 42
	every                   // such as 42/42 or 100%
	some                    // such as 40/42 or 95%
	tick                    // such as ✅
	cross                   // such as ❌
	joiner                  // a comma, "and" or "+"
	colon                   // or an arrow, a bracket or a table's bar: a result may follow
	turn                    // a dash, a semicolon, "but" or "so": a new statement follows
	stop                    // the end of a sentence
)

// word is a word, a number or a mark.
type word struct {
	text  string // in lower case
	kind  wordKind
	topic Topics
}

func (w word) is(texts ...string) bool { return slices.Contains(texts, w.text) }

func (w word) separates() bool { return w.kind >= joiner }

func (w word) isZero() bool { return w.is("0", "zero", "no", "without") }

func (w word) isCount() bool { return w.kind == number && !w.isZero() || w.kind == every }

// at returns words[i], or the zero word if there is none.
func at(words []word, i int) word {
	if i < 0 || i >= len(words) {
		return word{}
	}
	return words[i]
}

// sentences yields each sentence, with the mark that ends it.
func sentences(words []word) iter.Seq[[]word] {
	return func(yield func([]word) bool) {
		start := 0
		for i, w := range words {
			if w.kind != stop && i < len(words)-1 {
				continue
			}
			if !yield(words[start : i+1]) {
				return
			}
			start = i + 1
		}
	}
}

// split appends the words of a line.
func split(words []word, text string) []word {
	for text != "" {
		w, size := nextWord(text)
		if w.kind == code && isTally(text[:size]) {
			words, w = split(words, strings.Trim(text[:size], "`")), word{}
		}
		text = text[size:]
		if w.kind != none {
			words = combine(append(words, w))
		}
	}
	return words
}

// isTally reports whether inline code, such as `12 passed in 0.4s`, is a result that its writer gives.
func isTally(text string) bool {
	return text[0] == '`' && isDigit(text, 1) && strings.Contains(text, " passed")
}

// nextWord reads what text starts with. Space and emphasis have the kind none.
func nextWord(text string) (w word, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == ' ' {
		return word{}, size
	}
	if inside, length := enclosed(text); length > 0 {
		w = word{kind: code}
		if r == '`' {
			w.topic = commandTopic(inside)
		}
		return w, length
	}
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		size = wordLength(text)
		return classify(text[:size]), size
	}
	for _, arrow := range [...]string{"->", "=>"} {
		if strings.HasPrefix(text, arrow) {
			return word{text: ":", kind: colon}, len(arrow)
		}
	}
	if strings.HasPrefix(text, ":white_check_mark:") {
		return word{kind: tick}, len(":white_check_mark:")
	}
	if r == '-' || strings.HasPrefix(text, "./") {
		size = strings.IndexAny(text, " \n,;:)")
		if size < 0 {
			size = len(text)
		}
		if strings.Trim(text[:size], "-") == "" {
			return word{text: "-", kind: colon}, size
		}
		return word{kind: code}, size
	}
	return word{text: text[:size], kind: markKind(r)}, size
}

// maxQuote bounds the search for the end of a quotation, which keeps the reader linear.
const maxQuote = 400

// enclosed reads the inline code, quotation, struck-out text or comment that text starts with.
func enclosed(text string) (inside string, length int) {
	if c := text[0]; c >= '0' && c <= '9' || c >= 'a' && c <= 'z' {
		return "", 0
	}
	for _, pair := range [...][2]string{{"``", "``"}, {"`", "`"}, {`"`, `"`}, {"“", "”"}, {"'", "'"}, {"‘", "’"}, {"~~", "~~"}, {"<!--", "-->"}} {
		if rest, ok := strings.CutPrefix(text, pair[0]); ok {
			inside, _, closed := strings.Cut(rest[:min(len(rest), maxQuote)], pair[1])
			if !closed || pair[0] == "'" && strings.HasPrefix(inside, " ") { // a plural's apostrophe
				return "", 0
			}
			return inside, len(pair[0]) + len(inside) + len(pair[1])
		}
	}
	return "", 0
}

// wordLength measures the word, number or path that text starts with.
func wordLength(text string) int {
	end, path := 0, false
	for i, r := range text {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			end = i + utf8.RuneLen(r)
		case i > end:
			return end // two marks in a row
		case r == '%':
			return i + 1
		case r == '.' || r == '_':
			path = true
		case r == ',' && isDigit(text, i-1) && isDigit(text, i+1):
		case r == '/' && (path || isDigit(text, i-1)): // but "lint/tests" is a list
		case r != '-' && r != '\'' && r != '’':
			return end
		}
	}
	return end
}

func isDigit(text string, i int) bool {
	return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9'
}

func classify(text string) word {
	if isDigit(text, 0) {
		return classifyNumber(strings.ReplaceAll(text, ",", ""))
	}
	if namesTest(text) {
		return word{kind: code, topic: Tests}
	}
	if strings.ContainsAny(text, "._/") {
		return word{kind: code}
	}
	text = strings.ToLower(text)
	if strings.HasSuffix(text, "n't") || strings.HasSuffix(text, "n’t") {
		text = "not"
	} else if strings.HasSuffix(text, "'ll") || strings.HasSuffix(text, "’ll") {
		text = "will"
	}
	return word{text: text, kind: englishKind(text), topic: topicOf(text)}
}

func classifyNumber(text string) word {
	part, total, isRatio := strings.Cut(text, "/")
	_, err := strconv.Atoi(text)
	switch {
	case err == nil:
		return word{text: text, kind: number}
	case text == "100%" || isRatio && part == total && part != "0":
		return word{text: text, kind: every}
	case isRatio || strings.HasSuffix(text, "%"):
		return word{text: text, kind: some}
	}
	return word{kind: code} // such as a duration or a version
}

// combine rewrites the last few words where they have one meaning together.
func combine(words []word) []word {
	n := len(words)
	last, before, third := words[n-1], at(words, n-2), at(words, n-3)
	switch {
	case last.is("of") && before.is("out") && third.kind == number:
		return append(words[:n-2], last)
	case last.kind == number && before.is("of") && third.kind == number:
		return append(words[:n-3], classifyNumber(third.text+"/"+last.text))
	case before.is("type", "types") && last.is("check", "checks", "checking", "checker"):
		return append(words[:n-2], word{text: "typecheck", kind: english, topic: Types})
	case before.is("type", "compile", "compiler") && last.is("errors"):
		words[n-2].topic = Types
	case last.is("check", "checks") && before.topic != 0 && before.topic != Tests:
		return words[:n-1] // "lint checks" are lint
	case last.is("checks", "gates", "hooks") && before.kind == english && !qualifiesChecks(before.text):
		words[n-1].topic = 0 // such as "health checks"
	case last.is("but") && before.is("all"):
		return append(words[:n-2], word{text: "most", kind: english})
	case last.kind == number && before.is(":") && (isPass(third.text) || isFail(third.text)) && (n == 3 || words[n-4].separates()):
		return append(words[:n-3], last, third) // "failed: 2" is "2 failed"
	}
	return words
}
