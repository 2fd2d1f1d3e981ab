package fold

import (
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func TestIndexGivesTheTextAsWritten(t *testing.T) {
	for _, c := range [][3]string{
		{"A Café here", "CAFE", "Café"},
		{norm.NFD.String("é Café here"), "café", norm.NFD.String("Café")},
		{norm.NFD.String("이 한글파일"), "한글", norm.NFD.String("한글")},
		{"Große Straße", "strasse", "Straße"},
		{"İİ İstanbul", "istanbul", "İstanbul"},
		{"it doesn’t", "doesn't", "doesn’t"},
		{"ΩΣ", "ως", "ΩΣ"},
		{"ＡＢＣ", "bc", "ＢＣ"},
		{"がっこう", "かっこう", ""},
		{"한", "하", ""},
		{"any", "\u0301", ""},
	} {
		if from, to, ok := Index(c[0], c[1]); c[0][from:to] != c[2] || ok != (c[2] != "") {
			t.Errorf("%q in %q: got %q, %v, want %q", c[1], c[0], c[0][from:to], ok, c[2])
		}
	}
}

func FuzzIndex(f *testing.F) {
	f.Add("Große \u0301\xff한", "ss")
	f.Fuzz(func(t *testing.T, text, needle string) {
		from, to, ok := Index(text, needle)
		if ok != (from < to) || utf8.ValidString(text) && !utf8.ValidString(text[from:to]) {
			t.Fatalf("got %d, %d, %v", from, to, ok)
		}
	})
}
