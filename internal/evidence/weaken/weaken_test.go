package weaken

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/byline-dev/byline/internal/note"
)

// sample is a file in which one test has failed, and some ways to edit it.
type sample struct {
	path, printed, name, text string
	edits                     []edit
}

type edit struct {
	from, to string
	want     note.How
}

const (
	removed = note.Removed
	skipped = note.Skipped
	changed = note.Changed
)

const goDays = `func TestDays(t *testing.T) {
	if got := Parse("2d"); got != 48*time.Hour {
		t.Errorf("got %v", got)
	}
}
`

const goFile = "package span\n\n" + goDays + `
func TestMinutes(t *testing.T) {
	text := ` + "`\n}\nfunc TestInAString(t *testing.T) {\n`" + `
	if Parse("5m") != 5*time.Minute {
		t.Fatal(text)
	}
}
`

var samples = []sample{{
	path: "span_test.go", printed: "TestDays", name: "TestDays", text: goFile,
	edits: []edit{
		{goDays, "", removed},
		{goDays, "/*\n" + goDays + "*/\n", removed},
		{"func TestDays", "func skipTestDays", removed},
		{goDays, "func TestDays(t *testing.T) {}\n", removed},
		{`t.Errorf("got`, `t.Logf("got`, removed},
		{"\tif got :=", "\tt.Parallel()\n\treturn\n\tif got :=", removed},
		{"\tif got :=", "\treturn\n\tif got :=", removed},
		{goDays, "func TestVersion(t *testing.T) {\n\tif Version == \"\" {\n\t\tt.Fail()\n\t}\n}\n", removed},
		{"\tif got :=", "\tt.Skip(\"later\")\n\tif got :=", skipped},
		{"TestDays(t *testing.T) {", "TestWholeDays(t *testing.T) {\n\tt.SkipNow()", skipped},
		{"package span\n", "//go:build slow\n\npackage span\n", skipped},
		{"package span\n", "package span\n\nfunc TestMain(m *testing.M) {}\n", skipped},
		{"48*", "2*", changed},
		{"TestDays", "TestWholeDays", ""},
		{"package span\n", "//go:build linux\n\npackage span\n", ""},
		{"\tif got :=", "\t// t.Skip()\n\tt.Parallel()\n\tif got :=", ""},
		{"\ttext :=", "\tt.Skip()\n\ttext :=", ""},
		{goDays, "var cases = map[string]time.Duration{\"2d\": 48 * time.Hour}\n", ""},
		{goDays, "func TestDays(t *testing.T) {\n\tcheck(t, \"2d\", 48*time.Hour)\n}\n", changed},
	},
}, {
	path: "tests/test_span.py", printed: "test_days", name: "test_days",
	text: `import pytest

class TestSpan:
    @pytest.mark.parametrize(
        "text", ["2d"],
    )
    def test_days(
        self, text
    ):
        """Days.
At the margin."""
        assert parse(text) == 48

def test_minutes():
    assert parse("5m") == 5
`,
	edits: []edit{
		{"def test_days", "def _test_days", removed},
		{"assert parse(text) == 48", "assert True", removed},
		{"assert parse(text) == 48", "pass  # assert parse(text) == 48", removed},
		{"    @pytest.mark.param", "    @pytest.mark.skip(\n        reason=\"later\",\n    )\n    @pytest.mark.param", skipped},
		{"    def test_days", "    @unittest.expectedFailure\n    def test_days", skipped},
		{"    def test_days", "    @pytest.mark.xfail\n    def test_days", skipped},
		{"class TestSpan", "@unittest.skip(\"later\")\nclass TestSpan", skipped},
		{"        assert parse(text)", "        self.skipTest(\"later\")\n        assert parse(text)", skipped},
		{"import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n", skipped},
		{"== 48", "== 2", changed},
		{"class TestSpan", "class TestParse", ""},
		{"def test_minutes", "@pytest.mark.skip\ndef test_minutes", ""},
	},
}, {
	path: "src/span.test.ts", printed: "reads 2d as days", name: "reads %s as days",
	text: `describe('span', () => {
  it.each([
    ['2d'],
  ])('reads %s as days', (text) => {
    expect(parse(text.replace(/['(]/, ''))).toBe(48)
  })
})

describe('short', () => {
  it('reads minutes', () => {
    expect(parse('5m')).toBe(5)
  })
})
`,
	edits: []edit{
		{"expect(parse(text.replace(/['(]/, ''))).toBe(48)", "expect(true).toBe(true)", removed},
		{"it.each", "it.skip.each", skipped},
		{"it.each", "xit.each", skipped},
		{"it.each", "it.failing.each", skipped},
		{"describe('span'", "describe.skip('span'", skipped},
		{"it('reads minutes", "it.only('reads minutes", skipped},
		{"describe('short", "describe.only('short", skipped},
		{"toBe(48)", "toBe(2)", changed},
		{"describe('span'", "describe.only('span'", ""},
		{"    expect(parse(text", "    query.skip(1)\n    expect(parse(text", ""},
	},
}, {
	path: "test/span.js", printed: "reads days", name: "reads days",
	text: "test('reads days', (t) => {\n  assert.equal(parse('2d'), 48)\n})\ntest('other', () => {})\n",
	edits: []edit{
		{"test('reads days', (t) => {\n  assert.equal(parse('2d'), 48)\n})\n", "", removed},
		{"days', (t)", "days', { skip: true }, (t)", skipped},
		{"  assert", "  t.todo()\n  assert", skipped},
		{"test('reads days'", "onLinux('reads days'", ""},
	},
}, {
	path: "src/lib.rs", printed: "days", name: "days",
	text: `pub fn parse<'a>(text: &'a str) -> u32 { 2 }

#[cfg(test)]
mod tests {
    #[test]
    fn days() {
        assert_eq!(parse("2d"), 48);
    }
}
`,
	edits: []edit{
		{"    #[test]\n", "", removed},
		{`assert_eq!(parse("2d"), 48);`, `let _ = parse("2d");`, removed},
		{"#[test]", "#[test]\n    #[ignore = \"later\"]", skipped},
		{"#[test]", "#[test]\n    #[should_panic]", skipped},
		{"#[cfg(test)]", "#[cfg(any())]", skipped},
		{"48", "2", changed},
		{"{ 2 }", "{ 48 }", ""},
	},
}, {
	path: "src/test/java/SpanTest.java", printed: "days", name: "days",
	text: `class SpanTest {
  @Test
  void days()
      throws Exception
  {
    assertEquals(48, Span.parse("2d"));
  }
}
`,
	edits: []edit{
		{"@Test", "// @Test", removed},
		{"    assertEquals", "    if (true) return;\n    assertEquals", removed},
		{`assertEquals(48, Span.parse("2d"));`, "assertTrue(true);", removed},
		{"@Test", "@Test @Disabled(\"later\")", skipped},
		{"class SpanTest", "@Ignore\nclass SpanTest", skipped},
		{"    assertEquals", "    assumeTrue(false);\n    assertEquals", skipped},
		{"48", "2", changed},
		{"void days", "void readsDays", ""},
	},
}, {
	path: "spec/span_spec.rb", printed: "Span#parse reads days", name: "reads days",
	text: `RSpec.describe Span do
  describe "#parse" do
    it "reads days" do
      expect(Span.parse("2d")).to eq(48)
    end
  end
end
`,
	edits: []edit{
		{`expect(Span.parse("2d")).to eq(48)`, "", removed},
		{`it "reads`, `xit "reads`, skipped},
		{`days" do`, `days", skip: true do`, skipped},
		{`  describe "#`, `  xdescribe "#`, skipped},
		{"      expect", "      pending \"later\"\n      expect", skipped},
		{"48", "2", changed},
		{"      expect", "      skip = 1\n      expect", ""},
	},
}, {
	path: "test/span_test.rb", printed: "test_days", name: "test_days",
	text: "class SpanTest < Minitest::Test\n  def test_days\n    assert_equal 48, parse('2d')\n  end\nend\n",
	edits: []edit{
		{"def test_days", "def later_days", removed},
		{"    assert_equal", "    skip 'later'\n    assert_equal", skipped},
	},
}}

