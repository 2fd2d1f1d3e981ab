package authorship

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

// spell turns a short notation into a file, with a line for each word. A capital
// letter stands for a long line, and ">" for an indent.
func spell(words string) string {
	var file strings.Builder
	for word := range strings.FieldsSeq(words) {
		if strings.ToLower(word) != word {
			word += " = aLongDistinctiveCall()"
		}
		file.WriteString(strings.ReplaceAll(word, ">", "\t") + "\n")
	}
	return file.String()
}

// authorsAfter plays steps such as "1: A B", in which agent 1 or the person "p"
// leaves the file as given, or "commit". It returns each line's author, or "-".
func authorsAfter(steps string) string {
	var edits []*Edit
	file, head := "", ""
	for step := range strings.SplitSeq(steps, "; ") {
		who, words, isEdit := strings.Cut(step, ":")
		if !isEdit {
			head += "x"
			continue
		}
		before := file
		file = spell(words)
		if who != "p" {
			edits = append(edits, &Edit{Actor: note.Actor{Agent: who}, Head: head, Change: Describe(Replacement{before, file}, file)})
		}
	}
	authors := []byte(strings.Repeat("-", strings.Count(file, "\n")))
	lines := Lines(file)
	for i, edit := range Attribute(lines, edits) {
		if edit != nil {
			authors[lines[i].Number-1] = edit.Agent[0]
		}
	}
	return string(authors)
}

