package secret

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestMapStringsChangesOnlyValues(t *testing.T) {
	text := `{"a" : "a\"\u0061", "b": ["\u0062", 1.0, "a"]}` + "\n" + `{"a":"a"}`
	want := `{"a" : "x\"x", "b": ["\u0062", 1.0, "x"]}` + "\n" + `{"a":"x"}`
	if got := mapStrings(text, strings.NewReplacer("a", "x").Replace); got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzMapStrings(f *testing.F) {
	f.Add(`{"a":["b\\", "\ud83d"], "c": "`)
	f.Add(`["a\\\"", {"b": "c"}]`)
	f.Fuzz(func(t *testing.T, text string) {
		got := mapStrings(text, func(s string) string { return s + "\"\n" })
		if json.Valid([]byte(text)) && !json.Valid([]byte(got)) {
			t.Fatalf("%s became %s", text, got)
		}
	})
}
