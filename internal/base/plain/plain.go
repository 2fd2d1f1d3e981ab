// Package plain makes text from models, users and servers inert for a
// terminal, and cuts it to size.
package plain

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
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
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' ||
		'\u202a' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069'
}

// HeadTail returns s if it fits in limit bytes, and otherwise its start and
// its end around a marker, cut between characters.
func HeadTail(s string, limit int) string {
	const marker = "\n[…]\n"
	if len(s) <= limit {
		return s
	}
	head := (limit - len(marker)) / 2
	tail := len(s) - head
	for head > 0 && !utf8.RuneStart(s[head]) {
		head--
	}
	for tail < len(s) && !utf8.RuneStart(s[tail]) {
		tail++
	}
	return s[:head] + marker + s[tail:]
}
