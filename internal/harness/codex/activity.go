package codex

import (
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note/activity"
)

// Observe implements harness.Observer. A turn that the model's API cuts short fires no event.
func (Adapter) Observe(s harness.OpenSession) activity.Signal {
	const scan = 64 << 10 // such a turn's end is among the last rows
	for row := range disk.LastLines(s.Transcript, scan) {
		switch payload := gjson.GetBytes(row, "payload"); payload.Get("type").Str {
		case "task_started":
			return activity.Signal{}
		case "task_complete":
			if !payload.Get("error").IsObject() {
				return activity.Signal{}
			}
			return activity.Signal{Activity: activity.Errored, At: gjson.GetBytes(row, "timestamp").Time()}
		}
	}
	return activity.Signal{}
}

// reviewsItself reports whether Codex's own reviewer, and not the person, answers
// this turn's requests for permission. The hook's payload is the same for both.
func reviewsItself(transcript string) bool {
	turn := turnContext(transcript, executionScan)
	if turn.Get("approval_policy").Str == "untrusted" {
		return false // under which Codex asks the person all the same
	}
	reviewer := turn.Get("approvals_reviewer").Str
	return reviewer == "auto_review" || reviewer == "guardian_subagent"
}
