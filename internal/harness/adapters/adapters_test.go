package adapters

import "testing"

func TestAnOuterHarnessesSessionIsNotBelieved(t *testing.T) {
	for _, c := range []struct{ claude, codex, gemini, want string }{
		{"a", "", "", "a"}, {"", "b", "", "b"}, {"", "", "1", ""}, {"a", "b", "", ""}, {"a", "", "1", ""},
	} {
		t.Setenv("CLAUDE_CODE_SESSION_ID", c.claude)
		t.Setenv("CODEX_SESSION_ID", c.codex)
		t.Setenv("GEMINI_CLI", c.gemini)
		if got := ShellSession(); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}
