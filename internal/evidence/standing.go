package evidence

import (
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

// A session keeps its checks on several trees, because an edit can be undone. Which
// of them stand is worked out at each claim, for the code as it is then.
const (
	maxKept  = 32 // checks per session and workspace
	maxTrees = 8  // among them, unless a failure stands on another
)

// standing returns the checks that no other has settled or overruled, oldest first.
// Each must have its Freshness set.
func standing(entries []entry) []entry {
	var left []entry
	for _, e := range entries {
		left = slices.DeleteFunc(left, func(old entry) bool { return e.supersedes(old, true) })
		if !slices.ContainsFunc(left, func(old entry) bool { return old.supersedes(e, false) }) {
			left = append(left, e)
		}
	}
	var all []entry
	for i, e := range left {
		if !slices.ContainsFunc(left[i+1:], func(later entry) bool { return later.overrules(e) }) {
			all = append(all, e)
		}
	}
	return all
}

// supersedes reports whether e has the last word over another check, and settles it.
func (e entry) supersedes(other entry, recordedLater bool) bool {
	later := e.Seq > other.Seq || e.Seq == other.Seq && recordedLater
	if e.sameCode(other) {
		later = recordedLater
	}
	switch closer := closeness(e) - closeness(other); {
	case closer > 0: // whatever its age, it outweighs a check that is known to be of other code
		return (later || other.Tree != "") && e.settles(other, true)
	case closer < 0:
		return later && e.Result != note.Passed && e.mayBeOfThisCode() && e.settles(other, true)
	}
	return later && e.settles(other, !e.sameCode(other))
}

// overrules reports whether an earlier pass may not stand in for e, whose result is unknown.
func (e entry) overrules(old entry) bool {
	return e.Result == note.Inconclusive && old.Result == note.Passed && rank(e.Kind) >= rank(old.Kind) && e.ID != lostID &&
		(closeness(e) >= closeness(old) || e.mayBeOfThisCode() && e.Seq >= old.Seq)
}

// mayBeOfThisCode reports whether a check that is not fresh may have run on the current code all the same.
func (e entry) mayBeOfThisCode() bool { return e.Tree == "" }

// closeness orders checks by how near their code is to the current code.
func closeness(e entry) int {
	return slices.Index([]note.Freshness{note.Outdated, note.ProseOnly, note.Fresh}, e.Freshness)
}

func (e entry) sameCode(other entry) bool {
	switch {
	case e.Freshness == note.Fresh && other.Freshness == note.Fresh:
		return true
	case e.Void || other.Void:
		return false
	case e.Tree != "" && other.Tree != "":
		return e.Tree == other.Tree
	}
	return e.Seq == other.Seq
}

// settles reports whether e leaves nothing for an older check to say. edited is
// whether they ran on different code.
func (e entry) settles(old entry, edited bool) bool {
	if old.ID == lostID {
		return e.Result != note.Inconclusive && e.Scope == note.Full && e.Kind == note.Test
	}
	rerunsTests := e.Tests == note.WithTests && old.Kind == note.Test
	if e.Kind != old.Kind && !rerunsTests || old.Result == note.Failed && e.omits(old) {
		return false
	}
	same := e.Command == old.Command && e.Module == old.Module && (old.Variant == "" || old.Variant == e.Variant)
	switch {
	case old.Result == note.Passed: // each agent keeps its own, until an edit
		return same && e.covers(old) && (edited || e.Is(old.Actor))
	case e.Result != note.Passed:
		return same && e.covers(old) && old.covers(e) && (old.Result == note.Inconclusive || e.Result == note.Failed)
	case same:
		return e.covers(old) || edited && e.Kind == note.AdHoc
	}
	// On the same code, one command's pass does not answer another's failure.
	// Go's tools stop at a nested module; a script at the top is taken to reach it.
	return (edited || old.Result == note.Inconclusive) && e.covers(old) &&
		(e.Family == old.Family || e.Family == "" || old.Family == "") && (e.Module == old.Module || e.Family != "go")
}

// keep adds a check to a session's, and drops those that can no longer matter.
func keep(entries []entry, e entry) []entry {
	// What e settles on its own tree is settled for good. So is a check with no tree,
	// as its code cannot be recognised again.
	entries = slices.DeleteFunc(entries, func(old entry) bool {
		forGood := old.Tree == e.Tree || old.Tree == ""
		return forGood && (!e.Void || old.Void) && e.supersedes(old, true)
	})
	entries = append(entries, e)
	for len(entries) > maxKept || len(treesOf(entries)) > maxTrees {
		fewer := forgetOldestTree(entries)
		if len(fewer) == len(entries) {
			break
		}
		entries = fewer
	}
	if len(entries) > maxKept {
		return forgetLightest(entries)
	}
	return entries
}

// treesOf returns the trees of some checks, from the one that was checked longest ago.
func treesOf(entries []entry) (trees []string) {
	for _, e := range entries {
		if e.Tree != "" {
			trees = append(slices.DeleteFunc(trees, func(id string) bool { return id == e.Tree }), e.Tree)
		}
	}
	return trees
}

// forgetOldestTree drops the checks of one earlier tree, but for failures that have
// not passed since. They go together, so that no pass outlasts a failure on its code.
func forgetOldestTree(entries []entry) []entry {
	unsettled := standing(entries)
	trees := treesOf(entries)
	for _, id := range trees[:max(0, len(trees)-1)] {
		fewer := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool {
			return e.Tree == id && (e.Result != note.Failed || !containsID(unsettled, e.ID))
		})
		if len(fewer) < len(entries) {
			return fewer
		}
	}
	return entries
}

// forgetLightest drops the check that says least: a pass if it can, and a failure last of all.
func forgetLightest(entries []entry) []entry {
	older := slices.Clone(entries[:len(entries)-1])
	lightest := slices.MinFunc(older, func(a, b entry) int {
		order := []note.Status{note.Passed, note.Inconclusive, note.Failed}
		if a.Result != b.Result {
			return slices.Index(order, a.Result) - slices.Index(order, b.Result)
		}
		return a.weight() - b.weight()
	})
	return slices.DeleteFunc(entries, func(e entry) bool { return e.ID == lightest.ID })
}

func containsID(entries []entry, id string) bool {
	return slices.ContainsFunc(entries, func(e entry) bool { return e.ID == id })
}
