package settings

import (
	"strings"
	"testing"
)

func mustParseTOML(t *testing.T, text string) *TOML {
	t.Helper()
	d, err := ParseTOML([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return d
}

var additions = map[string]string{
	"":                                "[s.ours]\nk = \"v\"\n",
	"a = 1 # one":                     "a = 1 # one\n\n[s.ours]\nk = \"v\"",
	"\ufeff# mine\r\n[s.other]\r\n":   "\ufeff# mine\r\n[s.other]\r\n\r\n[s.ours]\r\nk = \"v\"\r\n",
	"s.other.k = nan\n\n":             "s.other.k = nan\n\n\n[s.ours]\nk = \"v\"\n",
	"a = '''\n[s.ours]\nk = 1\n'''\n": "a = '''\n[s.ours]\nk = 1\n'''\n\n[s.ours]\nk = \"v\"\n",
}

func TestSetChangesNothingElse(t *testing.T) {
	updates := map[string]string{
		"[ s.\"ours\" ]\n  'k' = [\n1,\n] # why\nz = 1\n": "[ s.\"ours\" ]\n  'k' = \"v\" # why\nz = 1\n",
		"[s.ours]\na = 1\n\n# next\n[t]\n":                "[s.ours]\na = 1\nk = \"v\"\n\n# next\n[t]\n",
		"[s]\nours.k = 1\n":                               "[s]\nours.k = \"v\"\n",
	}
	for _, cases := range []map[string]string{additions, updates} {
		for before, want := range cases {
			d := mustParseTOML(t, before)
			if err := d.Set("v", "s", "ours", "k"); err != nil || string(d.Bytes()) != want {
				t.Errorf("%q became %q (%v), want %q", before, d.Bytes(), err, want)
			}
		}
	}
}

func TestRemoveKeepsComments(t *testing.T) {
	d := mustParseTOML(t, "# above\n[s.ours] # beside\nk = 1 # why\n# inside\n[t]\nk = 2\n\n[s.ours.env]\nA = 'b'\n")
	const want = "# above\n# beside\n# why\n# inside\n[t]\nk = 2\n"
	if err := d.Remove("s", "ours"); err != nil || string(d.Bytes()) != want {
		t.Errorf("left %q (%v)", d.Bytes(), err)
	}
}

func TestWhatCannotBeEditedIsRefusedAndUnchanged(t *testing.T) {
	for _, text := range []string{"s = { ours = { k = 1 } }\n", "s = 3\n", "[[s]]\n", "[s]\nours.a = 1\n"} {
		d := mustParseTOML(t, text)
		if err := d.Set("v", "s", "ours", "k"); err == nil || string(d.Bytes()) != text {
			t.Errorf("%q became %q (%v)", text, d.Bytes(), err)
		}
	}
	if err := mustParseTOML(t, "s = { ours = 1 }").Remove("s", "ours"); err == nil {
		t.Error("a key in an inline table was said to be removed")
	}
	if _, err := ParseTOML([]byte("a = 1\nb = \"secret")); err == nil || !strings.Contains(err.Error(), "line 2") || strings.Contains(err.Error(), "secret") {
		t.Errorf("a syntax error gave %v", err)
	}
}

func FuzzRemoveUndoesSet(f *testing.F) {
	for text := range additions {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseTOML([]byte(text))
		if err != nil || d.Get("s", "ours").Exists() || d.Set("v", "s", "ours", "k") != nil {
			return
		}
		again := mustParseTOML(t, string(d.Bytes()))
		if again.Get("s", "ours", "k").Str != "v" || again.Remove("s", "ours") != nil || string(again.Bytes()) != text {
			t.Fatalf("%q became %q, and came back as %q", text, d.Bytes(), again.Bytes())
		}
	})
}
