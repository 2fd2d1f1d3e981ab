package mcpserver

import (
	"cmp"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// evidenceLine tells an agent which evidence its note was stamped with, on a
// line of its own, and what is wrong with a claim that is not backed.
func evidenceLine(posted journal.Entry, code note.CodeState, feedback config.Feedback) string {
	v := posted.Verification
	if v == nil {
		return ""
	}
	line := "\nEvidence: " + string(v.Status)
	if v.Kind != "" {
		line += " (" + cmp.Or(plain.Line(v.Command), string(v.Kind)) + ", " + string(v.Scope)
		if v.Was != "" {
			line += ", was " + string(v.Was)
		}
		if v.ProseOnly {
			line += ", only prose changed"
		}
		line += ")"
	}
	line += "."
	if posted.Claim.Doubtful() && feedback != config.Off {
		line += " The note " + posted.Verdict(code).Account() + ", so that claim is " + string(posted.Claim) + "."
	}
	return line
}
