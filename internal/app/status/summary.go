package status

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

const maxTestName = 32

// Summary is a session's evidence in a few words, such as "2 failing: TestDays".
type Summary struct {
	Status note.Status `json:"status"` // which chooses its mark and its colour
	Text   string      `json:"text"`
}

// String gives the text after a mark, which tells the statuses apart without colour.
func (s Summary) String() string {
	marks := map[note.Status]string{note.Passed: "✓", note.Failed: "✗", note.Stale: "●", note.Inconclusive: "?"}
	return cmp.Or(marks[s.Status], "○") + " " + s.Text
}

// Summarize says what the runs prove of the code as it is now. The snapshot may be nil.
func Summarize(snapshot *note.Snapshot) Summary {
	if snapshot == nil || len(snapshot.Checks) == 0 {
		return Summary{Status: note.Unverified, Text: "untested"}
	}
	deciding := snapshot.Checks[0]
	status := snapshot.Verification.Status
	if snapshot.Verification.ProseOnly {
		status = deciding.Result
	}
	switch {
	case status == note.Stale && snapshot.Unseen != "" && len(snapshot.Edited) == 0:
		return Summary{Status: note.Inconclusive, Text: "cannot compare the code"}
	case status == note.Stale && deciding.Result == note.Failed:
		return Summary{Status: status, Text: "changed since the " + nameOf(deciding) + " failed"}
	case status == note.Stale:
		return Summary{Status: status, Text: "changed since the " + nameOf(deciding)}
	case status == note.Failed:
		return Summary{Status: status, Text: describeFailure(deciding)}
	case status == note.Passed && slices.ContainsFunc(deciding.Weakened, note.Weakening.IsGap):
		return Summary{Status: note.Stale, Text: "passed with tests removed or skipped"}
	case status == note.Passed:
		return Summary{Status: status, Text: describePass(deciding)}
	}
	return Summary{Status: note.Inconclusive, Text: "no result from the " + nameOf(deciding)}
}

// nameOf completes "the …".
func nameOf(run note.Run) string {
	names := map[note.Kind]string{note.Lint: "linter", note.Typecheck: "type check", note.Build: "build", note.Format: "format check", note.AdHoc: "script"}
	if run.Kind == note.Test || run.Tests == note.WithTests {
		return "tests"
	}
	return cmp.Or(names[run.Kind], "checks")
}

func describeFailure(run note.Run) string {
	failed := len(run.Failing)
	if run.Counts != nil && run.Counts.Failed > 0 {
		failed = run.Counts.Failed
	}
	switch {
	case failed == 0:
		return nameOf(run) + " failed"
	case len(run.Failing) == 0:
		return fmt.Sprintf("%d failing", failed)
	}
	return fmt.Sprintf("%d failing: %s", failed, plain.Line(plain.Start(run.Failing[0], maxTestName)))
}

func describePass(run note.Run) string {
	text := nameOf(run) + " passed"
	if run.Counts != nil && run.Counts.Passed > 0 {
		text = fmt.Sprintf("%d passed", run.Counts.Passed)
	}
	if run.Scope == note.Targeted {
		text += " (a part)"
	}
	if run.Attempts > 0 {
		text += fmt.Sprintf(", %d of %d runs", run.Passes, run.Attempts)
	}
	return text
}
