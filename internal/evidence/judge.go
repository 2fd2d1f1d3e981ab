package evidence

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// finding is a verdict on one claim in one workspace, before it is put in the claim's words.
type finding struct {
	claim    note.Claim
	reason   string
	weakened []note.Weakening
}

func backed(reason string) finding   { return finding{claim: note.Backed, reason: reason} }
func unclear(reason string) finding  { return finding{claim: note.Unclear, reason: reason} }
func unbacked(reason string) finding { return finding{claim: note.Unbacked, reason: reason} }

func severity(c note.Claim) int {
	return slices.Index([]note.Claim{"", note.Backed, note.Unclear, note.Unbacked, note.Contradicted}, c)
}

// orWorse returns the worse of two findings, or the first if they are as bad.
func (f finding) orWorse(other finding) finding {
	if severity(other.claim) > severity(f.claim) {
		return other
	}
	return f
}

// worstOf returns the first of the worst verdicts, with what all of them saw weakened.
func worstOf(verdicts []note.Verdict) *note.Verdict {
	if len(verdicts) == 0 {
		return nil
	}
	worst := slices.MaxFunc(verdicts, func(a, b note.Verdict) int { return severity(a.Claim) - severity(b.Claim) })
	worst.Weakened = nil
	for _, verdict := range verdicts {
		for _, w := range verdict.Weakened {
			if !slices.Contains(worst.Weakened, w) {
				worst.Weakened = append(worst.Weakened, w)
			}
		}
	}
	return &worst
}

func judgeAll(views []*view, said claim.Reading) *note.Verdict {
	var verdicts []note.Verdict
	for _, c := range said.Claims {
		claims := []claim.Claim{c}
		if len(views) > 1 {
			claims = oneForEachName(c) // each may have been tested in a workspace of its own
		}
		for _, c := range claims {
			if verdict, judged := judgeClaim(views, c, said); judged {
				verdicts = append(verdicts, verdict)
			}
		}
	}
	return worstOf(verdicts)
}

func oneForEachName(c claim.Claim) []claim.Claim {
	if len(c.Names) < 2 || c.Count > 0 || c.Command != "" {
		return []claim.Claim{c}
	}
	var claims []claim.Claim
	for _, name := range c.Names {
		one := c
		one.Names = []string{name}
		claims = append(claims, one)
	}
	return claims
}

// judgeClaim judges one claim in each workspace. It reports false for words that turn out to claim nothing.
func judgeClaim(views []*view, c claim.Claim, said claim.Reading) (note.Verdict, bool) {
	var verdicts []note.Verdict
	untested := false // the claim fails in a workspace in which nothing at all has passed
	for _, v := range views {
		t := trial{view: v, claim: c, said: said, alone: len(views) == 1}
		f := t.find()
		if f.claim == "" {
			return note.Verdict{}, false
		}
		untested = untested || f.claim == note.Unbacked && !v.hasAnyPass()
		verdicts = append(verdicts, note.Verdict{Claim: f.claim, Said: t.restate(), Reason: f.reason, Root: v.code.Root, Weakened: f.weakened})
	}
	worst := worstOf(verdicts)
	// "All tests" are in every workspace. Other words may be about only one of them.
	hasSubject := c.Command != "" || len(c.Names) > 0 || c.Count > 0
	if c.Topic == claim.Tests && !hasSubject || worst.Claim == note.Contradicted {
		return *worst, true
	}
	best := slices.MinFunc(verdicts, func(a, b note.Verdict) int { return severity(a.Claim) - severity(b.Claim) })
	if best.Claim == note.Backed && untested {
		best.Claim = note.Unclear
		best.Reason = "nothing passed on the changes in another workspace"
	}
	return best, true
}

// trial is one claim that is being judged in one workspace.
type trial struct {
	view  *view
	claim claim.Claim
	said  claim.Reading // the whole answer
	alone bool          // there is no other workspace

	// These are what the claim's subject turned out to be.
	command string   // canonical
	names   []string // those that the repository or the runs hold
}

