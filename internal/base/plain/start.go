package plain

import "strings"

// Start returns the first words of s on one line, in at most limit characters.
// It ends with an ellipsis if it leaves anything out.
func Start(s string, limit int) string {
	var start []rune
	for word := range strings.FieldsSeq(s) {
		if len(start) > 0 {
			start = append(start, ' ')
		}
		for _, r := range word {
			if len(start) >= limit {
				return strings.TrimRight(string(start[:limit-1]), " ") + "…"
			}
			start = append(start, r)
		}
	}
	return string(start)
}
