package plain

import (
	"strings"
	"testing"
)

func TestCodeAndBlock(t *testing.T) {
	for text, want := range map[string]string{
		" \n":                      "",
		"@octocat #1 <b>x</b>":     "`@octocat #1 <b>x</b>`",
		"a\n\n# b\x1b[2J":          "`a # b\\x1b[2J`",
		"` ![x](http://a.test) ``": "``` ` ![x](http://a.test) `` ```",
	} {
		if got := MarkdownCode(text); got != want {
			t.Errorf("Code(%q) = %q", text, got)
		}
	}
	if got := MarkdownBlock("a\r\n```\n@b\r```"); got != "````text\na\n```\n@b\\r```\n````\n" {
		t.Errorf("got %q", got)
	}
}

// A span or a block ends only at a row of backticks as long as its first.
func FuzzTextCannotEndItsCode(f *testing.F) {
	f.Add("``a`\n```\n@b")
	f.Fuzz(func(t *testing.T, text string) {
		for _, code := range []string{MarkdownCode(text), strings.TrimSuffix(MarkdownBlock(text), "\n")} {
			delimiter := code[:len(code)-len(strings.TrimLeft(code, "`"))]
			if code != "" && (strings.Count(code, delimiter) != 2 || !strings.HasSuffix(code, delimiter)) {
				t.Errorf("%q gives %q", text, code)
			}
		}
		if strings.ContainsAny(MarkdownCode(text), "\r\n") {
			t.Errorf("%q leaves its line", text)
		}
	})
}
