package secret

import (
	"strings"

	"github.com/tidwall/gjson"
)

// MaskJSON is Mask for each string in a JSON text. The rest is left as it is.
func (s Scanner) MaskJSON(text string) string { return mapStrings(text, s.Mask) }

// mapStrings returns JSON, or JSON Lines, with change applied to each string
// that is a value. Whatever does not change keeps its bytes.
func mapStrings(text string, change func(string) string) string {
	var out strings.Builder
	copied := 0
	for start := 0; start < len(text); start++ {
		if text[start] != '"' {
			continue
		}
		end := stringEnd(text, start)
		isKey := strings.HasPrefix(strings.TrimLeft(text[end:], " \t\r"), ":")
		if !isKey {
			value := gjson.Parse(text[start:end]).Str
			if changed := change(value); changed != value {
				out.WriteString(text[copied:start])
				out.Write(gjson.AppendJSONString(nil, changed))
				copied = end
			}
		}
		start = end - 1
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// stringEnd returns the index after the string that opens at start. One that is
// never closed ends with its line.
func stringEnd(text string, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '\\':
			at++
		case '"':
			return at + 1
		case '\n':
			return at
		}
	}
	return len(text)
}
