// Package plain makes text from models, users and servers inert for a
// terminal, and cuts it to size.
package plain

import (
	"strconv"
	"strings"
	"unicode"
)

// Line returns s on one line, with every control and text-direction character
// written out as a Go escape.
func Line(s string) string { return escape(s, "") }

// Block is Line, but keeps line breaks and tabs.
func Block(s string) string { return escape(strings.ReplaceAll(s, "\r\n", "\n"), "\n\t") }

func escape(s, keep string) string {
	var b strings.Builder
	for _, r := range s {
		if Active(r) && !strings.ContainsRune(keep, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Active reports whether r acts on a terminal instead of being shown by it.
func Active(r rune) bool {
	breaksLine := r == '\u2028' || r == '\u2029'
	overridesDirection := '\u202a' <= r && r <= '\u202e'
	isolatesDirection := '\u2066' <= r && r <= '\u2069'
	if overridesDirection || isolatesDirection {
		return true
	}
	return unicode.IsControl(r) || breaksLine
}

// IsWord reports whether text has only ASCII letters, digits and the given punctuation.
func IsWord(text, punctuation string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return strings.Trim(text, alphanumeric+punctuation) == ""
}
