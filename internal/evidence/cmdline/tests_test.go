package cmdline

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

// describe sums up a run, with its counts as passed/failed/skipped.
func describe(run note.Run) string {
	facts := []string{fmt.Sprintf("%s %s %s", run.Result, run.Scope, run.Kind)}
	if counts := run.Counts; counts != nil {
		facts = append(facts, fmt.Sprintf("%d/%d/%d", counts.Passed, counts.Failed, counts.Skipped))
	}
	list := func(label string, names []string) {
		if len(names) > 0 {
			facts = append(facts, label+" "+strings.Join(names, ", "))
		}
	}
	flag := func(label string, set bool) {
		if set {
			facts = append(facts, label)
		}
	}
	list("failing", run.Failing)
	list("in", run.FailingIn)
	list("passing", run.PassingIn)
	list("replayed", run.Replayed)
	flag("cached", run.Cached)
	flag("never started", run.NeverStarted)
	flag("updates", run.Updates)
	flag("with tests", run.Tests == note.WithTests)
	flag("commit "+run.Commit, run.Commit != "")
	return strings.Join(facts, "; ")
}

func describeAll(runs []note.Run) string {
	if len(runs) == 0 {
		return "none"
	}
	var described []string
	for _, run := range runs {
		described = append(described, describe(run))
	}
	return strings.Join(described, " + ")
}

func isTestRun(run note.Run) bool { return run.Kind == note.Test || run.Kind == note.General }

// testdata/recorded.txt holds what is read of each recorded test run.
func TestWhatTheRecordingsSayOfTheirTests(t *testing.T) {
	t.Parallel()
	const path = "testdata/recorded.txt"
	var got []string
	for _, s := range samples(t) {
		runs := s.read(s.Command, strings.ReplaceAll(s.Merged, "/home/dev/shop", s.dir), s.Exit)
		if slices.ContainsFunc(runs, isTestRun) {
			got = append(got, fmt.Sprintf("%s, %s: %s => %s", s.project, s.Case, s.Command, describeAll(runs)))
		}
	}
	got = slices.Compact(got) // colour must change nothing
	if *update {
		testbed.Check(os.WriteFile(path, []byte(strings.Join(got, "\n")+"\n"), 0o644))
	}
	want := strings.Split(strings.TrimSpace(string(testbed.Must(os.ReadFile(path)))), "\n")
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("not in %s: %s", path, line)
		}
	}
	if len(got) != len(want) {
		t.Errorf("read %d runs, want %d", len(got), len(want))
	}
}

func TestAFilterNeverChangesCountsOrHidesAFailure(t *testing.T) {
	t.Parallel()
	counted := 0
	for _, s := range samples(t) {
		runs := s.read(s.Command, s.Merged, s.Exit)
		if s.Colour || len(runs) != 1 || !isTestRun(runs[0]) {
			continue
		}
		whole := runs[0]
		for _, shape := range shapes() {
			line := fmt.Sprintf(shape.line, s.Command)
			output, exit := shape.replay(s.Recording)
			for _, run := range s.read(line, output, exit) {
				for _, place := range run.PassingIn {
					if slices.Contains(whole.FailingIn, place) {
						t.Errorf("%s, case %s: %q has %s passing", s.project, s.Case, line, place)
					}
				}
				if run.Counts == nil || whole.NeverStarted {
					continue
				}
				counted++
				if whole.Counts == nil || *run.Counts != *whole.Counts {
					t.Errorf("%s, case %s: %q counts %v, and the whole output %v", s.project, s.Case, line, run.Counts, whole.Counts)
				}
			}
		}
	}
	if counted < 1000 {
		t.Errorf("only %d replays had counts", counted)
	}
}

func TestNamesAreBounded(t *testing.T) {
	t.Parallel()
	var output strings.Builder
	for i := range 300 {
		fmt.Fprintf(&output, "--- FAIL: Test%d\a%s (0.00s)\nok  \tshop/p%d\t0.1s\n", i, strings.Repeat("é", 150), i)
	}
	run := Read(Line{Text: "go test ./...", Dir: t.TempDir()}, Ending{Exit: new(1), Output: output.String()}).Runs[0]
	if len(run.Failing) != maxFailing || len(run.PassingIn) != maxPlaces {
		t.Errorf("kept %d failing tests and %d places", len(run.Failing), len(run.PassingIn))
	}
	if want := "Test0" + strings.Repeat("é", 97); run.Failing[0] != want {
		t.Errorf("got %q, want %q", run.Failing[0], want)
	}
}