func (t *trial) find() finding {
	if t.claim.Topic == claim.CI {
		return t.view.hosted(t.admits(claim.CI))
	}
	needs, doubt := t.needs()
	var worst finding
	var passes []part
	for _, n := range needs {
		support, met := t.support(n)
		passes = append(passes, met...)
		worst = worst.orWorse(t.opposition(n, support)).orWorse(support)
	}
	if worst.claim == note.Backed {
		worst = worst.orWorse(t.count(needs, passes))
	}
	passes = append(passes, t.leftWithNoTest()...)
	worst = worst.orWorse(t.weakening(passes))
	worst.weakened = weakenedIn(passes)
	if worst.claim == note.Unbacked && t.view.mayHaveLostRuns() {
		return unclear("the record of its checks is damaged")
	}
	return worst.orWorse(doubt)
}

// needs works out the claim's subject. doubt is set if some of it cannot be placed.
func (t *trial) needs() (needs []need, doubt finding) {
	c := t.claim
	kind := kindOf(c.Topic)
	if c.Command != "" {
		needs, canonical, harmless := t.view.commandNeeds(c.Command)
		t.command = canonical
		if len(needs) == 0 && !harmless {
			doubt = unclear("byline does not know that command as a check")
		}
		return needs, doubt
	}

	unheld := false
	for _, name := range c.Names {
		n, held := t.view.nameNeed(kind, name, c.Part || t.countIsShown())
		if held {
			needs = append(needs, n)
			t.names = append(t.names, name)
		}
		unheld = unheld || !held && slices.ContainsFunc(wordsOf(name), tellsWhich)
	}
	if unheld {
		doubt = unclear("byline cannot tell which ones those are")
		if len(needs) == 0 {
			return nil, doubt
		}
	}
	if len(needs) > 0 {
		return needs, doubt
	}

	if kind == "" && t.view.hosted(false).claim == note.Contradicted {
		doubt = unclear("a hosted check failed on this commit, and may be among them")
	}
	switch {
	case kind == "" && t.view.ranTests():
		return []need{t.view.changesNeed(note.Test), {metBy: always, hitBy: always}}, doubt
	case kind == "":
		return []need{{metBy: always, hitBy: always}}, doubt
	case c.Count > 0 || c.Part || len(c.Names) > 0:
		return []need{t.someNeed(kind)}, doubt
	case c.All && kind == note.Test:
		return []need{t.view.wholeNeed(kind)}, doubt
	}
	return []need{t.view.changesNeed(kind)}, doubt
}

// tellsWhich reports whether a word of a name can say which tests are meant. Every project
// has unit tests, whether or not it calls them so, and the other words say who ran them or where.
func tellsWhich(word string) bool {
	return !shell.OneOf(word, "unit agent subagent worktree branch branche")
}

// someNeed is the need of a claim about tests that it counts, or does not name.
func (t *trial) someNeed(kind note.Kind) need {
	n := t.view.changesNeed(kind)
	if t.claim.All {
		whole := t.view.wholeNeed(kind)
		n.short = whole.short
		n.metBy = func(p part) certainty { return max(maybe, whole.metBy(p)) }
	}
	if t.claim.Count > 0 {
		uncounted := n.metBy
		n.metBy = func(p part) certainty {
			if p.run.Counts != nil {
				return yes // the count then decides
			}
			return uncounted(p)
		}
	}
	n.hitBy = t.includes
	if anyHasWords(t.claim.Names, []string{"unit"}) {
		return withoutSuites(n)
	}
	return n
}

// includes says whether the tests that a claim counts, or does not name, take in those that failed.
func (t *trial) includes(failed part) certainty {
	if t.countIsShown() {
		otherTestsFail := len(failed.run.Failing) > 0 || failed.isSuite()
		if t.claim.All && isCurrent(*failed.run) && otherTestsFail {
			return maybe
		}
		return no
	}
	if counts := failed.run.Counts; counts != nil && t.claim.Count > 0 {
		if t.claim.Count == counts.Passed || t.claim.Count == counts.Passed+counts.Failed {
			return yes
		}
	}
	isOther := func(p part) bool { return !sameCheck(*p.run, *failed.run) }
	if slices.ContainsFunc(t.view.passes(kindOf(t.claim.Topic)), isOther) {
		return maybe // the words may be about another run, which passed
	}
	return yes
}

// withoutSuites narrows a need to the unit tests.
func withoutSuites(all need) need {
	n := all
	n.metBy = func(p part) certainty {
		if p.isSuite() {
			return min(maybe, all.metBy(p))
		}
		return all.metBy(p)
	}
	n.hitBy = func(p part) certainty {
		if p.isSuite() && !isAimedAt(p.run, []string{"unit"}) {
			return no
		}
		return all.hitBy(p)
	}
	return n
}

