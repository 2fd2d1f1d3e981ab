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
	code                    // a path, a name in backticks, a flag or a quotation
	command                 // a command line that checks something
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
	text    string // in lower case, and empty for code
	written string // as it was written, without backticks
	kind    wordKind
	topic   Topic

	count, total int      // of a number or a ratio
	others       []string // the names that follow this one in a list of code
	unquoted     bool     // it is a command with no backticks, so more of it may follow
}

func (w word) is(texts ...string) bool { return slices.Contains(texts, w.text) }

func (w word) separates() bool { return w.kind >= joiner }

func (w word) isMark() bool { return w.kind == tick || w.kind == cross }

// isFailure tells a mark such as ❌ from one such as ⏳.
func (w word) isFailure() bool { return w.is("❌", "✗", "✘", "✖") }

func (w word) isZero() bool { return w.is("0", "zero", "no", "without") }

func (w word) isCount() bool { return w.kind == number && !w.isZero() || w.kind == every }

// hasMeaning is false for the words of a subject that was named earlier, as in "all 12 of them now".
func (w word) hasMeaning() bool {
	if w.isCount() || w.kind == some {
		return false
	}
	return !isFiller(w.text) && !isPronoun(w.text)
}

// names returns what the word calls a package, a file, a test or a suite.
func (w word) names() []string {
	name := strings.TrimSuffix(strings.TrimSuffix(w.written, "'s"), "’s")
	if name == "" || name[0] == '-' || name == "./..." {
		return nil
	}
	return append([]string{name}, w.others...)
}

// codeNames is as names, if the word is code.
func (w word) codeNames() []string {
	if w.kind != code {
		return nil
	}
	return w.names()
}

func hasAny(words []word, texts ...string) bool {
	for i := range words {
		if slices.Contains(texts, words[i].text) {
			return true
		}
	}
	return false
}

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
		switch {
		case isTally(text[:size]):
			words = split(words, strings.Trim(text[:size], "`"))
		case w.kind != none:
			words = combine(append(words, w))
		}
		text = text[size:]
	}
	return words
}

// isTally reports whether inline code, such as `12 passed in 0.4s`, is a result that its writer gives.
func isTally(text string) bool {
	return text[0] == '`' && isDigit(text, 1) && strings.Contains(text, " pass")
}

// nextWord reads what text starts with. Space and emphasis have the kind none.
func nextWord(text string) (w word, size int) {
	r, size := utf8.DecodeRuneInString(text)
	if r == ' ' {
		return word{}, size
	}
	if inside, length := enclosed(text); length > 0 {
		switch r {
		case '`':
			return codeWord(inside), length
		case ']': // a link's address
			return word{}, length
		}
		return word{kind: code}, length
	}
	if r == '~' && isDigit(text, 1) {
		return word{text: "about", kind: english}, size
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
		return word{kind: code, written: trimStop(text[:size])}, len(trimStop(text[:size]))
	}
	return word{text: text[:size], kind: markKind(r)}, size
}

// trimStop takes a sentence's full stop off a path or a flag.
func trimStop(text string) string {
	if strings.HasSuffix(text, "/...") {
		return text
	}
	return strings.TrimSuffix(text, ".")
}

// maxQuote bounds the search for the end of a quotation, which keeps the reader linear.
const maxQuote = 1000

// enclosed reads the inline code, quotation, struck-out text or comment that text starts with.
func enclosed(text string) (inside string, length int) {
	if c := text[0]; c >= '0' && c <= '9' || c >= 'a' && c <= 'z' {
		return "", 0
	}
	for _, pair := range [...][2]string{{"``", "``"}, {"`", "`"}, {`"`, `"`}, {"“", "”"}, {"'", "'"}, {"‘", "’"}, {"~~", "~~"}, {"<!--", "-->"}, {"](", ")"}} {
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
	end := 0
	path := startsWithFile(text)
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

// startsWithFile tells a path such as "src/cart/tax.go" from a list such as "lint/tests".
func startsWithFile(text string) bool {
	const maxPath = 120
	for i := 1; i < min(len(text)-1, maxPath) && text[i] != ' '; i++ {
		if text[i] == '.' && text[i+1] >= 'a' && text[i+1] <= 'z' {
			return true
		}
	}
	return false
}

func isDigit(text string, i int) bool {
	return i >= 0 && i < len(text) && text[i] >= '0' && text[i] <= '9'
}

func classify(written string) word {
	if isDigit(written, 0) {
		return classifyNumber(strings.ReplaceAll(written, ",", ""))
	}
	if namesTest(written) {
		return word{kind: code, written: written, topic: Tests}
	}
	if strings.ContainsAny(written, "._/") {
		return word{kind: code, written: written}
	}
	text := strings.ToLower(written)
	if n := numberOf(text); n >= 0 {
		return word{text: text, kind: number, count: n}
	}
	switch {
	case strings.HasSuffix(text, "n't") || strings.HasSuffix(text, "n’t"):
		text = "not"
	case strings.HasSuffix(text, "'ll") || strings.HasSuffix(text, "’ll"):
		text = "will"
	}
	return word{text: text, written: written, kind: englishKind(text), topic: topicOf(text)}
}

func classifyNumber(text string) word {
	first, second, isRatio := strings.Cut(text, "/")
	count, err := strconv.Atoi(first)
	total, _ := strconv.Atoi(second)
	switch {
	case text == "100%":
		return word{text: text, kind: every}
	case strings.HasSuffix(text, "%"):
		return word{text: text, kind: some}
	case err != nil:
		return word{kind: code} // such as a duration or a version
	case !isRatio:
		return word{text: text, kind: number, count: count}
	}
	return ratio(count, total)
}

func ratio(count, total int) word {
	if count == total && count > 0 {
		return word{kind: every, count: count}
	}
	return word{kind: some, count: count, total: total}
}
