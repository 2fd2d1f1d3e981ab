package cmdline

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// How much of what a runner names is kept.
const (
	maxFailing   = 50  // tests, and places in which they failed
	maxPlaces    = 200 // that passed, or were replayed
	maxNameBytes = 200
)

// testResults is what a check's own lines say of its tests. Its places are as they were printed.
type testResults struct {
	counts    *note.Counts // of the whole run, or nil
	failing   []string
	failingIn []string
	passingIn []string
	replayed  []string
	cached    bool

	sawAll        bool // no filter or cut has dropped a line
	ranTests      bool // a test runner's summary shows
	countsFailure bool // a runner has counted a failure, whatever its exit status
	staleReplay   bool // a package was replayed beside a real run of one that it depends on
}

// readTests reads the stream of a check that shows the most.
func (r *reader) readTests(o checkOutput) testResults {
	var best testResults
	for _, s := range r.currentStreams(o.command) {
		if !r.hasLinesToItself(s) || sharesCommand(o) {
			continue
		}
		next := r.readTestsIn(s, o)
		next.countsFailure = next.countsFailure || best.countsFailure
		next.staleReplay = next.staleReplay || best.staleReplay
		if best.counts == nil && len(next.failing) >= len(best.failing) {
			best = next
		}
	}
	return best
}

// hasLinesToItself reports whether no other command can have printed a runner's lines among a stream's.
func (r *reader) hasLinesToItself(s *stream) bool {
	for _, peer := range s.peers {
		other := peer.command
		if other == s.command || r.skipped(other) {
			continue
		}
		overlaps := max(s.own.from, peer.own.from) < min(s.own.to, peer.own.to)
		switch {
		case !overlaps:
		case peer.isCheck():
			if s.sharesTestRunnerWith(peer) {
				return false
			}
		case other.outputKind() == printsAnyText:
			return false
		case peer.isUnknownProgram() && (other.Detached || s.before(peer)):
			return false
		}
	}
	return true
}

func (s *stream) sharesTestRunnerWith(peer *stream) bool {
	return slices.ContainsFunc(peer.command.patterns.runners, func(r *runners.Runner) bool {
		return r.Output.Report != nil && slices.Contains(s.command.patterns.runners, r)
	})
}

// sharesCommand reports whether the check's command has another that may run tests, as `make test e2e` has.
func sharesCommand(o checkOutput) bool {
	testing := 0
	for _, check := range o.command.Checks {
		if mayRunTests(check) {
			testing++
		}
	}
	return testing > 1
}

func mayRunTests(check checks.Planned) bool {
	return check.Kind == note.Test || check.Kind == note.General
}

func (r *reader) readTestsIn(s *stream, o checkOutput) testResults {
	var found testResults
	lines := r.linesOf(s)
	v := r.viewOf(s)
	once := startsOneRunner(o.check.Plan)
	allCached := true

	var total note.Counts
	counted := 0
	for _, runner := range testRunners(o) {
		own := o.patterns.linesFor(runner.Output, lines)
		results := runner.Output.Report.Read(own, once)
		if v.greps != nil && runner.Output.Report.PassingIsPartial {
			results.PassingIn = nil // the failures beside those passes may have been dropped
		}
		found.add(results)
		if some, _ := runner.Output.Work(own); some {
			found.ranTests = true
		}
		if countsFailure(o, runner.Output, own, results) {
			found.countsFailure = true
		}
		if results.Counts != nil && showsWholeCount(s, v, runner.Output.Report, once) {
			total.Passed += results.Counts.Passed
			total.Failed += results.Counts.Failed
			total.Skipped += results.Counts.Skipped
			counted++
		}
		allCached = allCached && wasAllReplayed(results, v.isWhole() && s.complete)
	}
	found.sawAll = v.isWhole() && s.complete
	found.cached = allCached && len(found.replayed) > 0
	if counted >= runnersToCount(o.check.Plan) && !hidesOutput(o, lines) {
		found.counts = &total
	}
	r.readReplays(&found, o, lines, v.isWhole())
	return found
}

func (t *testResults) add(results runners.Results) {
	t.failing = append(t.failing, results.Failing...)
	t.failingIn = append(t.failingIn, results.FailingIn...)
	t.passingIn = append(t.passingIn, results.PassingIn...)
	t.replayed = append(t.replayed, results.Replayed...)
	t.ranTests = t.ranTests || results.Counts != nil && results.Counts.Passed+results.Counts.Failed > 0
}

// testRunners returns those of a check's runners whose reports byline reads.
func testRunners(o checkOutput) (found []*runners.Runner) {
	if !mayRunTests(o.check) {
		return nil
	}
	for _, runner := range o.patterns.runners {
		sameReport := func(other *runners.Runner) bool { return other.Output.Report == runner.Output.Report }
		if runner.Output.Report != nil && !slices.ContainsFunc(found, sameReport) {
			found = append(found, runner)
		}
	}
	return found
}

