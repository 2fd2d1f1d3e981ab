package plain

import (
	"strings"
)

// Backslashes do not make text inert on a code host, which finds mentions, issue
// numbers and bare links after it has parsed the Markdown. It leaves code alone, so
// foreign text always goes in a code span or a code block.

// MarkdownCode returns text as a code span on one line, or "" if it is blank. It is not
// for a table's cell, which a pipe would end.
func MarkdownCode(text string) string {
	text = Line(strings.Join(strings.Fields(text), " "))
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

// MarkdownBlock returns text as a fenced code block. It must start at the left margin.
func MarkdownBlock(text string) string {
	text = Block(strings.TrimSpace(text))
	fence := strings.Repeat("`", max(3, longestBackticks(text)+1))
	return fence + "text\n" + text + "\n" + fence + "\n"
}

func longestBackticks(text string) int {
	longest := 0
	current := 0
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
