package harness

import "strings"

// PatchSides returns the text that the lines of a diff show before and after
// the change. Lines with no mark of ' ', '-' or '+' are skipped.
func PatchSides(lines []string) (before, after string) {
	var oldText, newText strings.Builder
	for _, line := range lines {
		if line == "" {
			continue
		}
		mark := line[0]
		text := line[1:] + "\n"
		if mark == ' ' || mark == '-' {
			oldText.WriteString(text)
		}
		if mark == ' ' || mark == '+' {
			newText.WriteString(text)
		}
	}
	return oldText.String(), newText.String()
}
