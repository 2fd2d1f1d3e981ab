package note

import (
	"regexp"
	"strings"
	"testing"
)

func FuzzParseRunID(f *testing.F) {
	for _, text := range []string{"42", "build-7.1_a", "", "-R", "--help", "..", "a/b", "a b", "a\n", "$(id)", "é", "{run}", strings.Repeat("1", 64), strings.Repeat("1", 65)} {
		f.Add(text)
	}
	valid := regexp.MustCompile(`\A[A-Za-z0-9][A-Za-z0-9._-]{0,63}\z`)
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := ParseRunID(text); (err == nil) != valid.MatchString(text) || err == nil && string(id) != text {
			t.Errorf("%q gave %q, %v", text, id, err)
		}
	})
}
