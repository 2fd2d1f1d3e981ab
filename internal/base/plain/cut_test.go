package plain

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestHeadTailKeepsAKeyWholeOrNotAtAll(t *testing.T) {
	key := "K" + strings.Repeat("k", 60) + "K"
	for _, filler := range []string{"word ", "a line\n", "日本語"} {
		for at := range 120 {
			text := strings.Repeat(filler, at) + key + " " + strings.Repeat(filler, 120-at)
			got := HeadTail(text, 300)
			if len(got) > 300 || len(got) < 150 || !utf8.ValidString(got) || strings.ContainsAny(got, "Kk") && !strings.Contains(got, key) {
				t.Fatalf("%q became %q", text, got)
			}
		}
	}
}

func TestHeadTailCutsAWordThatIsLongerThanAnyKey(t *testing.T) {
	if got := HeadTail(strings.Repeat("x", 10_000), 4000); len(got) < 3990 || len(got) > 4000 {
		t.Fatalf("%d bytes are left", len(got))
	}
}
