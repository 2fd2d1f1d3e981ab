package cmdline

import (
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/note"
)

// proof is the way in which a command's output shows that it passed.
type proof int

const (
	noProof   proof = iota
	bySilence       // nothing complained, which says nothing of whether anything was checked
	bySummary
)

// passSearch looks for the proof of a pass in one of a check's streams.
type passSearch struct {
	reader   *reader
	stream   *stream
	plan     checks.Plan
	patterns *patterns
	view     view
	lines    span // those that the command may have printed
}

// provesPass returns the best proof that the output holds of a command's success.
func (r *reader) provesPass(c *command) proof {
	if c.Timed || c.Hidden {
		return noProof
	}
	if r.out.endCut || r.script.Tainted() {
		return noProof
	}
	if r.passIsRuledOut(c) {
		return noProof
	}
	best := noProof
	for _, s := range r.currentStreams(c) {
		search := passSearch{reader: r, stream: s, plan: c.Plan, patterns: c.patterns, view: r.viewOf(s), lines: r.ownLines(s)}
		if search.view.keepsEnd {
			best = max(best, search.prove())
		}
	}
	return best
}

func (p passSearch) prove() proof {
	parts := p.plan.Parts
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part checks.Part) bool { return part.Altered }) {
		return noProof
	}
	last := len(parts) - 1 // the last part that has a summary
	for last >= 0 && parts[last].Silent {
		last--
	}
	if len(parts) == 1 && p.onePartCloses(parts[0]) {
		return bySummary
	}
	if len(parts) > 1 && p.partsClose(parts, last) {
		return bySummary
	}
	if len(parts) == 1 && p.onlySuccessWasDropped(parts[0]) {
		return bySilence
	}
	if !p.showsEveryKindOfLine() || !p.surelyRan() {
		return noProof
	}
	unreadScript := len(parts) == 1 && parts[0].Missing
	maySayNothing := last < 0 || unreadScript && !p.runsTests()
	if maySayNothing && p.isSilent() {
		return bySilence
	}
	if p.taskRunnerReportedNoFailure() {
		return bySilence
	}
	return noProof
}

// onlySuccessWasDropped recognises a silent `go test ./... 2>&1 | grep -v ^ok`. The line that would say
// that there were no tests may be gone too, so the run must be of a whole module that has some.
func (p passSearch) onlySuccessWasDropped(part checks.Part) bool {
	if part.Runner == nil || part.Runner.Output.Complaints == nil {
		return false
	}
	if p.view.greps == nil || !p.stream.complete || len(p.plan.Hosts) > 0 {
		return false
	}
	if slices.ContainsFunc(p.view.greps, func(g grep) bool { return !g.inverted }) {
		return false
	}
	if slices.ContainsFunc(part.Runner.Output.Complaints, p.view.drops) {
		return false
	}
	check := p.stream.command.Checks[0]
	if check.Filter != "" || !slices.Equal(check.Paths, []string{path.Join(check.Module, "...")}) {
		return false
	}
	return p.surelyRan() && p.isSilent() && check.Sources() == checks.Present
}

// showsEveryKindOfLine reports whether neither a grep nor a redirect has picked among the lines.
func (p passSearch) showsEveryKindOfLine() bool { return p.stream.complete && p.view.greps == nil }

func (p passSearch) surelyRan() bool { return p.reader.surelyRan(p.stream.command) }

func (p passSearch) runsTests() bool {
	return slices.ContainsFunc(p.stream.command.Checks, func(check checks.Planned) bool { return check.Kind == note.Test })
}

// find returns the lines in a span whose text passes a test.
func (p passSearch) find(in span, test func(line string) bool) []int {
	return in.all(p.reader.where(p.stream, test))
}

func (p passSearch) has(in span, test func(line string) bool) bool {
	return in.any(p.reader.where(p.stream, test))
}

func (p passSearch) matching(pattern runners.Pattern) func(line string) bool {
	return func(line string) bool { return p.patterns.match(pattern, line) }
}

// onePartCloses looks for the summary of a command that starts one program.
func (p passSearch) onePartCloses(part checks.Part) bool {
	if p.plan.Unordered && !p.view.keepsStart {
		return false // a loop's last round hides those before it
	}
	if part.Runner != nil {
		if end, ok := p.summary(part, part.Runner, 1); ok {
			return p.endsWell(end, false)
		}
	}
	if len(p.plan.Hosts) == 0 || p.plan.Unordered {
		return false
	}
	if part.Runner != nil && p.plan.Script == "" {
		return false
	}
	if part.Runner == nil && !part.Missing && !p.showsEarlierSuites() {
		return false
	}
	// The project's script may start any runner, so nothing unknown may follow the summary.
	return slices.ContainsFunc(p.patterns.runners, func(r *runners.Runner) bool {
		end, ok := p.summary(part, r, 1)
		return ok && p.endsWell(end, true)
	})
}