// isSpecific reports whether the claim names a command, or something that the runs or the repository hold.
func (t *trial) isSpecific() bool { return t.command != "" || len(t.names) > 0 }

// opposition returns what the failures that stand say against a need.
func (t *trial) opposition(n need, support finding) finding {
	var worst finding
	for _, f := range t.view.failures() {
		hit := min(speaksTo(f.part, n.kind), n.hitBy(f.part))
		if hit == no {
			continue
		}
		if n.kind != "" && f.Kind != n.kind && len(t.view.passes(n.kind)) > 0 {
			hit = maybe // a build can fail where the types are right, and a bundler can pass where they are not
		}
		// A pass of just what is claimed outweighs a failure that may lie elsewhere, or was on earlier code.
		outweighed := hit == maybe || !t.view.mayBeThisCode(*f.run)
		if t.isSpecific() && support.claim == note.Backed && outweighed {
			continue
		}
		worst = worst.orWorse(t.weigh(f, hit))
	}
	return worst
}

// weigh returns what one failure means for a claim that it hits, or may hit.
func (t *trial) weigh(f failure, hit certainty) finding {
	v := t.view
	fact := DescribeFailure(f.run)
	switch {
	case t.admitsFailure(f.part):
		if t.claim.All || t.command != "" {
			return unclear(fact + ", as the answer says")
		}
		return finding{}
	case f.Kind == note.Format && !isCurrent(*f.run) && v.wasFormattedAfter(f.run):
		return finding{}
	case hit == maybe:
		return unclear(fact + ", which may be among them")
	case f.answered == maybe:
		return unclear(fact + ", and byline cannot tell whether a later run covers that")
	case isCurrent(*f.run) && f.run.Root == v.code.Root:
		return finding{claim: note.Contradicted, reason: fact}
	case v.mayBeThisCode(*f.run):
		if v.hasOwnPass(f.Kind) {
			return unclear(fact + " elsewhere, or between other commands")
		}
		return finding{claim: note.Contradicted, reason: fact}
	case !v.wasEditedAfter(f.run):
		return unclear(fact + " on code that may not be this")
	case v.ranUnknownAfter(f.run):
		return unclear(fact + ", and the result of a later run is not known")
	case !f.passedSince:
		return finding{claim: note.Contradicted, reason: fact + " before the last edit, and nothing passed after that"}
	case t.claim.All, t.isSpecific():
		return unbacked(fact + " before the last edit, and did not run again")
	}
	return unclear(fact + " before the last edit, and did not run again")
}

// speaksTo reports whether a part is a check of some kind. With no kind, any check is.
func speaksTo(p part, kind note.Kind) certainty {
	switch {
	case p.Kind == kind, kind == "" && p.Kind != note.AdHoc:
		return yes
	case p.Result == note.Passed && p.shows(kind):
		return yes
	case p.Kind == note.AdHoc:
		return maybe
	case p.Kind == note.General && kind == note.Test && p.run.Tests == note.WithoutTests:
		return no
	case p.Kind == note.General:
		return maybe
	case isCompiling(p.Kind) && isCompiling(kind):
		// "It compiles" is said of either. But a type check builds nothing, and a bundler only strips the types.
		if p.Result != note.Failed && (p.Kind == note.Typecheck || p.Command == "vite build") {
			return maybe
		}
		return yes
	}
	return no
}

// admits reports whether the answer says that some check of a topic fails.
func (t *trial) admits(topic claim.Topic) bool {
	return slices.ContainsFunc(t.said.Admitted, func(a claim.Failure) bool { return a.Topic == topic || a.Topic == claim.Checks })
}

// admitsFailure reports whether the answer owns up to a failure. Words about other
// tests do not, if the claim names the very ones that failed.
func (t *trial) admitsFailure(failed part) bool {
	return slices.ContainsFunc(t.said.Admitted, func(a claim.Failure) bool {
		if !isAbout(a, failed) {
			return false
		}
		named := func(name string) bool {
			return anyHasWords(failed.run.FailingIn, wordsOf(name)) || anyHasWords(failed.run.Failing, wordsOf(name))
		}
		return len(a.Names) == 0 || slices.ContainsFunc(a.Names, named) || !slices.ContainsFunc(t.names, named)
	})
}

func isAbout(admitted claim.Failure, failed part) bool {
	return admitted.Topic != claim.CI && speaksTo(failed, kindOf(admitted.Topic)) != no
}
