package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/note"
)

// runFacts gives a run's counts, and says whether it was a flake or a replay. It holds only byline's own words.
func runFacts(run note.Run) string {
	var facts []string
	if c := run.Counts; c != nil {
		facts = append(facts, fmt.Sprintf("%d passed", c.Passed))
		if c.Failed > 0 {
			facts = append(facts, fmt.Sprintf("%d failed", c.Failed))
		}
		if c.Skipped > 0 {
			facts = append(facts, fmt.Sprintf("%d skipped", c.Skipped))
		}
	}
	if run.Cached {
		facts = append(facts, "replayed from a cache")
	}
	return join(", ", append(facts, flakiness(run))...)
}

func flakiness(run note.Run) string {
	if run.Attempts == 0 {
		return ""
	}
	return fmt.Sprintf("passed in %d of %d runs", run.Passes, run.Attempts)
}
