package claim

import (
	"os"
	"strings"
	"testing"
)

type example struct{ label, text string }

func examples(t testing.TB, file string) []example {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	for line := range strings.Lines(string(data)) {
		label, text, ok := strings.Cut(strings.TrimSpace(line), " ")
		if ok && label != "#" {
			all = append(all, example{label, strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(text)})
		}
	}
	return all
}

// label writes topics as testdata/tuning.txt does.
func label(topics Topics) string {
	var names []string
	for i, name := range []string{"tests", "build", "types", "lint", "format", "checks"} {
		if topics.Has(1 << i) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "-"
	}
	if topics.Has(WholeSuite) {
		names[0] += "!"
	}
	return strings.Join(names, ",")
}

func TestRead(t *testing.T) {
	for _, e := range examples(t, "tuning.txt") {
		if got := label(Read(e.text)); got != e.label {
			t.Errorf("%q: got %s, want %s", e.text, got, e.label)
		}
	}
}

func TestReadHeldOut(t *testing.T) {
	var claims, found, right float64
	all := examples(t, "heldout.txt")
	for _, e := range all {
		is, read := e.label == "yes", Read(e.text) != 0
		if is {
			claims++
		}
		if read {
			found++
		}
		if is && read {
			right++
		}
	}
	precision, recall := right/found, right/claims
	t.Logf("%d answers, %.0f claims: precision %.0f/%.0f, recall %.0f/%.0f", len(all), claims, right, found, right, claims)
	if precision < 0.90 || recall < 0.85 {
		t.Errorf("precision is %.2f and recall %.2f; want 0.90 and 0.85", precision, recall)
	}
}

func FuzzRead(f *testing.F) {
	for i, e := range examples(f, "tuning.txt") {
		if i%10 == 0 {
			f.Add(e.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		topics := Read(text)
		if topics.Has(WholeSuite) && !topics.Has(Tests) {
			t.Errorf("%q claims the whole suite but no tests", text)
		}
		quoted := "> " + strings.ReplaceAll(text, "\n", "\n> ")
		if got := Read(quoted); got != 0 {
			t.Errorf("%q is quoted, but claims %s", quoted, label(got))
		}
	})
}
