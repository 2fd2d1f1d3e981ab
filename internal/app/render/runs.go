package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// Wait writes how a wait for a run stands and, if it has no result, why.
func (p Printer) Wait(w journal.Wait) {
	var session, commit string
	if w.SessionID != "" {
		session = "session " + short(w.SessionID)
	}
	if w.Commit != "" {
		commit = "commit " + shortHash(w.Commit)
	}
	at := when(w.EndedAt)
	if w.Status == note.RunWaiting {
		at = "expires " + when(w.ExpiresAt)
	}
	fmt.Fprintln(p.w, join("  ", p.Bold(plain.Line(w.String())), p.runStatus(w.Status), p.Dim(plain.Line(join("  ", commit, session, at)))))
	if w.Reason != "" {
		fmt.Fprintln(p.w, "  "+plain.Line(w.Reason))
	}
}

func (p Printer) runStatus(status note.RunStatus) string {
	switch status {
	case note.RunSucceeded:
		return p.Good(string(status))
	case note.RunFailed:
		return p.Bad(string(status))
	case note.RunExpired:
		return p.Warn(string(status))
	}
	return string(status)
}