func TestAttribution(t *testing.T) {
	for _, c := range []struct{ name, steps, want string }{
		{"a new file", "1: A x B x }", "1111-"},
		{"a file of one short line", "1: x", "1"},
		{"lines that were there before", "p: A B; 1: A C B D", "-1-1"},
		{"two agents", "1: A B; 2: A C B", "121"},
		{"the person changes a line", "1: A B C; p: A D C", "1-1"},
		{"the person re-indents", "1: A x; p: >A >x", "11"},
		{"an agent re-indents", "p: A; 1: A B; 2: >A >B", "-1"},
		{"the person moves a line", "p: A B; 1: A B C; p: C A B", "1--"},
		{"an agent moves a line", "p: A B C; 1: C A B", "---"},
		{"an agent moves a line in two edits", "p: A B C; 1: A B; 1: C A B", "---"},
		{"an agent copies a line, then removes the first", "p: A B C; 1: C A B C; 1: C A B", "---"},
		{"an agent restores another's line", "1: A B; commit; 2: A; 2: A B", "11"},
		{"an agent restores its own line", "1: A B; 1: A; 1: A B", "11"},
		{"the person writes what an agent took back", "p: A; 1: A B; 1: A; p: A B", "--"},
		{"the person reverts a later removal", "p: A; 1: A B; commit; 2: A; commit; p: A B", "-1"},
		{"an agent repeats the person's line", "p: A X B; 1: A X B C X D", "---111"},
		{"the person repeats an agent's line", "1: A X B; p: A X B C X D", "111---"},
		{"the person copies an agent's block", "1: A B; p: A B A B", "----"},
		{"an agent doubles a line", "p: A X B; 1: A X X B", "----"},
		{"the person doubles a line", "1: A X B; p: A X X B", "1--1"},
		{"the person's block ends like the one above", "1: A x B; p: A x C x B", "1---1"},
		{"a short line far from where it was written", "p: A B C D; 1: A x B C D; p: A B C x D", "-----"},
		{"two agents write one line on two branches", "p: A; 1: A B; p: A; 2: A B C", "--2"},
	} {
		if got := authorsAfter(c.steps); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestARewrappedLineHasNoAuthor(t *testing.T) {
	const start, end = "func total() {\n", "\treturn sum\n"
	for _, c := range []struct{ name, before, after, want string }{
		{"a call is split", "sum := add(price, tax)\n", "sum := add(\n\tprice,\n\ttax,\n)\n", ""},
		{"a call is joined", "sum := add(\n\tprice,\n\ttax,\n)\n", "sum := add(price, tax)\n", ""},
		{"a comment is filled", "// Tax is added\n// once, at the very end.\n", "// Tax is added once, at\n// the very end.\n", ""},
		{"a line is added below", "sum := add(price, tax)\n", "sum := add(price,\n\ttax)\nlog(sum)\n", "log(sum)"},
		{"a line is added above", "sum := add(price, tax)\n", "log(price)\nsum := add(price,\n\ttax)\n", "log(price)"},
		{"an operator changes too", "sum := price + tax\n", "sum := price -\n\ttax\n", "sum := price - tax"},
		{"only brackets change", "sum := price + tax*2\n", "sum := (price + tax) * 2\n", "sum := (price + tax) * 2"},
	} {
		file := start + c.after + end
		for _, r := range []Replacement{{Old: c.before, New: c.after}, {Old: start + c.before + end, New: file}} {
			lines := Lines(file)
			var written []string
			for i, edit := range Attribute(lines, []*Edit{{Change: Describe(r, file)}}) {
				if edit != nil {
					written = append(written, strings.TrimSpace(strings.Split(file, "\n")[lines[i].Number-1]))
				}
			}
			if got := strings.Join(written, " "); got != c.want {
				t.Errorf("%s: the agent wrote %q, want %q", c.name, got, c.want)
			}
		}
	}
}

func TestLinesMovedBetweenFilesHaveNoAuthor(t *testing.T) {
	edit := func(path, before, after string) *Edit {
		return &Edit{Path: path, Change: Describe(Replacement{spell(before), spell(after)}, spell(after))}
	}
	carried := CarriedBy([]*Edit{edit("old", "A B x y", "A B x y C"), edit("new", "", "B x C D y"), edit("old", "A B x y C", "A")})
	lines := Lines(spell("B x C D y"))
	for at, want := range []bool{true, true, false, false, false} {
		if carried.Brought("new", lines, at) != want || carried.Brought("old", lines, at) {
			t.Errorf("line %d: want %v", at+1, want)
		}
	}
}

func TestRemovers(t *testing.T) {
	removal := func(agent, head, before string) *Edit {
		return &Edit{Actor: note.Actor{Agent: agent}, Head: head, Change: Describe(Replacement{spell(before), spell("A")}, spell("A"))}
	}
	for _, c := range []struct {
		name, before string
		edits        []*Edit
		want         int
	}{
		{"a long line, after a rebase", "A B", []*Edit{removal("1", "other", "A B")}, 1},
		{"a short line", "A x", []*Edit{removal("1", "parent", "A x")}, 1},
		{"a short line that went once before", "A x", []*Edit{removal("1", "other", "A x")}, 0},
		{"a line that two agents removed", "A B", []*Edit{removal("1", "parent", "A B"), removal("2", "parent", "A B")}, 0},
	} {
		if got := Removers(Lines(spell(c.before)), Lines(spell("A")), []string{"parent"}, c.edits); len(got) != c.want {
			t.Errorf("%s: got %d edits, want %d", c.name, len(got), c.want)
		}
	}
}

func TestLinesIgnoreHowAFileIsSaved(t *testing.T) {
	want := Lines("x := f(a, b)\n\n}\né\n")
	if got := Lines("\ufeff  x:=f(a,b) \r\n\t\r\n});\r\né"); !reflect.DeepEqual(got, want) || len(want) != 2 || want[1].Number != 4 {
		t.Errorf("got %v, want %v", got, want)
	}
	// This is FNV-1a's own test vector. Stored edits need it to stay.
	if got := uint64(Lines("foo bar")[0].Hash); got != 0x85944171f73967e8 {
		t.Errorf("the hash of a line has changed: %x", got)
	}
}

func TestAPassageIsWidenedToWholeLines(t *testing.T) {
	before, after := "one\nfunc Sum(a, b int) int { return a - b }\nthree", "one\nfunc Sum(a, b int) int { return a + b }\nthree"
	want := Describe(Replacement{before, after}, after)
	if got := Describe(Replacement{"a - b", "a + b"}, after); !reflect.DeepEqual(got, want) || len(got.Gone) != 1 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestARewrittenFileIsDisownedAndARenamedOneIsFound(t *testing.T) {
	file := spell("A B C D E")
	edit := &Edit{Change: Describe(Replacement{"", file}, file)}
	if !edit.Change.Became(Lines(spell("Z A B C"))) || edit.Change.Became(Lines(spell("A B X Y Z"))) || len(edit.Change.Sample()) != 5 {
		t.Error("a file is the same when it has most of the lines")
	}
	edit.Change.Disown(Lines(spell("B")))
	if authors := Attribute(Lines(file), []*Edit{edit}); authors[0] != edit || authors[1] != nil {
		t.Errorf("got %v", authors)
	}
}

func TestAnEditSurvivesTheSpoolWithoutItsText(t *testing.T) {
	before, after := spell("A B C D E F G H"), spell("x A B C D E F x")
	want := Edit{
		Actor: note.Actor{Session: "s", Agent: "a"}, At: time.Unix(1, 2).UTC(), Model: "m", Project: "/p", Path: "é\"", Head: "h",
		Change: Describe(Replacement{before, after}, after),
	}
	want.Change.Whole = true
	var got Edit
	stored := testbed.Must(json.Marshal(want))
	testbed.Check(json.Unmarshal(stored, &got))
	if !reflect.DeepEqual(got, want) || len(got.Change.Hunks) != 2 || len(got.Change.Gone) != 2 || strings.Contains(string(stored), "Distinctive") {
		t.Errorf("got %+v from %s", got, string(stored))
	}
}

func FuzzDescribe(f *testing.F) {
	f.Add("a\n", "x\ny", "x\nz\nx", "\nb\n")
	f.Fuzz(func(t *testing.T, head, old, replacement, tail string) {
		file := head + replacement + tail
		change := Describe(Replacement{old, replacement}, file)
		if again, err := Decode(change.Encode()); err != nil || !reflect.DeepEqual(again, change) {
			t.Errorf("%+v came back as %+v, %v", change, again, err)
		}
		unchanged := &Edit{Change: Describe(Replacement{file, file}, file)}
		for _, author := range Attribute(Lines(file), []*Edit{unchanged}) {
			if author != nil {
				t.Error("an edit that changed nothing wrote a line")
			}
		}
		if stored, err := Decode([]byte(head)); err == nil {
			Attribute(Lines(file), []*Edit{{Change: stored}})
		}
	})
}
