package cmdline

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

// example is a line of an archive in testdata.
type example struct {
	want, line, output string
	exit               int
}

// examples also returns the folder of the project in which they run.
func examples(t testing.TB, archive string) (all []example, dir string) {
	dir = testbed.Must(filepath.EvalSymlinks(t.TempDir()))
	for _, file := range testbed.Must(txtar.ParseFile("testdata/" + archive)).Files {
		cells := strings.SplitN(file.Name, " | ", 3)
		if len(cells) == 3 {
			all = append(all, example{cells[1], strings.ReplaceAll(cells[2], "⏎", "\n"), strings.TrimSpace(string(file.Data)), testbed.Must(strconv.Atoi(cells[0]))})
			continue
		}
		path := filepath.Join(dir, file.Name)
		testbed.Check(os.MkdirAll(filepath.Dir(path), 0o700))
		testbed.Check(os.WriteFile(path, file.Data, 0o600))
	}
	return all, dir
}

func (e example) read(dir string) Reading {
	text, powerShell := strings.CutPrefix(e.line, "PS> ")
	return Read(Line{Text: text, PowerShell: powerShell, Dir: dir, Projects: workspace.OnDisk}, Ending{Exit: &e.exit, Output: e.output})
}

func TestLinesWithTheirOutput(t *testing.T) {
	t.Parallel()
	all, dir := examples(t, "lines.txtar")
	for _, e := range all {
		var results []string
		for _, check := range e.read(dir).Runs {
			results = append(results, string(check.Result)+" "+string(check.Kind))
		}
		if got := strings.Join(results, ", "); got != strings.TrimPrefix(e.want, "none") {
			t.Errorf("%q: got %q, want %q", e.line, got, e.want)
		}
	}
}

func TestRunsInFull(t *testing.T) {
	t.Parallel()
	all, dir := examples(t, "runs.txtar")
	for _, e := range all {
		if got := describeAll(e.read(dir).Runs); got != e.want {
			t.Errorf("%q:\n got %s\nwant %s", e.line, got, e.want)
		}
	}
}

func FuzzLineAndOutput(f *testing.F) {
	all, dir := examples(f, "lines.txtar")
	more, _ := examples(f, "runs.txtar")
	all = append(all, more...)
	for _, e := range all {
		f.Add(e.line, e.output, uint8(e.exit))
	}
	f.Fuzz(func(t *testing.T, line, output string, exit uint8) {
		for _, check := range (example{line: line, output: output, exit: int(exit)}).read(dir).Runs {
			if (check.Basis == "") != (check.Reason != "") {
				t.Errorf("a check must have a basis or a reason: %+v", check)
			}
		}
	})
}
