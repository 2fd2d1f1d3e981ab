package fold

import "testing"

func TestAround(t *testing.T) {
	const text = "one twö three four five six"
	for search, want := range map[string]Excerpt{
		"":                {After: "one twö t…"},
		"two":             {Before: "…ne ", Found: "twö", After: " th…"},
		"six":             {Before: "… five ", Found: "six"},
		"three four five": {Before: "…wö ", Found: "three four five", After: "…"},
	} {
		if got := Around(text, search, 9); got != want {
			t.Errorf("%q: got %#v, want %#v", search, got, want)
		}
	}
}
