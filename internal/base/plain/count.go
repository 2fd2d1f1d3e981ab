package plain

import "fmt"

// Count returns a number and its noun, such as "1 note" or "2 notes".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
