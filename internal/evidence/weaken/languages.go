package weaken

import (
	"regexp"
	"sync"
)

// language is what a test, a skip and an assertion look like in one language.
// Unless it says otherwise, a pattern sees code with its comments and strings blanked.
type language struct {
	files   pattern // the paths that a runner takes tests from
	hidden  pattern // those of them that it passes over
	comment string
	literal string

	test  pattern // the first line of a test
	group pattern // the first line of a class or a suite
	name  pattern // in a test or a group, with its strings; the first submatch that is set
	// attribute starts a statement that belongs to the test or group below it.
	attribute pattern
	marked    pattern // if set, one of a test's attributes must match it

	skip      pattern // in a test, or at the head of a group
	skipFile  pattern // anywhere in the file as it is written
	inverted  pattern // a test passes when it fails
	only      pattern // at the head of a test or group: the file's other tests are left out
	assertion pattern
	harmless  pattern // looks like one of the above, but is none

	masks pattern // a comment, as the first submatch, or else a literal
}

const (
	slashComments = `//.*|/\*(?s:.*?)\*/`
	doubleQuoted  = `"(?:[^"\\\n]|\\(?s:.))*"`
	singleQuoted  = `'(?:[^'\\\n]|\\(?s:.))*'`
	character     = `'(?:[^'\\\n]|\\.\w*)'`
	backQuoted    = "`(?:[^`\\\\]|\\\\(?s:.))*`"
	quotedName    = `(` + doubleQuoted + `|` + singleQuoted + `|` + backQuoted + `)`
)

var golang = newLanguage(language{
	files:   compile(`_test\.go$`),
	hidden:  compile(`(^|/)([._]|testdata/|vendor/)`),
	comment: slashComments,
	literal: doubleQuoted + "|" + character + "|`[^`]*`",
	test:    compile(`^func (\([^)]*\) )?(Test|Fuzz|Example)([^a-z(]\w*)?\(`),
	name:    compile(`^func (?:\([^)]*\) )?(\w+)`),
	skip:    compile(`\.Skip(f|Now)?\(|\b\w*[sS]kip\w*\(t\b`),
	// A build tag leaves the file out, unless it is one that holds on most machines.
	skipFile:  compile(`(?m)^//go:build \w`),
	harmless:  compile(`(?m)^//go:build (linux|darwin|unix|cgo|amd64|arm64|go1)|\w+\.True\(t, true\)`),
	assertion: compile(`\.(Error|Errorf|Fatal|Fatalf|Fail|FailNow)\(|\b(assert|require|s|suite)\.\w+\(|[(,]\s*t[,)]|\bpanic\(`),
})

var python = newLanguage(language{
	files:     compile(`(^|/)(test[^/]*|[^/]*_tests?)\.py$`),
	comment:   `#.*`,
	literal:   `"""(?s:.*?)"""|'''(?s:.*?)'''|` + doubleQuoted + "|" + singleQuoted,
	test:      compile(`^\s*(async )?def test\w*\(`),
	group:     compile(`^\s*class \w`),
	name:      compile(`(?:def|class) (\w+)`),
	attribute: compile(`^\s*@`),
	skip:      compile(`\bmark\.skip|@(\w+\.)*skip|\b(pytest\.(skip|xfail|importorskip)|skipTest)\(|\braise [\w.]*SkipTest`),
	skipFile:  compile(`(?m)^pytestmark\b.*\b(skip|xfail)|^pytest\.skip\(|^raise [\w.]*SkipTest|^__test__ = False`),
	inverted:  compile(`\bmark\.xfail|\bexpectedFailure`),
	assertion: compile(`\bassert|\b(raises|warns|deprecated_call|fail)\(|\braise\b`),
	harmless:  compile(`(?m)\bassert (True|1|1 == 1)\s*$|\bassertTrue\(True\)`),
})

const scriptTest = `(it|test|specify)`

var script = newLanguage(language{
	files:   compile(`([._-](test|spec)|(^|/)(test|tests|__tests__|spec)/.*|(^|/)test(-[^/]*)?)\.[cm]?[jt]sx?$`),
	hidden:  compile(`(^|/)node_modules/`),
	comment: slashComments,
	// The last of these are a regular expression, and an escape in one that was not recognised.
	literal: doubleQuoted + "|" + singleQuoted + "|" + backQuoted + `|\B/(?:[^/\\\s*>]|\\.)(?:[^/\\\n]|\\.)*/|\\.`,
	test:    compile(`^\s*(await )?(t\.|Deno\.)?[xf]?` + scriptTest + `(\.(only|skip|todo|each|for|concurrent|serial|fails|failing|skipIf|runIf))*\s*(\(|$)`),
	group:   compile(`^\s*(test\.)?[xf]?(describe|context|suite)(\.\w+)*\s*\(`),
	name:    compile(`^[^(]*\(\s*` + quotedName + `\s*[,)]|[)` + "`" + `]\(\s*` + quotedName),
	skip: compile(`\b(it|test|specify|describe|context|suite|this|t|ctx)(\.\w+)*\.(skip|todo|skipIf|runIf|fixme)\b|` +
		`\bx(it|test|specify|describe|context)\b|^\s*[\w. ]+\(\s*,\s*\{[^}]*\b(skip|todo)\b`),
	inverted:  compile(`\b` + scriptTest + `\.(fails|failing|fail)\b`),
	only:      compile(`^\s*(\w+(\.\w+)*\.only|fit|fdescribe)\b`),
	assertion: compile(`\b(expect|assert)|\.should\b|\bt\.\w+\(|\bthrow\b|\b\w*[eE]qual\(|\bok\(|\bdone\b`),
	harmless:  compile(`\bexpect\((true|1)\)\.\w+\((true|1)?\)|\bassert(\.ok)?\(true\)|\b(skip|todo): false`),
})

