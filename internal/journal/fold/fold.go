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
