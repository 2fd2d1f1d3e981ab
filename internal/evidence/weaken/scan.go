package weaken

import (
	"cmp"
	"slices"
	"strings"
)

// test is one test in one version of a file.
type test struct {
	path   string
	groups string // the names of the classes or suites around it
	name   string
	code   string // with its attributes, and without comments
	bare   string // the same, with its strings blanked too

	headings string // the words of its first line and its attributes, and of those of its groups

	skips      int // the marks that leave it out, on it or around it
	inversions int // the marks that expect it to fail
	assertions int
	focused    bool // it or a group around it is marked to run alone
}

// source is a file of tests, cut into lines.
type source struct {
	lang  *language
	code  []string // with comments blanked
	bare  []string // with strings blanked too
	depth []int    // how many brackets are open at the start of each line, and after the last
}

// block is the lines of a test or a group. Its attributes run from start to head.
type block struct {
	start, head, end int
}

// scan returns the tests in a file's text. It finds their ends by brackets and indentation.
func scan(path, text string) []test {
	lang := languageOf(path)
	if lang == nil || text == "" {
		return nil
	}
	s := newSource(lang, text)
	skipsAll := lang.count(lang.skipFile, text)
	if lang == golang && mainRunsNoTest(text) {
		skipsAll++
	}
	var tests []test
	var groups []block
	for i, line := range s.bare {
		groups = slices.DeleteFunc(groups, func(group block) bool { return group.end <= i })
		if lang.group.matches(line) {
			groups = append(groups, s.blockAt(i))
		} else if lang.test.matches(line) {
			if t, ok := s.testAt(i, groups); ok {
				t.path = path
				t.skips += skipsAll
				tests = append(tests, t)
			}
		}
	}
	if slices.ContainsFunc(tests, func(t test) bool { return t.focused }) {
		for i := range tests {
			if !tests[i].focused {
				tests[i].skips++
			}
		}
	}
	return tests
}

func mainRunsNoTest(text string) bool {
	_, main, found := strings.Cut(text, "\nfunc TestMain(m *testing.M)")
	return found && !usesM.matches(main)
}

var usesM = compile(`\bm\.Run\b|[(,]\s*m[,)]`)

func newSource(lang *language, text string) *source {
	code := []byte(text)
	bare := []byte(text)
	for _, match := range lang.masks().FindAllStringSubmatchIndex(text, -1) {
		blank(bare[match[0]:match[1]])
		if isComment := match[2] >= 0; isComment {
			blank(code[match[0]:match[1]])
		}
	}
	s := &source{lang: lang, code: strings.Split(string(code), "\n"), bare: strings.Split(string(bare), "\n"), depth: []int{0}}
	depth := 0
	for _, line := range s.bare {
		for _, c := range []byte(line) {
			switch c {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth--
			}
		}
		s.depth = append(s.depth, depth)
	}
	return s
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

func (s *source) isBlank(line int) bool { return strings.TrimSpace(s.bare[line]) == "" }

func (s *source) indent(line int) int {
	return len(s.bare[line]) - len(strings.TrimLeft(s.bare[line], " \t"))
}

func (s *source) blockAt(head int) block {
	b := block{start: head, head: head, end: head + 1}
	for i := head - 1; i >= 0 && s.lang.attribute != nil; i-- {
		if s.isBlank(i) || s.depth[i] > s.depth[head] {
			continue
		}
		if !s.lang.attribute.matches(s.bare[i]) || s.lang.test.matches(s.bare[i]) || s.depth[i] < s.depth[head] {
			break
		}
		b.start = i
	}
	for i := head + 1; i < len(s.bare); i++ {
		if s.isBlank(i) {
			continue
		}
		if s.indent(i) <= s.indent(head) && s.leaves(head, i) {
			break
		}
		b.end = i + 1
	}
	return b
}

// leaves reports whether a line that is no further in than a block's head lies outside it.
func (s *source) leaves(head, line int) bool {
	if s.depth[line] > s.depth[head] {
		// A bracket in a literal that was not recognised must not join two tests.
		return s.lang.test.matches(s.bare[line]) && s.lang.test.matches(s.bare[head])
	}
	return !strings.HasPrefix(strings.TrimSpace(s.bare[line]), "{")
}

func (s *source) nameOf(b block) string {
	match := s.lang.name().FindStringSubmatch(strings.Join(s.code[b.head:b.end], "\n"))
	if match == nil {
		return ""
	}
	name := cmp.Or(match[1:]...)
	if strings.ContainsAny(name[:1], "\"'`") {
		return strings.NewReplacer(`\'`, `'`, `\"`, `"`, `\\`, `\`).Replace(name[1 : len(name)-1])
	}
	return name
}

func (s *source) testAt(head int, groups []block) (test, bool) {
	lang := s.lang
	own := s.blockAt(head)
	t := test{
		name: s.nameOf(own),
		code: strings.Join(s.code[own.start:own.end], "\n"),
		bare: strings.Join(s.bare[own.start:own.end], "\n"),
	}
	if t.name == "" || t.name == "TestMain" {
		return test{}, false
	}
	if lang.marked != nil && !lang.marked.matches(s.heading(own)) {
		return test{}, false
	}
	t.skips = lang.count(lang.skip, t.bare)
	t.inversions = lang.count(lang.inverted, t.bare)
	t.focused = lang.only.matches(s.bare[head])
	if !returnsAtOnce.matches(s.firstStatement(own)) {
		t.assertions = lang.count(lang.assertion, t.bare)
	}
	t.headings = s.headingWords(own)
	for _, group := range groups {
		t.headings += " " + s.headingWords(group)
		t.groups += s.nameOf(group) + " "
		t.skips += lang.count(lang.skip, s.heading(group))
		t.inversions += lang.count(lang.inverted, s.heading(group))
		t.focused = t.focused || lang.only.matches(s.bare[group.head])
	}
	return t, true
}

// opening matches the lines that may come before a test's first statement.
var opening = compile(`^\s*(\w+\.Parallel\(\)|(throws [\w., ]+)?\{?)\s*$`)

var returnsAtOnce = compile(`^\s*(if \(?[tT]rue\)?\s*[:{]?\s*)?return\s*;?\s*\}?\s*$`)

func (s *source) heading(b block) string { return strings.Join(s.bare[b.start:b.head+1], "\n") }

func (s *source) headingWords(b block) string {
	return strings.Join(split(strings.Join(s.code[b.start:b.head+1], "\n")), " ")
}

func (s *source) firstStatement(b block) string {
	for i := b.head + 1; i < b.end; i++ {
		if !s.isBlank(i) && !opening.matches(s.bare[i]) {
			return s.code[i]
		}
	}
	return ""
}
