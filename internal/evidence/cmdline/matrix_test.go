package cmdline

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/recordings"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

var update = flag.Bool("update", false, "rewrite testdata/recorded.txt and the table in docs/dev/recordings.md")

// sample is a recording, with a copy of the project in which it was made.
type sample struct {
	recordings.Recording
	project, dir string
}

func samples(t *testing.T) (all []sample) {
	top := testbed.Must(filepath.EvalSymlinks(t.TempDir()))
	for _, project := range testbed.Must(recordings.Projects()) {
		for _, r := range testbed.Must(project.Recorded()).Recordings {
			dir := filepath.Join(top, project.Name, r.Case)
			if _, err := os.Stat(dir); err != nil {
				testbed.Check(project.Write(dir, r.Case))
				testbed.Check(os.MkdirAll(filepath.Join(dir, ".git"), 0o700))
				testbed.Check(os.WriteFile(filepath.Join(dir, ".git", "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
			}
			all = append(all, sample{r, project.Name, dir})
		}
	}
	return all
}

func (s sample) read(line, output string, exit int) []note.Run {
	return Read(Line{Text: line, Dir: s.dir, Projects: workspace.OnDisk}, Ending{Exit: &exit, Output: strings.TrimSpace(output)}).Runs
}

// truth returns the result that the recorded exit status stands for. It is
// inconclusive for a run that had nothing to check, whatever its status.
func (s sample) truth() note.Status {
	asksForNothing := slices.ContainsFunc([]string{"nothing", "TestNothing", "missing.py", "idle"}, func(word string) bool { return strings.Contains(s.Command, word) })
	switch {
	case asksForNothing, slices.Contains([]string{"empty", "skipped", "todo", "nopackages", "changed"}, s.Case):
		return note.Inconclusive
	case s.Exit != 0, s.Command == "gofmt -l ." && s.Merged != "":
		return note.Failed
	}
	return note.Passed
}

// resultOf returns the worst result of a command's checks.
func resultOf(found []note.Run) note.Status {
	for _, status := range []note.Status{note.Failed, note.Inconclusive, note.Passed} {
		if slices.ContainsFunc(found, func(c note.Run) bool { return c.Result == status }) {
			return status
		}
	}
	return note.Inconclusive
}

// isFalse reports whether a result says what did not happen.
func (s sample) isFalse(got note.Status) bool {
	// These exit with 0, and end with the same lines as a run that passed.
	if slices.Contains([]string{"go skipped", "gradle empty", "pytypes empty", "replays changed"}, s.project+" "+s.Case) {
		return got == note.Failed
	}
	return got == note.Passed && s.truth() != note.Passed || got == note.Failed && s.Exit == 0 && s.truth() != note.Failed
}

// score counts the replays that gave the true result, among those that have one.
type score struct{ right, all int }

func TestRecordingsThroughFilters(t *testing.T) {
	t.Parallel()
	scores := map[string]map[string]score{} // by project and column
	for _, s := range samples(t) {
		for _, shape := range shapes() {
			line := fmt.Sprintf(shape.line, s.Command)
			output, exit := shape.replay(s.Recording)
			got := resultOf(s.read(line, output, exit))
			if s.isFalse(got) {
				t.Errorf("%s, case %s, colour %v: %q is %s, and the runner exited %d", s.project, s.Case, s.Colour, line, got, s.Exit)
			}
			if s.truth() == note.Inconclusive {
				continue
			}
			for _, row := range []string{s.project, "all"} {
				if scores[row] == nil {
					scores[row] = map[string]score{}
				}
				sum := scores[row][shape.column]
				sum.all++
				if got == s.truth() {
					sum.right++
				}
				scores[row][shape.column] = sum
			}
		}
	}
	checkTable(t, tableOf(scores))
}

// Two checks on one line print into one output, and neither may take the other's words.
func TestTwoRecordingsOnALine(t *testing.T) {
	t.Parallel()
	all := slices.DeleteFunc(samples(t), func(s sample) bool { return s.Colour })
	pairs := 0
	for _, first := range all {
		for _, second := range all {
			if first.dir != second.dir || first.Command == second.Command || (first.Exit == 0) == (second.Exit == 0) {
				continue
			}
			pairs++
			for _, n := range []int{2, 5, 40} {
				one, _ := through(first.Merged, tail(n))
				two, _ := through(second.Merged, tail(n))
				line := fmt.Sprintf("%s 2>&1 | tail -%d && %s 2>&1 | tail -%[2]d", first.Command, n, second.Command)
				found := first.read(line, one+two, 0)
				if len(found) > 1 && resultOf(found) == note.Passed {
					t.Errorf("%s, case %s: %q passed, and the runners exited %d and %d", first.project, first.Case, line, first.Exit, second.Exit)
				}
			}
		}
	}
	if pairs < 50 {
		t.Errorf("found only %d pairs in which one command passes", pairs)
	}
}

func tableOf(scores map[string]map[string]score) string {
	columns := []string{"alone", "tail", "head", "grep", "tee", ";", "&&"}
	table := "| Project | Runs | Alone | `tail` | `head` | `grep` | `tee` | `;` | `&&` |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n"
	rows := slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Compare(strings.Replace(a, "all", "~", 1), strings.Replace(b, "all", "~", 1))
	})
	for _, row := range rows {
		table += fmt.Sprintf("| %s | %d |", row, scores[row]["alone"].all)
		for _, column := range columns {
			table += fmt.Sprintf(" %d%% |", 100*scores[row][column].right/scores[row][column].all)
		}
		table += "\n"
	}
	return table
}

// checkTable requires the docs to hold the table.
func checkTable(t *testing.T, table string) {
	const path = "../../../docs/dev/recordings.md"
	page := string(testbed.Must(os.ReadFile(path)))
	start := strings.Index(page, "| Project | Runs |")
	end := start + strings.Index(page[start:], "\n\n") + 1
	if *update {
		testbed.Check(os.WriteFile(path, []byte(page[:start]+table+page[end:]), 0o644))
	} else if page[start:end] != table {
		t.Errorf("docs/dev/recordings.md is out of date; run this test with -update. The table is now:\n%s", table)
	}
}