// startsOneRunner reports whether a plan is known to start one test runner, once.
func startsOneRunner(plan checks.Plan) bool {
	if plan.HasUnknown() || plan.Unordered || len(plan.Inner) > 0 {
		return false
	}
	testing := slices.DeleteFunc(slices.Clone(plan.Parts), func(part checks.Part) bool { return !isTestRunner(part.Runner) })
	return len(testing) == 1
}

func isTestRunner(r *runners.Runner) bool {
	return r != nil && (r.Kind == note.Test || r.Kind == note.General)
}

// runnersToCount returns how many runners must show their counts for the sum to be the whole run's.
func runnersToCount(plan checks.Plan) int {
	started := slices.Clone(plan.Inner)
	for _, part := range plan.Parts {
		started = append(started, part.Runner)
	}
	var outputs []*runners.Output
	for _, r := range started {
		if isTestRunner(r) && !r.Hosts && !slices.Contains(outputs, r.Output) {
			outputs = append(outputs, r.Output)
		}
	}
	if plan.HasUnknown() {
		return len(outputs) + 1
	}
	return max(1, len(outputs))
}

// showsWholeCount reports whether no filter or cut can have dropped a part of a runner's counts.
func showsWholeCount(s *stream, v view, report *runners.Report, once bool) bool {
	switch {
	case !once, report.Scattered:
		return v.isWhole() && s.complete
	case report.First != "":
		return v.keepsEnd && v.greps == nil
	}
	return true
}

func hidesOutput(o checkOutput, lines []string) bool {
	return slices.ContainsFunc(o.patterns.hosts, func(host *runners.Output) bool {
		return host.Report != nil && slices.ContainsFunc(lines, host.Report.Hides.Match)
	})
}

// countsFailure reports whether a runner's own count of failures outranks the exit status.
func countsFailure(o checkOutput, output *runners.Output, lines []string, results runners.Results) bool {
	if !output.Repeats {
		return results.Counts != nil && results.Counts.Failed > 0
	}
	// Go's and Cargo's own status is right, and their tests may print the lines of a nested run.
	calledDirectly := len(o.check.Plan.Hosts) == 0 && len(o.check.Plan.Parts) == 1 && shell.OneOf(o.check.Family, "go rust")
	if calledDirectly {
		return false
	}
	return slices.ContainsFunc(lines, func(line string) bool { return !strings.HasPrefix(line, " ") && fails(output, line) })
}

func wasAllReplayed(results runners.Results, sawAll bool) bool {
	if results.AllReplayed != nil {
		return *results.AllReplayed
	}
	return sawAll && len(results.Replayed) > 0 && len(results.Missed) == 0
}

// readReplays reads what turbo or nx says of its cache, which outranks what the replayed runners say of theirs.
func (r *reader) readReplays(found *testResults, o checkOutput, lines []string, sawAll bool) {
	for _, host := range o.patterns.hosts {
		results := host.Report.Read(lines, false)
		if results.AllReplayed != nil {
			found.cached = *results.AllReplayed
		}
		allUnnamed := results.AllReplayed != nil && found.cached && !sawAll && o.check.Full()
		if len(results.Replayed) == 0 && !allUnnamed {
			continue
		}
		packages := checks.ReadPackages(r.line.Projects(o.check.Root), filepath.Join(o.check.Root, o.check.Module))
		if allUnnamed { // a filter has dropped the lines that name them
			results.Replayed = slices.Sorted(maps.Keys(packages))
		}
		for _, name := range results.Replayed {
			found.replayed = append(found.replayed, packages.Folder(name))
			needs := packages.Needs(name)
			if slices.ContainsFunc(results.Missed, func(missed string) bool { return slices.Contains(needs, packages.Folder(missed)) }) {
				found.staleReplay = true
			}
		}
	}
}

// describeTests gives a run what its output says of its tests.
func (r *reader) describeTests(run *note.Run, o checkOutput, tests testResults) {
	if run.Kind == note.General && tests.ranTests {
		run.Tests = note.WithTests
	}
	run.Counts = tests.counts
	run.Cached = tests.cached && run.Result != note.Failed
	locate := o.check.Locator(r.contextIn(o.command.Dir))
	if o.check.Elsewhere == "" {
		run.PassingIn = tidy(tests.passingIn, maxPlaces, locate)
	}
	run.Replayed = tidy(tests.replayed, maxPlaces, locate)
	if run.Result != note.Passed { // the failures in a run that passed were retried, or are a nested run's
		run.Failing = tidy(tests.failing, maxFailing, strings.TrimSpace)
		run.FailingIn = tidy(tests.failingIn, maxFailing, locate)
		allNamed := tests.sawAll || tests.counts != nil && tests.counts.Failed <= len(tests.failing)
		named := max(len(tests.failing), len(tests.failingIn))
		run.MoreMayFail = named > maxFailing || named > 0 && !allNamed
	}
}

// tidy returns the first of some names, each once, as short and printable text.
func tidy(names []string, most int, rewrite func(string) string) (kept []string) {
	printable := func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return -1
	}
	for _, name := range names[:min(len(names), most)] {
		name = strings.Map(printable, rewrite(name))
		name = strings.ToValidUTF8(name[:min(len(name), maxNameBytes)], "")
		if name != "" && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