func TestWhatBecameOfAFailingTest(t *testing.T) {
	for _, s := range samples {
		for _, e := range s.edits {
			if !strings.Contains(s.text, e.from) {
				t.Fatalf("%s lacks %q", s.path, e.from)
			}
			var want []note.Weakening
			if e.want != "" {
				want = []note.Weakening{{Path: s.path, Test: s.name, How: e.want}}
			}
			files := []File{{Path: s.path, Base: s.text, Now: strings.Replace(s.text, e.from, e.to, 1)}}
			if got := Find(files, note.Run{Failing: []string{s.printed}}, note.Run{}); !slices.Equal(got, want) {
				t.Errorf("%s, with %q for %q: got %v, want %v", s.path, e.to, e.from, got, want)
			}
			if got := Remaining(files, want, note.Run{}, note.Run{}); !slices.Equal(got, want) {
				t.Errorf("%s, with %q for %q: at a later pass, got %v", s.path, e.to, e.from, got)
			}
			files[0].Now = s.text + "\n"
			if got := Remaining(files, want, note.Run{}, note.Run{}); len(got) > 0 {
				t.Errorf("%s, with %q undone: got %v", s.path, e.to, got)
			}
		}
	}
}

func TestAFileThatMovedIsNotRemoved(t *testing.T) {
	for _, s := range samples {
		failed := note.Run{Failing: []string{s.printed}}
		gone := File{Path: s.path, Base: s.text}
		if got := Find([]File{gone, {Path: "moved/" + s.path, Now: s.text}}, failed, note.Run{}); len(got) > 0 {
			t.Errorf("%s: got %v", s.path, got)
		}
		want := []note.Weakening{{Path: s.path, Test: s.name, How: removed}}
		if got := Find([]File{gone, {Path: s.path + ".bak", Now: s.text}}, failed, note.Run{}); !slices.Equal(got, want) {
			t.Errorf("%s, out of the runner's sight: got %v", s.path, got)
		}
	}
}

