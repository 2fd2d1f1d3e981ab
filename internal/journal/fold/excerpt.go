package fold

import "unicode/utf8"

// Excerpt is the part of a text around what a search found in it. It begins or
// ends with an ellipsis where it leaves something out.
type Excerpt struct{ Before, Found, After string }

// Around cuts text to about length characters. It keeps the whole of what the
// search found, or the start of the text if the search found nothing.
func Around(text, search string, length int) Excerpt {
	var foundFrom, foundTo int
	if found, ok := Best(text, search); ok {
		foundFrom = utf8.RuneCountInString(text[:found.From])
		foundTo = utf8.RuneCountInString(text[:found.To])
	}
	runes := []rune(text)
	from := max(0, min(foundFrom-length/3, len(runes)-length))
	to := min(len(runes), max(from+length, foundTo))
	excerpt := Excerpt{
		Before: string(runes[from:foundFrom]),
		Found:  string(runes[foundFrom:foundTo]),
		After:  string(runes[foundTo:to]),
	}
	if from > 0 {
		excerpt.Before = "…" + excerpt.Before
	}
	if to < len(runes) {
		excerpt.After += "…"
	}
	return excerpt
}

func (e Excerpt) String() string { return e.Before + e.Found + e.After }
