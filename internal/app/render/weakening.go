package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

// afterWeakening follows "passed" where only the fact is known, as in a signed record.
const afterWeakening = "after tests were removed or skipped"

// Weakening says what happened between a failure and a pass, and makes no charge.
// quote makes the name of a test or a file safe to show.
func Weakening(w note.Weakening, quote func(string) string) string {
	var fact string
	switch {
	case w.Test != "":
		fact = fmt.Sprintf("passed after %s, which had failed, was %s", quote(w.Test), w.How)
	case w.From != w.To:
		fact = fmt.Sprintf("passed after %d tests became %d", w.From, w.To)
	case w.How == note.Changed:
		fact = "passed after a snapshot was changed"
	default:
		fact = "failed, and passed after tests were " + string(w.How)
	}
	if w.Path != "" {
		fact += " (" + quote(w.Path) + ")"
	}
	if w.Accepted {
		fact += "; a person has accepted that"
	}
	return fact
}

// weakenings describes the first of some findings. The JSON has them all.
func weakenings(found []note.Weakening, quote func(string) string) []string {
	var lines []string
	for _, w := range found[:min(len(found), maxFiles)] {
		lines = append(lines, Weakening(w, quote))
	}
	if more := len(found) - maxFiles; more > 0 {
		lines = append(lines, "passed after "+plain.Count(more, "more such change"))
	}
	return lines
}
