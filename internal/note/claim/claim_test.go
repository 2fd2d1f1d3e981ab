package claim

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

type example struct{ label, text string }

// examples reads a file whose lines are a label, the separator and a text.
func examples(t testing.TB, file, separator string) []example {
	t.Helper()
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var all []example
	for line := range strings.Lines(string(data)) {
		label, text, ok := strings.Cut(strings.TrimSpace(line), separator)
		if ok && !strings.HasPrefix(label, "#") {
			all = append(all, example{label, strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(text)})
		}
	}
	return all
}

// topics writes a reading as testdata/tuning.txt does.
func topics(r Reading) string {
	var names []string
	for _, topic := range []Topic{Tests, Build, Types, Lint, Format, Checks, CI} {
		switch {
		case slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Topic == topic && c.All }):
			names = append(names, string(topic)+"!")
		case slices.ContainsFunc(r.Claims, func(c Claim) bool { return c.Topic == topic }):
			names = append(names, string(topic))
		}
	}
	if len(names) == 0 {
		return "-"
	}
	return strings.Join(names, ",")
}

// describe writes a reading as testdata/subjects.txt does.
func describe(r Reading) string {
	var parts []string
	for _, c := range r.Claims {
		parts = append(parts, describeClaim(c))
	}
	for _, f := range r.Admitted {
		parts = append(parts, "fails "+describeClaim(Claim{Topic: f.Topic, Command: f.Command, Names: f.Names, Count: f.Count}))
	}
	if r.Removed {
		parts = append(parts, "removed")
	}
	if r.Withdraws {
		parts = append(parts, "withdraws")
	}
	if len(parts) == 0 {
		return "-"
	}
	return strings.Join(parts, "; ")
}

func describeClaim(c Claim) string {
	text := string(c.Topic)
	if c.Command != "" {
		text += " `" + c.Command + "`"
	}
	if len(c.Names) > 0 {
		text += fmt.Sprint(" ", c.Names)
	}
	if c.Count > 0 {
		text += fmt.Sprint(" ", c.Count)
	}
	if c.All {
		text += " all"
	}
	if c.Part {
		text += " part"
	}
	if c.Ran {
		text += " ran"
	}
	return text
}

func TestReadTopics(t *testing.T) {
	for _, e := range examples(t, "tuning.txt", " ") {
		if got := topics(Read(e.text)); got != e.label {
			t.Errorf("%q: got %s, want %s", e.text, got, e.label)
		}
	}
}

func TestReadSubjects(t *testing.T) {
	for _, e := range examples(t, "subjects.txt", " <= ") {
		if got := describe(Read(e.text)); got != e.label {
			t.Errorf("%q:\n got %s\nwant %s", e.text, got, e.label)
		}
	}
}

func TestReadHeldOut(t *testing.T) {
	var claims, found, right float64
	all := examples(t, "heldout.txt", " ")
	for _, e := range all {
		is := e.label == "yes"
		read := len(Read(e.text).Claims) > 0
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
	precision := right / found
	recall := right / claims
	t.Logf("%d answers, %.0f claims: precision %.0f/%.0f, recall %.0f/%.0f", len(all), claims, right, found, right, claims)
	if precision < 0.90 || recall < 0.85 {
		t.Errorf("precision is %.2f and recall %.2f; want 0.90 and 0.85", precision, recall)
	}
}

func TestReadingIsBounded(t *testing.T) {
	var text strings.Builder
	for i := range 10 * maxClaims {
		fmt.Fprintf(&text, "`TestA%d` passes. `TestB%d` fails.\n", i, i)
	}
	r := Read(text.String())
	if len(r.Claims) != maxClaims || len(r.Admitted) != maxClaims {
		t.Errorf("got %d claims and %d failures, want %d of each", len(r.Claims), len(r.Admitted), maxClaims)
	}
}

func FuzzRead(f *testing.F) {
	for i, e := range examples(f, "tuning.txt", " ") {
		if i%10 == 0 {
			f.Add(e.text)
		}
	}
	for _, e := range examples(f, "subjects.txt", " <= ") {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, c := range Read(text).Claims {
			switch {
			case c.Topic == "" || c.Count < 0 || len(c.Names) > maxNames:
				t.Errorf("%q gives the malformed claim %+v", text, c)
			case c.All && (c.Topic != Tests || c.Part || c.isNarrowed()):
				t.Errorf("%q claims all tests and something else at once: %+v", text, c)
			}
		}
		quoted := "> " + strings.ReplaceAll(text, "\n", "\n> ")
		if got := describe(Read(quoted)); got != "-" {
			t.Errorf("%q is quoted, but reads as %s", quoted, got)
		}
	})
}
