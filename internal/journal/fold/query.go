package fold

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Term is a folded word of a search, or a phrase whose words are one space apart.
type Term struct {
	Text   string
	Quoted bool
}

// Terms splits a search. Double quotes make a phrase when they stand at the start
// of one word and at the end of that word or a later one. Any other is itself.
func Terms(search string) []Term {
	var terms []Term
	for words := strings.Fields(Text(search)); len(words) > 0; {
		phrase, n := leadingPhrase(words)
		if n == 0 {
			terms = append(terms, Term{Text: words[0]})
			words = words[1:]
		} else {
			terms = append(terms, Term{Text: phrase, Quoted: true})
			words = words[n:]
		}
	}
	return terms
}

// leadingPhrase returns the phrase with which words begin, and how many it takes up, or zero.
func leadingPhrase(words []string) (phrase string, n int) {
	if !strings.HasPrefix(words[0], `"`) {
		return "", 0
	}
	for i, word := range words {
		onlyOpens := i == 0 && len(word) == 1
		if onlyOpens || !strings.HasSuffix(word, `"`) {
			continue
		}
		quoted := strings.Join(words[:i+1], " ")
		phrase = strings.TrimSpace(quoted[1 : len(quoted)-1])
		if phrase == "" {
			break
		}
		return phrase, i + 1
	}
	return "", 0
}

// Line is Text with one space between words, in which a Term can be looked for.
func Line(s string) string { return strings.Join(strings.Fields(Text(s)), " ") }

// Span is a range of bytes.
type Span struct{ From, To int }

// Best returns the part of text that shows best why a search found it: all its
// words in a row or else its longest term, since short ones are everywhere.
func Best(text, search string) (Span, bool) {
	var needles []string
	for _, term := range Terms(search) {
		needles = append(needles, term.Text)
	}
	if len(needles) == 0 {
		return Span{}, false
	}
	needles = append(needles, strings.Join(needles, " "))
	slices.SortStableFunc(needles, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	folded := mapped(text)
	for _, needle := range needles {
		if at := strings.Index(folded.line, needle); at >= 0 {
			return folded.span(at, len(needle)), true
		}
	}
	return Span{}, false
}

// Spellings returns each way in which text spells a term of a search.
func Spellings(text, search string) []string {
	terms := Terms(search)
	if len(terms) == 0 {
		return nil
	}
	var found []string
	folded := mapped(text)
	for _, term := range terms {
		for from := 0; ; from += len(term.Text) {
			at := strings.Index(folded.line[from:], term.Text)
			if at < 0 {
				break
			}
			from += at
			span := folded.span(from, len(term.Text))
			found = append(found, text[span.From:span.To])
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// mapping is a folded line, and the character of the original that gave each of its bytes.
type mapping struct {
	line    string
	origins []Span
}

func mapped(text string) mapping {
	line := make([]byte, 0, len(text))
	origins := make([]Span, 0, len(text))
	for at := 0; at < len(text); {
		end := at + 1
		if isPlainASCII(text[at:]) {
			line = appendFolded(line, unicode.ToLower(rune(text[at])))
		} else {
			end = at + max(1, norm.NFKC.NextBoundaryInString(text[at:], true))
			for _, r := range Text(text[at:end]) {
				line = appendFolded(line, r)
			}
		}
		for len(origins) < len(line) {
			origins = append(origins, Span{From: at, To: end})
		}
		at = end
	}
	return mapping{line: string(line), origins: origins}
}

// isPlainASCII reports whether text starts with an ASCII character that no accent can follow.
func isPlainASCII(text string) bool {
	if text[0] >= utf8.RuneSelf {
		return false
	}
	return len(text) == 1 || text[1] < utf8.RuneSelf
}

func appendFolded(line []byte, r rune) []byte {
	switch {
	case !unicode.IsSpace(r):
		return utf8.AppendRune(line, r)
	case len(line) > 0 && line[len(line)-1] == ' ':
		return line
	}
	return append(line, ' ')
}

func (m mapping) span(at, length int) Span {
	return Span{From: m.origins[at].From, To: m.origins[at+length-1].To}
}
