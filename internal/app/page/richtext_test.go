package page

import (
	"slices"
	"strings"
	"testing"
)

func outline(nodes []RichNode) string {
	var out string
	for _, n := range nodes {
		if n.Tag == "" {
			out += n.Text
		} else {
			out += strings.TrimSpace(n.Tag+" "+n.Href) + "{" + outline(n.Children) + "}"
		}
	}
	return out
}

func TestParseMarkdown(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Done\r\n\r\nIt *is* **so**, ~~not~~ `a\\*b`.": "h3{Done}p{It em{is} strong{so}, del{not} code{a\\*b}.}",
		"one\ntwo \\* &amp; \\&amp; &#65;":               "p{one\ntwo * & &amp; A}",
		"3. a\n   - [x] b":                               "ol{li{aul{li{☑ b}}}}",
		"- [ ] a\n\n  b\n- c `d\n  e`":                   "ul{li{p{☐ a}p{b}}li{p{c code{d e}}}}",
		"|`a\\|b`|\n|-|":                                 "table{tr{th{code{a|b}}}}",
		"www.a.test [b](https://a.test/?c&amp;d)":        "p{a http://www.a.test{www.a.test} a https://a.test/?c&d{b}}",
		"```go\n<b>&amp;\n```":                           "pre{<b>&amp;\n}",
		"|a|\n|-|\n|b|":                                  "table{tr{th{a}}tr{td{b}}}",
		"<script>\nalert(1)\n</script>":                  "p{<script>\nalert(1)\n</script>}",
		"a <img src=x> <!-- b -->":                       "p{a <img src=x> <!-- b -->}",
		"![chart](https://a.test/c.png)":                 "p{a https://a.test/c.png{Image: chart}}",
		"[x](javascript:alert(1)) [y](/api/board)":       "p{x (javascript:alert(1)) y (/api/board)}",
		"see https://a.test, me@a.test":                  "p{see a https://a.test{https://a.test}, me@a.test}",
	} {
		if got := outline(ParseMarkdown(markdown)); got != want {
			t.Errorf("%q gives\n%q, want\n%q", markdown, got, want)
		}
	}
}

func TestATextPastTheLimitsIsKeptAsWritten(t *testing.T) {
	for _, markdown := range []string{strings.Repeat("a\n\n", maxMarkdownBytes), strings.Repeat("[a](", maxMarkers+1), strings.Repeat("> ", maxMarkers+1)} {
		if outline(ParseMarkdown(markdown)) != "pre{"+markdown+"}" {
			t.Errorf("%.20q… was parsed", markdown)
		}
	}
	if got := outline(ParseMarkdown(strings.Repeat("> ", 1000) + "deep")); strings.Count(got, "{") != maxDepth || !strings.Contains(got, "deep") {
		t.Errorf("deep quotes give %s", got)
	}
}

func FuzzParseGivesOnlyInertElements(f *testing.F) {
	f.Add("# a\n<x y>[b](JAVASCRIPT:c) ![d](//e) <ftp://f>\n\n|g|\n|-|\n\n[h]: http://i\n[h]")
	inert := strings.Fields("p h3 h4 h5 h6 blockquote hr ul ol li code pre em strong del table tr th td a")
	f.Fuzz(func(t *testing.T, markdown string) {
		for nodes := ParseMarkdown(markdown); len(nodes) > 0; nodes = append(nodes[1:], nodes[0].Children...) {
			n := nodes[0]
			onTheWeb := strings.HasPrefix(n.Href, "http://") || strings.HasPrefix(n.Href, "https://")
			if n.Tag != "" && !slices.Contains(inert, n.Tag) || onTheWeb != (n.Tag == "a") {
				t.Fatalf("%q gives %+v", markdown, n)
			}
		}
	})
}
