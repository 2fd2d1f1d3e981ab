package runners

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// Query is a command that asks a hosted CI service for results.
type Query struct {
	Command string // canonical, and fit to publish
	// AllChecks says that it asks for every check of a pull request.
	AllChecks bool
	// ExitMeansPass says that it exits with 0 only if all that it asked for has passed.
	ExitMeansPass bool

	options           Options
	asksForConclusion bool // with --jq .conclusion
}

// Answer is what a hosted CI service said.
type Answer struct {
	Result  note.Status
	Failing []string // the names of checks or jobs
	Commit  string
	// Undecided says that the lines show a check that is pending, or only skipped ones.
	Undecided bool
}

const (
	pullRequestChecks = "gh pr checks"
	workflowRunView   = "gh run view"
	workflowRunWatch  = "gh run watch"
)

var ghFlags = Flags{
	Plain:     "-R= --repo= --watch --fail-fast -i= --interval= --exit-status --compact -v --verbose -j= --job= --log --log-failed",
	Narrow:    "--required -a= --attempt=",
	Idle:      "-w --web",
	Reformats: "--json= -q= --jq= -t= --template=",
}

// What gh prints.
const (
	checkRow      Pattern = `(?P<name>[^\t]+)\t(?P<state>pass|fail|pending|skipping)\t`
	checkTotals   Pattern = `((?P<cancelled>\d+) cancelled, )?(?P<failed>\d+) failing, (?P<passed>\d+) successful, \d+ skipped, and (?P<pending>\d+) pending checks`
	runHeading    Pattern = `(?P<state>✓|X|\*|-) .* · \d+( \(Attempt #\d+\))?$|(. )?Run .* \(\d+\) (has already )?completed with '(?P<state>\w+)'`
	failedJob     Pattern = `X (?P<name>.+?)( in \S+)? \(ID \d+\)$`
	logLine       Pattern = `(?P<name>[^\t]+)\t[^\t]*\t\S?\d{4}-\d\d-\d\dT`
	commitID      Pattern = `[0-9a-f]{40}([0-9a-f]{24})?$`
	passedStates          = "✓ success"
	failureStates         = "X failure timed_out startup_failure"
)

// FindQuery returns the query that a command makes, if it makes one.
func FindQuery(args []string) (Query, bool) {
	if len(args) < 3 || shell.Program(args[0]) != "gh" {
		return Query{}, false
	}
	q := Query{Command: "gh " + args[1] + " " + args[2], options: ghFlags.Parse(args[3:])}
	switch q.Command {
	case pullRequestChecks:
		q.AllChecks = q.options.Filter == nil && !q.options.Unknown
		q.ExitMeansPass = !q.options.Reformatted
	case workflowRunWatch:
		q.ExitMeansPass = q.options.Has("--exit-status")
	case workflowRunView: // its --exit-status gives 0 for a run that is pending
		q.asksForConclusion = slices.Contains(args, ".conclusion")
	default:
		return Query{}, false
	}
	return q, !q.options.Idle
}

// AsksAboutPullRequest tells a query about a pull request from one about a run.
func (q Query) AsksAboutPullRequest() bool { return q.Command == pullRequestChecks }

// View is how much of a command's output shows.
type View struct{ Start, End, Middle bool }

// Read returns what the query's lines say. text is the same output, uncut, if no other command shares it.
func (q Query) Read(lines []string, text string, view View) Answer {
	switch {
	case q.options.Reformatted:
		return q.readJSON(lines, text)
	case q.Command == pullRequestChecks:
		return q.readChecks(lines, view)
	}
	return q.readRun(lines)
}

func (q Query) readChecks(lines []string, view View) Answer {
	for _, line := range slices.Backward(lines) {
		if checkTotals.Match(line) { // only in a terminal
			result := resultOfTotals(line)
			return Answer{Result: result, Undecided: result == note.Inconclusive}
		}
	}
	rows := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !checkRow.Match(line) })
	if q.options.Has("--watch") && view.End && view.Middle {
		if table, ok := lastTable(rows); ok {
			rows = table
			view.Start = true
		}
	}
	var tally checkTally
	for _, row := range rows {
		tally.add(checkRow.group(row, "name"), checkRow.group(row, "state"))
	}
	return tally.answer(view.Start && view.Middle && view.End)
}

// lastTable returns the table with which a watch ends. It is printed twice, so its last row also comes just before it.
func lastTable(rows []string) ([]string, bool) {
	for i := len(rows) - 2; i >= 0; i-- {
		if rows[i] == rows[len(rows)-1] {
			return rows[i+1:], true
		}
	}
	return nil, false
}

func resultOfTotals(line string) note.Status {
	count := func(name string) int { return number(checkTotals.group(line, name)) }
	switch {
	case count("failed") > 0:
		return note.Failed
	case count("pending")+count("cancelled") == 0 && count("passed") > 0:
		return note.Passed
	}
	return note.Inconclusive
}

// checkTally gathers the states of a pull request's checks.
type checkTally struct {
	failing   []string
	passed    bool
	skipped   bool
	undecided bool
}

func (t *checkTally) add(name, state string) {
	switch state {
	case "fail":
		t.failing = withName(t.failing, name)
	case "pass":
		t.passed = true
	case "skipping":
		t.skipped = true
	default:
		t.undecided = true
	}
}

func (t *checkTally) answer(sawAll bool) Answer {
	switch {
	case t.failing != nil:
		return Answer{Result: note.Failed, Failing: t.failing}
	case sawAll && t.passed && !t.undecided:
		return Answer{Result: note.Passed}
	}
	onlySkipped := t.skipped && !t.passed
	return Answer{Result: note.Inconclusive, Undecided: t.undecided || sawAll && onlySkipped}
}

// readRun goes by the last heading, since a watch prints the run again and again.
func (q Query) readRun(lines []string) Answer {
	state := ""
	var failing []string
	for _, line := range lines {
		switch {
		case runHeading.Match(line):
			state = runHeading.group(line, "state")
		case failedJob.Match(line):
			failing = withName(failing, failedJob.group(line, "name"))
		case q.options.Has("--log-failed"):
			failing = withName(failing, logLine.group(line, "name"))
		}
	}
	result := resultOfState(state)
	if result == note.Passed { // a job may be allowed to fail
		return Answer{Result: result}
	}
	if failing != nil {
		result = note.Failed
	}
	return Answer{Result: result, Failing: failing}
}

func resultOfState(state string) note.Status {
	switch {
	case shell.OneOf(state, passedStates):
		return note.Passed
	case shell.OneOf(state, failureStates):
		return note.Failed
	}
	return note.Inconclusive
}

// readJSON reads what --json prints. After --jq or a template, it believes only a run's bare conclusion.
func (q Query) readJSON(lines []string, text string) Answer {
	reshaped := q.options.Has("-q --jq -t --template")
	switch {
	case reshaped && q.asksForConclusion && len(lines) == 1:
		return Answer{Result: resultOfState(lines[0])}
	case reshaped, !gjson.Valid(text):
		return Answer{Result: note.Inconclusive}
	case q.Command == pullRequestChecks:
		var tally checkTally
		for _, check := range gjson.Parse(text).Array() {
			tally.add(cmp.Or(check.Get("name").Str, "a check"), check.Get("bucket").Str)
		}
		return tally.answer(true)
	}
	answer := Answer{Result: resultOfState(gjson.Get(text, "conclusion").Str)}
	if commit := gjson.Get(text, "headSha").Str; commitID.Match(commit) {
		answer.Commit = commit
	}
	return answer
}