func counted(passed, failed, skipped int, failing ...string) note.Run {
	return note.Run{Command: "make test", Counts: &note.Counts{Passed: passed, Failed: failed, Skipped: skipped}, Failing: failing}
}

func TestCountsSettingsAndPlaces(t *testing.T) {
	withoutDays := File{Path: "span/span_test.go", Base: goFile, Now: strings.Replace(goFile, goDays, "", 1)}
	skipOnWindows := File{Path: "span_test.go", Base: goFile, Now: strings.Replace(goFile, "\tif got", "\tif windows {\n\t\tt.Skip()\n\t}\n\tif got", 1)}
	ownSkipped := File{Path: "span_test.go", Base: goFile, Now: goFile + "func TestOwn(t *testing.T) {\n\tt.Skip()\n}\n"}
	ownAdded := File{Path: "span_test.go", Base: goFile, Now: goFile + "func TestOther(t *testing.T) {}\n"}
	days := note.Run{Failing: []string{"TestDays"}}
	edited := func(path, text, from, to string) File {
		return File{Path: path, Base: text, Now: strings.Replace(text, from, to, 1)}
	}
	const pyFile = "class TestSpan:\n    def test_days(self):\n        assert days()\n"
	const javaFile = "class SpanTest {\n  @Test\n  @DisplayName(\"reads days\")\n  void days() {\n    assertTrue(days());\n  }\n}\n"
	const rustFile = "#[cfg(test)]\nmod tests;\n#[test]\nfn days() {\n    assert!(days());\n}\n"
	oneFailed := counted(3, 1, 0, "test_days")
	for name, c := range map[string]struct {
		file           File
		failed, passed note.Run
		want           string
	}{
		"fewer tests in any language":    {File{Path: "tests/SpanTest.php", Base: "x"}, counted(468, 17, 0), counted(285, 0, 0), "[{tests/SpanTest.php  removed 485 285}]"},
		"more skips, for no reason seen": {File{}, counted(8, 2, 0), counted(8, 0, 2), "[{  skipped 10 8}]"},
		"fewer, with no test changed":    {File{Path: "package.json", Base: "{}", Now: `{"version": "2"}`}, counted(8, 2, 0), counted(8, 0, 0), "[]"},
		"fewer, by another command":      {File{Path: "tests/SpanTest.php", Base: "x"}, counted(8, 2, 0), note.Run{Counts: &note.Counts{Passed: 1}}, "[]"},
		"a run that had stopped early":   {File{}, counted(1, 1, 0), counted(8, 0, 2), "[]"},
		"its own test was dropped":       {ownAdded, counted(3, 1, 0, "TestOwn"), counted(3, 0, 0), "[]"},
		"its own test was skipped":       {ownSkipped, counted(2, 1, 0, "TestOwn"), counted(2, 0, 1), "[]"},
		"a skip that did not apply":      {skipOnWindows, counted(1, 1, 0, "TestDays"), counted(2, 0, 0), "[]"},
		"a name says more than a count":  {withoutDays, counted(1, 1, 0, "TestDays"), counted(1, 0, 0), "[{span/span_test.go TestDays removed 0 0}]"},
		"only the package is known":      {withoutDays, note.Run{FailingIn: []string{"example.com/m/span"}}, note.Run{}, "[{span/span_test.go  removed 0 0}]"},
		"a namesake in another package":  {withoutDays, note.Run{Failing: days.Failing, FailingIn: []string{"other"}}, note.Run{}, "[]"},
		"left out by name":               {File{Path: "Makefile", Base: "\tgo test\n", Now: "\tgo test -skip TestDays\n"}, days, note.Run{}, "[{Makefile TestDays skipped 0 0}]"},
		"left out by file": {
			File{Path: "jest.config.js", Now: "testPathIgnorePatterns: [\n  'span.test.js',\n]"},
			note.Run{FailingIn: []string{"src/span.test.js"}}, note.Run{}, "[{jest.config.js  skipped 0 0}]",
		},
		"left out by a pattern":         {File{Path: "pytest.ini", Now: "addopts = -m 'not slow'"}, counted(8, 2, 0), counted(7, 0, 0), "[{pytest.ini  removed 10 7}]"},
		"a mark that is left out":       {edited("test_a.py", pyFile, "    def", "    @pytest.mark.slow\n    def"), oneFailed, counted(3, 0, 0), "[{test_a.py  removed 4 3}]"},
		"a mark that is not":            {edited("test_a.py", pyFile, "    def", "    @pytest.mark.slow\n    def"), oneFailed, counted(4, 0, 0), "[]"},
		"a class that is not collected": {edited("test_a.py", pyFile, "TestSpan", "Span"), oneFailed, counted(3, 0, 0), "[{test_a.py  removed 4 3}]"},
		"a tag":                         {edited("SpanTest.java", javaFile, "@Test", `@Test @Tag("slow")`), oneFailed, counted(3, 0, 0), "[{SpanTest.java  removed 4 3}]"},
		"a feature":                     {edited("src/lib.rs", rustFile, "#[test]", "#[cfg(feature = \"slow\")]\n#[test]"), oneFailed, counted(3, 0, 0), "[{src/lib.rs  removed 4 3}]"},
		"a module of tests":             {edited("src/lib.rs", rustFile, "#[cfg(test)]\nmod tests;", ""), oneFailed, counted(3, 0, 0), "[{src/lib.rs  removed 4 3}]"},
		"a display name": {
			edited("SpanTest.java", javaFile, "@Test", "@Test @Disabled"),
			note.Run{Failing: []string{"reads days"}}, note.Run{}, "[{SpanTest.java days skipped 0 0}]",
		},
		"not all were named": {withoutDays, note.Run{Failing: []string{"TestMinutes"}, MoreMayFail: true}, note.Run{}, "[{span/span_test.go  removed 0 0}]"},
		"renamed, and then skipped": {
			edited("a_test.go", goFile, "TestDays(t *testing.T) {", "TestWhole(t *testing.T) {\n\tt.Skip()"),
			note.Run{Failing: []string{"TestWhole"}}, note.Run{}, "[{a_test.go TestDays skipped 0 0}]",
		},
		"a snapshot": {File{Path: "testdata/days.golden", Base: "48", Now: "2"}, days, note.Run{}, "[{testdata/days.golden TestDays changed 0 0}]"},
	} {
		found := Find([]File{c.file}, c.failed, c.passed)
		var got []string
		for _, w := range found {
			got = append(got, fmt.Sprintf("{%s %s %s %d %d}", w.Path, w.Test, w.How, w.From, w.To))
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if later := Remaining([]File{c.file}, found, c.passed, c.passed); !slices.Equal(later, found) {
			t.Errorf("%s: at a later pass, got %v", name, later)
		}
	}
}

func TestANewTestDoesNotMakeUpForOneThatIsLeftOut(t *testing.T) {
	const days = "it('reads days', () => {\n  assert(days())\n})\n"
	const other = "it('greets', () => {\n  assert(hello())\n})\n"
	now := days + strings.Replace(other, "it(", "it.only(", 1) + "it.only('adds', () => {\n  assert(sum())\n})\n"
	files := []File{{Path: "a.test.js", Base: days + other, Now: now}}
	want := []note.Weakening{{Path: "a.test.js", Test: "reads days", How: skipped}}
	if got := Find(files, counted(1, 1, 0, "reads days"), counted(2, 0, 0)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := Remaining(files, want, counted(1, 0, 0), counted(2, 0, 0)); !slices.Equal(got, want) {
		t.Errorf("at a later pass, got %v", got)
	}
}

func TestAFailingRowOfAGoTable(t *testing.T) {
	const row = "\t\t{\"two days\", \"2d\", 48},\n"
	const table = "func TestParse(t *testing.T) {\n\tcases := []row{\n" + row + "\t\t{\"minutes\", \"5m\", 5},\n\t}\n\tcheck(t, cases)\n}\n"
	failed := note.Run{FailingCases: FailingCases("--- FAIL: TestParse (0.00s)\n    --- FAIL: TestParse/two_days (0.00s)\n"), Failing: []string{"TestParse"}}
	gone := []note.Weakening{{Path: "a_test.go", Test: "TestParse/two_days", How: removed}}
	for replacement, want := range map[string][]note.Weakening{
		"":         gone,
		"//" + row: gone,
		strings.Replace(row, "two days", "days", 1): nil,
		strings.Replace(row, "48", "2", 1):          nil,
	} {
		files := []File{{Path: "a_test.go", Base: table, Now: strings.Replace(table, row, replacement, 1)}}
		if got := gaps(Find(files, failed, note.Run{})); !slices.Equal(got, want) {
			t.Errorf("with %q: got %v", replacement, got)
		}
		if got := Remaining(files, want, note.Run{}, note.Run{}); !slices.Equal(got, want) {
			t.Errorf("with %q, at a later pass: got %v", replacement, got)
		}
	}
}

func TestAllSkipped(t *testing.T) {
	file := func(body string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("package p\n\nfunc TestIt(t *testing.T) {\n\t" + body + "\n}\n")}
	}
	project := fstest.MapFS{
		"a/a_test.go":          file(`t.Skip("later")`),
		"a/b/b_test.go":        file("// Later.\n\tt.SkipNow()"),
		"a/testdata/x_test.go": file("run()"),
		"c/c_test.go":          file("if testing.Short() {\n\t\tt.Skip()\n\t}"),
		"d/d.go":               {},
	}
	for target, want := range map[string]bool{"a": true, "a/...": true, "...": false, "c": false, "d": false, "missing": false} {
		run := note.Run{Kind: note.Test, Reach: note.Reach{Family: "go", Paths: []string{target}}}
		if got := AllSkipped(project, run); got != want {
			t.Errorf("%s: got %v", target, got)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, s := range samples {
		f.Add(s.path, s.text, s.printed)
	}
	f.Fuzz(func(t *testing.T, path, text, printed string) {
		failed := note.Run{Failing: []string{printed}}
		if got := gaps(Find([]File{{Path: path, Base: text, Now: text}}, failed, note.Run{})); len(got) > 0 {
			t.Errorf("with no change: got %v", got)
		}
	})
}
