package activity

import "testing"

func TestPersonsWords(t *testing.T) {
	for prompt, want := range map[string]string{
		"<ide_opened_file>a.go</ide_opened_file> Fix it":                                  "Fix it",
		"<system-reminder>x</system-reminder>\n<ide_selection>y</ide_selection>Fix it":    "Fix it",
		"# Context from my IDE setup:\n\n## Open tabs:\n## My request for Codex:\nFix it": "Fix it",
		"<div> is not centred</div>":                                                      "<div> is not centred</div>",
		"<ide_ is what it prints":                                                         "<ide_ is what it prints",
	} {
		if got := PersonsWords(prompt); got != want {
			t.Errorf("%q gave %q, want %q", prompt, got, want)
		}
	}
}
