package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/note"
)

// judge is the status rule. Of the standing checks, those that began after
// edit number seq are fresh. The first of these that holds decides:
//
//  1. a fresh check failed: failed;
//  2. no check is fresh: stale;
//  3. the weightiest fresh check is inconclusive: inconclusive;
//  4. a check of at least its kind failed, and has not passed since: stale;
//  5. passed.
//
// It returns the checks with the deciding one first.
func judge(standing []entry, who note.Actor, seq int64) (status note.Status, ranked []entry) {
	if len(standing) == 0 {
		return note.Unverified, nil
	}
	ranked = slices.Clone(standing)
	slices.Reverse(ranked) // the latest wins a tie
	slices.SortStableFunc(ranked, func(a, b entry) int {
		return cmp.Or(
			prefer(a.Seq == seq, b.Seq == seq),
			prefer(a.Result == note.Failed, b.Result == note.Failed),
			b.weight()-a.weight(),
			prefer(a.Result == note.Inconclusive, b.Result == note.Inconclusive),
			cmp.Compare(b.Seq, a.Seq),
			prefer(a.Is(who), b.Is(who)))
	})
	best := ranked[0]
	if best.Seq != seq {
		return note.Stale, ranked
	}
	if best.Result == note.Passed {
		for i, e := range ranked {
			// A general check such as `make check` may have been a test run.
			outranks := rank(e.Kind) >= rank(best.Kind) || e.Kind == note.General && best.Scope != note.Full
			if e.ID == lostID || e.Result == note.Failed && outranks {
				return note.Stale, slices.Insert(slices.Delete(ranked, i, i+1), 0, e)
			}
		}
	}
	return best.Result, ranked
}

func prefer(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return -1
	}
	return 1
}

// rank orders the kinds by how much a pass says.
func rank(kind note.Kind) int {
	return slices.Index([]note.Kind{note.Format, note.Lint, note.Build, note.Typecheck, note.AdHoc, note.General, note.Test}, kind)
}

func (e entry) weight() int {
	if e.Scope == note.Full {
		return 2*rank(e.Kind) + 1
	}
	return 2 * rank(e.Kind)
}

// admit adds a check to those that stand, and removes the ones that it settles.
func admit(standing []entry, e entry) []entry {
	standing = slices.DeleteFunc(standing, e.settles)
	if len(standing) >= maxStanding {
		// The last in rank goes, but a failure only when nothing else is left.
		_, ranked := judge(standing, e.Actor, e.Seq)
		slices.SortStableFunc(ranked[1:], func(a, b entry) int { return prefer(a.Result == note.Failed, b.Result == note.Failed) })
		last := ranked[len(ranked)-1].ID
		standing = slices.DeleteFunc(standing, func(old entry) bool { return old.ID == last })
	}
	return append(standing, e)
}

// settles reports whether e leaves nothing for an older check to say.
func (e entry) settles(old entry) bool {
	if old.ID == lostID {
		return e.Result != note.Inconclusive && e.Scope == note.Full && e.Kind == note.Test
	}
	if e.Seq < old.Seq || e.Kind != old.Kind || old.Result == note.Failed && e.omits(old) {
		return false
	}
	edited := e.Seq > old.Seq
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

// omits reports whether old had a build tag, a feature or a variable that e lacks.
// A script that is run in the same way answers for itself, even if its lines have changed.
func (e entry) omits(old entry) bool {
	again := e.Command == old.Command && e.Module == old.Module && e.Filter == old.Filter
	return !e.Has(old.Extras) || !again && !e.Has(old.Implied)
}

// covers reports whether e looked at all that old did.
func (e entry) covers(old entry) bool {
	if e.Filter != "" && e.Filter != old.Filter {
		return false
	}
	for _, path := range old.Paths {
		if !slices.ContainsFunc(e.Paths, func(own string) bool {
			prefix, recursive := strings.CutSuffix(own, "...")
			return own == path || recursive && strings.HasPrefix(path+"/", prefix)
		}) {
			return false
		}
	}
	return true
}
