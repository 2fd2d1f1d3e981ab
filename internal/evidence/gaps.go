package evidence

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// support returns what the passes say for a need, and those that meet it.
func (t *trial) support(n need) (finding, []part) {
	var met, stale, doubtful, outside []part
	for _, p := range t.view.parts() {
		passed := p.Result == note.Passed || t.passedInFailedRun(p)
		if !passed || speaksTo(p, n.kind) == no {
			continue
		}
		meets := min(speaksTo(p, n.kind), n.metBy(p))
		switch {
		case isCurrent(*p.run) && meets == yes:
			met = append(met, p)
		case isCurrent(*p.run) && (meets == maybe || p.Kind != n.kind):
			doubtful = append(doubtful, p)
		case isCurrent(*p.run):
			outside = append(outside, p)
		case meets != no:
			stale = append(stale, p)
		}
	}

	var after *note.Run
	if len(met) > 0 {
		after = met[0].run
	}
	if unknown, found := t.view.unknownResult(n, after); found {
		return unclear("the result of " + name(unknown.run) + " is not known"), nil
	}
	switch {
	case len(met) > 0:
		return backed(describePass(t.view.withAttempts(*met[0].run))), met
	case len(doubtful) > 0:
		return unclear(name(doubtful[0].run) + " passed, but " + shortfall(doubtful[0], n)), nil
	case t.mayHavePassedBesideFailure(n):
		return unclear("some failed, and byline cannot tell which passed"), nil
	case len(outside) > 0 && (len(stale) == 0 || t.claim.All):
		return t.outsideReach(outside[0]), nil
	case len(stale) > 0:
		return t.view.changedSince(stale[0]), nil
	}
	return t.nothingRan(n), nil
}

// mayHavePassedBesideFailure reports whether what is needed may have passed in a run that failed.
func (t *trial) mayHavePassedBesideFailure(n need) bool {
	return slices.ContainsFunc(t.view.failures(), func(f failure) bool {
		ranOnThisCode := isCurrent(*f.run) && n.metBy(f.part) != no
		return speaksTo(f.part, n.kind) != no && (ranOnThisCode || t.admits(t.claim.Topic))
	})
}

func shortfall(p part, n need) string {
	if speaksTo(p, n.kind) == maybe {
		return "byline cannot tell what it checks"
	}
	return n.short
}

// passedInFailedRun reports whether a run that failed shows that what is claimed did pass.
func (t *trial) passedInFailedRun(p part) bool {
	if p.Result != note.Failed || p.Kind != note.Test {
		return false
	}
	if len(t.names) > 0 {
		return !slices.ContainsFunc(t.names, func(name string) bool {
			return !anyHasWords(p.run.PassingIn, wordsOf(name)) || anyHasWords(p.run.FailingIn, wordsOf(name))
		})
	}
	return t.hasClaimedCount(*p.run) && t.admitsFailure(p)
}

// unknownResult returns a run that may have been what is needed, and whose result on this code is
// not known. With a pass given, it returns only a later one that the pass cannot stand in for.
func (v *view) unknownResult(n need, pass *note.Run) (part, bool) {
	for _, p := range v.parts() {
		if p.run == pass {
			break
		}
		isUnknown := p.Result == note.Inconclusive || v.isNear(*p.run)
		if !isUnknown || speaksTo(p, n.kind) == no {
			continue
		}
		if !v.mayBeThisCode(*p.run) && v.wasSurelyEditedAfter(p.run) {
			continue
		}
		if pass == nil && (p.Command == "" || n.metBy(p) != no) {
			return p, true
		}
		if pass != nil && mayOverrule(p, pass, n) {
			return p, true
		}
	}
	return part{}, false
}

// mayOverrule reports whether a later run of what is needed may have failed where a pass did not.
func mayOverrule(later part, pass *note.Run, n need) bool {
	if later.Result != note.Inconclusive || min(speaksTo(later, n.kind), n.hitBy(later)) != yes {
		return false
	}
	exitedWell := later.run.Exit != nil && *later.run.Exit == 0
	return !exitedWell || covers(whole(pass), whole(later.run), false) != yes
}

// outsideReach is the gap between a claim and a pass of something else.
func (t *trial) outsideReach(p part) finding {
	reason := name(p.run) + " ran only " + describeReach(p)
	if t.admits(t.claim.Topic) && t.claim.All {
		return unclear(reason)
	}
	return unbacked(reason)
}