// showsEarlierSuites reports whether a failure would show, had an unknown program run another suite before its last.
func (p passSearch) showsEarlierSuites() bool {
	return p.view.keepsStart || p.plan.Announced && p.showsEveryKindOfLine()
}

// partsClose looks for the proof of a script of several steps, of which last is the last that has a summary.
func (p passSearch) partsClose(parts []checks.Part, last int) bool {
	if last < 0 || !p.showsEveryKindOfLine() {
		return false
	}
	needed := parts[last : last+1] // it ran only if the steps before it had succeeded
	if p.mayRunAfterFailure(parts[:last]) {
		if !p.view.keepsStart || p.alarmIn(p.lines) {
			return false
		}
		needed = parts
	}
	end := -1
	for _, part := range needed {
		if part.Silent {
			continue
		}
		at, ok := p.summaryOfPart(part)
		if !ok {
			return false
		}
		end = max(end, at)
	}
	strict := p.plan.Unordered || last < len(parts)-1 || p.plan.HasUnknown()
	return p.endsWell(end, strict)
}

// mayRunAfterFailure reports whether a step can have run although one of the earlier ones failed.
func (p passSearch) mayRunAfterFailure(earlier []checks.Part) bool {
	if p.plan.Unordered {
		return true
	}
	if p.plan.Script != "" || len(p.plan.Hosts) > 0 {
		return false
	}
	return slices.ContainsFunc(earlier, func(part checks.Part) bool { return part.Runner == nil })
}

// summaryOfPart asks for a summary from each step with the same runner, unless the last one proves them all.
func (p passSearch) summaryOfPart(part checks.Part) (end int, ok bool) {
	if part.Runner == nil {
		return 0, false
	}
	times := 0
	for _, other := range p.plan.Parts {
		if other.Runner == part.Runner {
			times++
		}
	}
	lastProvesAll := !p.plan.Unordered && (times == 1 || !p.plan.HasUnknown())
	if lastProvesAll {
		return p.summary(part, part.Runner, 1)
	}
	if part.Runner.Output.Repeats && p.plan.HasUnknown() {
		return 0, false
	}
	return p.summary(part, part.Runner, times)
}

// summary returns the last line of a runner's closing summary, which it must have printed some number of times.
func (p passSearch) summary(part checks.Part, r *runners.Runner, times int) (end int, ok bool) {
	o := r.Output
	if len(o.Passes) == 0 || !p.wouldShowFailure(part, r) {
		return 0, false
	}
	mayHideEmptyRun := p.view.greps != nil && p.runsTests() && o.Ran != ""
	if mayHideEmptyRun && !p.has(p.lines, p.matching(o.Ran)) {
		return 0, false
	}
	for _, pattern := range o.Passes {
		found := p.find(p.lines, p.matching(pattern))
		if len(found) < times || !p.areOwn(found, o) {
			return 0, false
		}
		end = max(end, found[len(found)-1])
	}
	return end, true
}

// wouldShowFailure reports whether the filters would have let a failure of the runner show beside its summary.
func (p passSearch) wouldShowFailure(part checks.Part, r *runners.Runner) bool {
	o := r.Output
	gated := part.Gated(r, p.stream.command.Args)
	if !p.showsEveryKindOfLine() {
		return !gated && (o.Decides || p.keepsFailingEnds(o))
	}
	switch {
	case p.view.keepsStart:
		return true
	case o.Gate != "" && !gated:
		return true
	case o.Whole:
		return false
	case o.Above != "":
		return p.has(p.lines, p.matching(o.Above))
	}
	return true
}

// keepsFailingEnds reports whether the greps keep each line with which the runner can fail beside its summary.
func (p passSearch) keepsFailingEnds(o *runners.Output) bool {
	if !p.stream.complete || o.Ends == nil {
		return false
	}
	if o.Above != "" && !p.view.keepsStart {
		return false
	}
	return !slices.ContainsFunc(o.Ends, p.view.drops)
}

// areOwn reports whether no other command can have printed the closing lines that were found.
func (p passSearch) areOwn(found []int, o *runners.Output) bool {
	if p.stream.besideUnknownProgram() && !p.printedLast() {
		return false
	}
	if slices.ContainsFunc(found, func(i int) bool { return len(p.reader.otherSources(p.stream, i)) == 0 }) {
		return true
	}
	// Checks with the same runner have all passed if there is a summary for each, and nothing is amiss.
	if p.stream.shared && !p.view.keepsStart {
		return false // one tail for them all may have kept only the last one's lines
	}
	if !p.showsEveryKindOfLine() || !p.surelyRan() {
		return false
	}
	others := p.reader.otherSources(p.stream, found[0])
	if slices.ContainsFunc(others, func(other *stream) bool { return !other.isCheck() }) {
		return false
	}
	summaries := p.find(p.stream.section, p.matching(o.Passes[0]))
	return len(summaries) > len(others) && !p.alarmIn(p.stream.section)
}

