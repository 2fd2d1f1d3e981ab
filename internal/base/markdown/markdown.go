// Package markdown makes text from models and repositories inert in Markdown.
//
// Backslashes are not enough on a code host, which finds mentions, issue numbers
// and bare links after it has parsed the Markdown. It leaves code alone, so
// foreign text always goes in a code span or a code block.
package markdown

import (
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
)

// Code returns text as a code span on one line, or "" if it is blank. It is not
// for a table's cell, which a pipe would end.
func Code(text string) string {
	text = plain.Line(strings.Join(strings.Fields(text), " "))
	if text == "" {
		return ""
	}
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	// The spaces keep the text's own backticks apart from those around it.
	delimiter := strings.Repeat("`", longestBackticks(text)+1)
	return delimiter + " " + text + " " + delimiter
}

// Block returns text as a fenced code block. It must start at the left margin.
func Block(text string) string {
	text = plain.Block(strings.TrimSpace(text))
	fence := strings.Repeat("`", max(3, longestBackticks(text)+1))
	return fence + "text\n" + text + "\n" + fence + "\n"
}

func longestBackticks(text string) int {
	longest, current := 0, 0
	for _, r := range text {
		if r != '`' {
			current = 0
			continue
		}
		current++
		longest = max(longest, current)
	}
	return longest
}