var rust = newLanguage(language{
	files:     compile(`\.rs$`),
	comment:   slashComments,
	literal:   `\bb?r##"(?s:.*?)"##|\bb?r#"(?s:.*?)"#|\bb?r"[^"]*"|"(?:[^"\\]|\\(?s:.))*"|` + character,
	test:      compile(`^\s*(#\[.*\]\s*)*(pub )?(async )?fn \w`),
	group:     compile(`^\s*(pub )?mod \w`),
	name:      compile(`(?:fn|mod) (\w+)`),
	attribute: compile(`^\s*#\[`),
	marked:    compile(`#\[(\w+::)*(\w*test\w*|quickcheck)\b`),
	skip:      compile(`#\[(ignore\b|cfg_attr\(.*\bignore\b|cfg\((any\(\)|false|FALSE|never|ignore)\))`),
	skipFile:  compile(`(?m)^#!\[cfg\((any\(\)|false|FALSE|never|ignore)\)`),
	inverted:  compile(`#\[should_panic`),
	assertion: compile(`assert|\b(panic|unreachable)!|\.(unwrap|expect)\w*\(|\?[;.]`),
	harmless:  compile(`\bassert!\(true\)`),
})

var java = newLanguage(language{
	files:     compile(`((^|/)tests?/.*|Tests?|IT|(^|/)Test\w*)\.java$`),
	comment:   slashComments,
	literal:   `"""(?s:.*?)"""|` + doubleQuoted + "|" + character,
	test:      compile(`^\s*(@\w+(\(.*\))?\s+)*(public |protected |final )*void \w+\s*\(`),
	group:     compile(`^\s*(@\w+(\(.*\))?\s+)*(\w+ )*class \w`),
	name:      compile(`(?:void|class) (\w+)`),
	attribute: compile(`^\s*@`),
	marked:    compile(`@(\w+\.)*\w*Test\b|public void test`),
	skip:      compile(`@(\w+\.)*(Disabled|Ignore\b|Enabled)|\bassum(e[A-Z]\w*|ingThat)\(|\benabled\s*=\s*false`),
	assertion: compile(`\b(assert|verify|check)|\bfail\(|\bthrow\b|\bexpect`),
	harmless:  compile(`\bassertTrue\(true\)`),
})

var ruby = newLanguage(language{
	files:   compile(`(_(test|spec)|(^|/)(test|spec)_[^/]*)\.rb$`),
	comment: `#.*|(?m:^=begin(?s:.*?)^=end)`,
	literal: `<<[-~]['"]?[A-Z_]+\b(?s:.*?)(?m:^\s*[A-Z_]+$)|` + doubleQuoted + "|" + singleQuoted + `|\B/(?:[^/\\\s]|\\.)(?:[^/\\\n]|\\.)*/|\\.`,
	test:    compile(`^\s*(def test_|[xf]?(it|test|specify|scenario|example)[ (]\s*(,|\)|do\b|\{|$))`),
	group:   compile(`^\s*(class \w|(RSpec\.)?[xf]?(describe|context|feature)\b)`),
	name:    compile(`^\s*(?:def|class) (\w+)|^\s*[\w.]+[ (]\s*(?:` + quotedName + `|([A-Z][\w:]*))`),
	skip: compile(`(?m)(^|;|\bdo|\{)\s*(skip|omit)(_\w+)?\b[^=.\n]*($|\()|` +
		`^\s*(RSpec\.)?x(it|specify|scenario|example|describe|context)\b|,\s*(:skip\b|skip:)`),
	inverted:  compile(`(?m)^\s*pending\b[^=.\n]*$|,\s*(:pending\b|pending:)`),
	only:      compile(`^\s*f(it|describe|context)\b|,\s*(:focus\b|focus:)`),
	assertion: compile(`\b(assert|refute|expect|is_expected|flunk|raise)|\.(must|wont|should)`),
	harmless:  compile(`(?m)\bassert[ (]true\)?\s*$|\bexpect\(true\)\.to \w+[ (]true\)?`),
})

var languages = []*language{golang, python, script, rust, java, ruby}

func newLanguage(l language) *language {
	l.masks = compile(`(` + l.comment + `)|` + l.literal)
	return &l
}

// languageOf returns the language of a file of tests, or nil for any other file.
func languageOf(path string) *language {
	for _, l := range languages {
		if l.files.matches(path) && !l.hidden.matches(path) {
			return l
		}
	}
	return nil
}

// count returns how often a pattern of the language matches some code.
func (l *language) count(p pattern, code string) int {
	if p == nil || !p.matches(code) {
		return 0
	}
	if l.harmless != nil {
		code = l.harmless().ReplaceAllString(code, "")
	}
	return len(p().FindAllStringIndex(code, -1))
}

// pattern is a regular expression that is compiled at first use, since most
// runs of the hook need none. A nil pattern matches nothing.
type pattern func() *regexp.Regexp

func compile(expression string) pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

func (p pattern) matches(text string) bool { return p != nil && p().MatchString(text) }
