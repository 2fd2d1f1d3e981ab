package erasure

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzMaskingLeavesNoTextAndValidJSON(f *testing.F) {
	f.Add("hunter-two", "before ", " after")
	f.Add("nothing-more", "\n", "\nothing-more")
	f.Add("a \"quoted\" <é>\\", "\\", "\"")
	f.Add("line one\r\nline two", "", "")
	f.Add("3cabcdef", "<abcdef", "")
	f.Add("abcdef\\", "abcdef\n", "abcdef<")
	f.Add("abcdef**", "abcdef", "")
	f.Fuzz(func(t *testing.T, input, before, after string) {
		text, err := ParseText(input)
		if err != nil {
			return
		}
		said := strings.ToValidUTF8(before, "") + text.exact + strings.ToValidUTF8(after, "")
		if masked := text.mask([]byte(said)); len(masked) != len(said) || bytes.Contains(masked, []byte(text.exact)) {
			t.Fatalf("%q became %q", said, masked)
		}
		stored, _ := json.Marshal(said)
		masked := text.mask(stored[1 : len(stored)-1])
		var read string
		if err := json.Unmarshal([]byte(`"`+string(masked)+`"`), &read); err != nil || strings.Contains(read, text.exact) {
			t.Fatalf("%s became %s: %v", stored, masked, err)
		}
	})
}
