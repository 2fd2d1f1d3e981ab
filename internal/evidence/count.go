package evidence

import (
	"fmt"
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

// count holds a claimed number of tests against the runs that show theirs.
func (t *trial) count(needs []need, met []part) finding {
	claimed := t.claim.Count
	uncounted := slices.ContainsFunc(met, func(p part) bool { return p.run.Counts == nil })
	if claimed == 0 || uncounted || len(met) == 0 {
		return finding{}
	}
	v := t.view
	mayMeet := slices.DeleteFunc(slices.Clone(v.parts()), func(p part) bool {
		return p.Kind != note.Test || !slices.ContainsFunc(needs, func(n need) bool { return n.metBy(p) != no })
	})
	current := slices.DeleteFunc(slices.Clone(mayMeet), func(p part) bool { return !isCurrent(*p.run) })
	least := total(met, maybe)
	most := total(current, yes)
	reason := fmt.Sprintf("%d ran", least.Passed+least.Failed)
	switch {
	case claimed <= least.Passed:
		return finding{}
	case claimed <= most.Passed+most.Skipped, !t.alone, v.hasUncountedTests():
		return unclear(reason)
	case claimed > total(mayMeet, yes).Passed:
		return unbacked(fmt.Sprintf("%d ran", most.Passed+most.Failed))
	}
	for _, p := range mayMeet {
		if !isCurrent(*p.run) && p.run.Counts != nil && p.run.Counts.Passed >= claimed {
			return v.changedSince(p)
		}
	}
	return unclear(reason + " on this code")
}

// total adds up the counts of some parts' runs, which come latest first. Different runs add up, and reruns
// do not. overlap is how sure it must be that one run took in another, for that other to be left out.
func total(parts []part, overlap certainty) note.Counts {
	includes := func(wider, other part) bool {
		sameRun := wider.run == other.run
		return sameRun || wider.run.Counts.Passed >= other.run.Counts.Passed && ranAllOf(wider.run, other.run) >= overlap
	}
	var counted []part
	for _, p := range parts {
		if p.run.Counts == nil || slices.ContainsFunc(counted, func(other part) bool { return includes(other, p) }) {
			continue
		}
		counted = slices.DeleteFunc(counted, func(other part) bool { return includes(p, other) || sameCheck(*p.run, *other.run) })
		counted = append(counted, p)
	}
	var sum note.Counts
	for _, p := range counted {
		sum.Passed += p.run.Counts.Passed
		sum.Failed += p.run.Counts.Failed
		sum.Skipped += p.run.Counts.Skipped
	}
	return sum
}

// ranAllOf reports whether one run took in all the tests of another, however the two were spelled.
func ranAllOf(wider, other *note.Run) certainty {
	all := yes
	for _, tests := range partsOf(other) {
		if tests.Kind != note.Test {
			continue
		}
		tests.Result = "" // so that running only what had failed is not enough
		best := no
		for _, p := range partsOf(wider) {
			if p.Kind == note.Test && p.isInBrowser() == tests.isInBrowser() {
				best = max(best, covers(p, tests, true))
			}
		}
		all = min(all, best)
	}
	return all
}

// countIsShown reports whether a pass on this code has just the claimed number of tests, which tells which run is meant.
func (t *trial) countIsShown() bool {
	return slices.ContainsFunc(t.view.runs, func(run note.Run) bool {
		return run.Result == note.Passed && isCurrent(run) && t.hasClaimedCount(run)
	})
}

func (t *trial) hasClaimedCount(run note.Run) bool {
	return t.claim.Count > 0 && run.Counts != nil && run.Counts.Passed == t.claim.Count
}