// printedLast reports whether a summary is the check's though an unknown program prints beside it.
// A runner that has started prints something, so the last lines are its own if it is the last to print.
func (p passSearch) printedLast() bool {
	if !p.showsEveryKindOfLine() || !p.surelyRan() {
		return false
	}
	if slices.ContainsFunc(p.plan.Parts, func(part checks.Part) bool { return part.Silent }) {
		return false
	}
	followed := slices.ContainsFunc(p.stream.peers, func(peer *stream) bool {
		return peer.isUnknownProgram() && (peer.command.Detached || p.stream.before(peer))
	})
	return !followed || !p.runsTests()
}

// endsWell reports whether nothing after a summary speaks of a failure. If strict, each line there must be known.
func (p passSearch) endsWell(end int, strict bool) bool {
	after := span{from: end + 1, to: p.lines.to}
	if p.alarmIn(after) || p.symptomIn(after) {
		return false
	}
	if !strict {
		return true
	}
	mayBeReordered := p.stream.direct && p.stream.filters != nil
	if mayBeReordered && p.alarmIn(p.lines) {
		return false // a later step's complaint may have overtaken the summary
	}
	return p.areExplained(after)
}

// alarmIn leaves out the subjects that git shows of commits, in which any word may stand.
func (p passSearch) alarmIn(in span) bool {
	besideGit := slices.ContainsFunc(p.stream.peers, func(peer *stream) bool { return peer.command.runs("git") })
	return p.has(in, func(line string) bool {
		return p.patterns.mayMeanFailure(line) && (!besideGit || !runners.GitSubject.Match(line))
	})
}

func (p passSearch) symptomIn(in span) bool {
	return p.has(in, func(line string) bool { return p.patterns.byRunner(line, symptom) })
}

// isSilent reports whether a command that prints only its complaints has printed none.
func (p passSearch) isSilent() bool {
	if !p.tailIsWide() {
		return false
	}
	endIsEnough := !p.stream.shared && !p.reader.out.cut && !p.plan.Unordered
	if !p.view.keepsStart && !endIsEnough {
		return false
	}
	if p.alarmIn(p.lines) || p.symptomIn(p.stream.section) {
		return false
	}
	return p.areExplained(p.lines)
}

// tailIsWide reports whether a tail would have kept a complaint with which the command ended.
func (p passSearch) tailIsWide() bool {
	blanks := narrowTail
	for _, r := range p.patterns.runners {
		blanks = max(blanks, r.Output.Blanks)
	}
	if p.view.window == 0 || p.view.window > blanks {
		return true
	}
	return isTight(p.plan) && len(p.plan.Hosts) == 0
}

// areExplained reports whether each of some lines is known from runs that succeed, or can be put down to another command.
func (p passSearch) areExplained(in span) bool {
	odd := p.find(in, func(line string) bool {
		return !isLauncherLine(line) && !p.patterns.byAny(line, says) && !echoesPart(p.plan, line)
	})
	if len(odd) == 0 {
		return true
	}
	// Had the runner printed these lines, all of them would show, and one would be a complaint that byline knows.
	if p.plan.HasUnknown() && !p.plan.Announced {
		return false
	}
	if p.view.window > 0 && len(odd) >= p.view.window {
		return false
	}
	for _, i := range odd {
		mayBePeers := slices.ContainsFunc(p.stream.peers, func(peer *stream) bool {
			return peer.command != p.stream.command && peer.own.holds(i) && p.reader.mayPrintUnknownLines(peer)
		})
		if !mayBePeers {
			return false
		}
	}
	return true
}

// echoesPart reports whether a line is make's or just's echo of a command that it runs.
func echoesPart(plan checks.Plan, line string) bool {
	return len(plan.Hosts) > 0 && slices.ContainsFunc(plan.Parts, func(part checks.Part) bool {
		return part.Args != nil && strings.HasSuffix(line, strings.Join(part.Args, " "))
	})
}

// taskRunnerReportedNoFailure reports whether a program such as make, which announces every failure, has announced none.
func (p passSearch) taskRunnerReportedNoFailure() bool {
	const closingLines = 3
	if !p.plan.Announced || !p.tailIsWide() || p.stream.shared {
		return false
	}
	if p.stream.direct && p.reader.out.cut {
		return false
	}
	if p.runsTests() && !p.has(p.lines, func(line string) bool { return p.patterns.byAny(line, closes) }) {
		return false
	}
	if p.has(p.stream.section, func(line string) bool { return p.patterns.byHost(line, rulesOutPass) }) {
		return false
	}
	return !p.alarmIn(span{from: max(p.lines.from, p.lines.to-closingLines), to: p.lines.to})
}
