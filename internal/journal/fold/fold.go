// Package fold gives one form to text that a person would type alike, so that a
// search need not match its case, accents, quotation marks or encoding.
//
// The journal's index holds this form: a change to it needs a migration.
package fold

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Text returns the folded form of s.
func Text(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	return norm.NFC.String(cases.Fold().String(strings.Map(plainer, norm.NFKD.String(s))))
}

func plainer(r rune) rune {
	switch {
	case '\u0300' <= r && r <= '\u036f': // only accents: in other scripts a mark makes another letter
		return -1
	case r == '‘' || r == '’':
		return '\''
	case r == '“' || r == '”':
		return '"'
	}
	return r
}

// Index returns the bytes of text that first match needle, or false.
func Index(text, needle string) (from, to int, ok bool) {
	if needle = Text(needle); needle == "" {
		return 0, 0, false
	}
	var folded strings.Builder
	var starts, ends []int // of the character in text that gave each folded byte
	for at := 0; at < len(text); {
		end := at + norm.NFKC.NextBoundaryInString(text[at:], true)
		folded.WriteString(Text(text[at:end]))
		for len(starts) < folded.Len() {
			starts, ends = append(starts, at), append(ends, end)
		}
		at = end
	}
	at := strings.Index(folded.String(), needle)
	if at < 0 {
		return 0, 0, false
	}
	return starts[at], ends[at+len(needle)-1], true
}