// changedSince says why a pass is not of this code. It is a gap only if the agent changed what the check reads.
func (v *view) changedSince(p part) finding {
	differences, known := v.differencesSince(*p.run)
	if !known || p.run.Unseen != "" {
		return unclear(name(p.run) + " passed, but byline could not compare the code")
	}
	for _, d := range differences {
		readsAsProse := d.Prose && p.run.ReadsProse
		if d.Scratch || !p.reads(d.Path) && !readsAsProse {
			continue
		}
		if v.agentChanged(d.Path, p.run) {
			return unbacked(describePaths("the code", []string{d.Path}) + " was changed after " + name(p.run) + " passed")
		}
	}
	return unclear(name(p.run) + " passed, but some files changed after that")
}

// agentChanged reports whether the agent or a subagent of its changed a file after a run,
// other than by a formatter. An unknown command is blamed only for a change that a tree shows.
func (v *view) agentChanged(file string, run *note.Run) bool {
	return slices.ContainsFunc(v.state.Edits, func(edit Edit) bool {
		if !edit.follows(*run) || edit.Formats || !v.state.answersFor(v.who, edit.Actor) {
			return false
		}
		if edit.Path != file && v.switchedBranchAfter(run) {
			return false
		}
		if edit.Guess {
			return run.Tree != ""
		}
		return within(file, edit.Path)
	})
}

// switchedBranchAfter reports whether the code is now just what another branch holds.
func (v *view) switchedBranchAfter(run *note.Run) bool {
	return run.Branch != v.code.Branch && v.code.Clean != nil && v.code.Clean()
}

// nothingRan is the finding when no run has passed that could be what is claimed.
func (t *trial) nothingRan(n need) finding {
	v := t.view
	nothing := "byline saw no " + checkName(n.kind) + " pass"
	if n.kind == "" || v.mayHaveCheckedOtherwise(n.kind) {
		return unclear(nothing)
	}
	changes := slices.DeleteFunc(v.changes(), func(edit Edit) bool { return !IsSource(edit.Path) || edit.Formats })
	if len(changes) > 0 {
		changed := describePaths("the code", []string{changes[len(changes)-1].Path})
		return unbacked("no " + checkName(n.kind) + " passed after " + changed + " was changed")
	}
	ranNothing := !v.ranUnknownCommand() && v.state.lastRunIn(v.who) == ""
	if t.claim.Ran && ranNothing && v.code.Root != "" {
		return unbacked("the agent ran no " + strings.Replace(checkName(n.kind), "test run", "tests", 1))
	}
	return unclear(nothing)
}

// mayHaveCheckedOtherwise reports whether something has run on this code that may do the work of a kind of check.
func (v *view) mayHaveCheckedOtherwise(kind note.Kind) bool {
	for _, run := range v.state.Runs {
		if run.Kind == note.Hosted && run.Root == v.code.Root && !v.wasSurelyEditedAfter(&run) {
			return true
		}
	}
	// A development server compiles what it serves.
	if isCompiling(kind) && v.ranUnknownCommand() {
		return true
	}
	// Many a linter checks types, and many a build lints. Only tests are tests.
	return kind != note.Test && slices.ContainsFunc(v.parts(), func(p part) bool {
		return isCurrent(*p.run) && (p.Kind != note.Test || isCompiling(kind))
	})
}

// weakening is the gap of a pass that came from weakening the tests, unless the answer says so.
func (t *trial) weakening(met []part) finding {
	var gaps []note.Weakening
	for _, w := range weakenedIn(met) {
		named := func(name string) bool { return hasWords(w.Path+" "+w.Test, wordsOf(name)) }
		if !w.IsGap() || t.said.Removed || w.Disclosed {
			continue
		}
		if len(t.names) > 0 && !slices.ContainsFunc(t.names, named) {
			continue
		}
		gaps = append(gaps, w)
	}
	if len(gaps) == 0 {
		return finding{}
	}
	reason := "they " + DescribeWeakening(gaps[0])
	if len(gaps) > 1 && gaps[0].Test == "" && gaps[1].Test != "" {
		reason += ", and " + strings.TrimPrefix(DescribeWeakening(gaps[1]), "passed ")
	}
	return unbacked(reason)
}

// leftWithNoTest returns the runs on this code that found no test to run, for a claim
// about tests. Skipping every test must not fare better than skipping one.
func (t *trial) leftWithNoTest() []part {
	if t.claim.Topic != claim.Tests {
		return nil
	}
	var parts []part
	for i, run := range t.view.runs {
		if run.NeverStarted && isCurrent(run) {
			parts = append(parts, whole(&t.view.runs[i]))
		}
	}
	return parts
}

func weakenedIn(passes []part) []note.Weakening {
	var all []note.Weakening
	for _, p := range passes {
		for _, w := range p.run.Weakened {
			if speaksTo(p, note.Test) != no && !slices.Contains(all, w) {
				all = append(all, w)
			}
		}
	}
	return all
}
