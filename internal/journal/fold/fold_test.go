package fold

import (
	"fmt"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

func TestBestGivesTheTextAsWritten(t *testing.T) {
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
		{"the end, and The\n  Race is over", "the race", "The\n  Race"},
		{"the end, and the race is over", `"the race"`, "the race"},
		{"the race, at the end", "the at race", "race"},
	} {
		if at, ok := Best(c[0], c[1]); c[0][at.From:at.To] != c[2] || ok != (c[2] != "") {
			t.Errorf("%q in %q: got %q, %v, want %q", c[1], c[0], c[0][at.From:at.To], ok, c[2])
		}
	}
}

func TestTerms(t *testing.T) {
	for search, want := range map[string]string{
		`Tests  “Café  Au lait” x`: "[{tests false} {cafe au lait true} {x false}]",
		`"a" " b "`:                "[{a true} {b true}]",
		`"open ended`:              `[{"open false} {ended false}]`,
		`key="v" "key":`:           `[{key="v" false} {"key": false}]`,
		`" OR *`:                   `[{" false} {or false} {* false}]`,
		`""`:                       `[{"" false}]`,
	} {
		if got := fmt.Sprint(Terms(search)); got != want {
			t.Errorf("%s gives %s, want %s", search, got, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	if got := fmt.Sprintf("%q", Spellings("Café, CAFE and Café au\nlait", `cafe "au lait" tea`)); got != `["CAFE" "Café" "au\nlait"]` {
		t.Error(got)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add("Große \u0301\xff한", `ss "e 한"`)
	f.Fuzz(func(t *testing.T, text, search string) {
		at, ok := Best(text, search)
		if ok != (at.From < at.To) || utf8.ValidString(text) && !utf8.ValidString(text[at.From:at.To]) {
			t.Fatalf("got %v, %v", at, ok)
		}
		if spellings := Spellings(text, search); ok != (len(spellings) > 0) {
			t.Fatalf("Best gives %v, and Spellings %q", ok, spellings)
		}
	})
}
