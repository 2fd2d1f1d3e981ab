package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// hostedCheck returns the check that stands for a command's question to a hosted CI service.
func (r *reader) hostedCheck(c *command) (checks.Planned, bool) {
	if c.query == nil {
		return checks.Planned{}, false
	}
	check, ok := checks.Unknown(note.Hosted, r.contextIn(c.Dir))
	check.Command = c.query.Command
	check.Reach = note.Reach{Paths: []string{"..."}}
	if !c.query.AllChecks {
		check.Filter = "?"
	}
	return check, ok
}

// readHosted returns the run for what a hosted CI service told a command.
func (r *reader) readHosted(c *command) (note.Run, bool) {
	check, ok := r.hostedCheck(c)
	if !ok {
		return note.Run{}, false
	}
	if r.end.Exit == nil {
		return r.report(c, check, unknown(interrupted)), true
	}
	if r.skipped(c) {
		return note.Run{}, false
	}
	answer := r.answerTo(c)
	found := conclusion{result: answer.Result, basis: note.FromOutput}
	switch {
	case answer.Result == note.Failed:
	case c.query.ExitMeansPass && r.outcome(c) == shell.Succeeded && !answer.Undecided:
		found = conclusion{result: note.Passed, basis: note.FromExit}
	case answer.Result != note.Passed:
		found = unknown("its output does not show that the hosted checks have ended")
	}
	run := r.report(c, check, found)
	run.Failing = tidy(answer.Failing, maxFailing, strings.TrimSpace)
	run.Commit = answer.Commit
	return run, true
}

// answerTo reads a query's lines, unless they may be another's, or of several rounds of a loop.
func (r *reader) answerTo(c *command) runners.Answer {
	for _, s := range r.currentStreams(c) {
		peers := r.peersOf(s)
		if c.Hidden || slices.ContainsFunc(peers, func(peer *stream) bool { return mayAnswerLike(peer.command, c) }) {
			continue
		}
		v := r.viewOf(s)
		shown := runners.View{Start: v.keepsStart, Middle: v.greps == nil, End: v.keepsEnd && !r.out.endCut}
		text := ""
		if v.isWhole() {
			text = r.end.Output
		}
		return c.query.Read(r.linesOf(s), text, shown)
	}
	return runners.Answer{Result: note.Inconclusive}
}

// mayAnswerLike reports whether a command may print the same sort of lines as a query.
func mayAnswerLike(other, c *command) bool {
	switch {
	case other == c:
		return false
	case other.query != nil:
		return other.query.AsksAboutPullRequest() == c.query.AsksAboutPullRequest()
	case other.runs("gh"):
		return false
	case other.runs("echo printf"):
		return other.mark == nil // it prints more than one known line
	}
	return len(other.Checks) == 0 && other.outputKind() >= mayStartRunner
}
