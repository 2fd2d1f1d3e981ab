package evidence

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

// Judge applies the status rule to checks that all ran on one tree, oldest first.
// It also returns those that stand, the deciding one first.
func Judge(runs []Finished) (note.Verification, []note.Run) {
	var entries []entry
	for _, run := range runs {
		run.Freshness = note.Fresh
		entries = append(entries, entry{Finished: run})
	}
	v, ranked := judge(standing(entries), note.Actor{})
	return v, checksOf(ranked)
}

// judge is the status rule. The first of these that holds decides:
//
//  1. a fresh check failed: failed;
//  2. no check is fresh: stale;
//  3. the weightiest fresh check is inconclusive: inconclusive;
//  4. a check of at least its kind failed, and has not passed since: stale;
//  5. passed.
//
// It returns the checks with the deciding one first.
func judge(standing []entry, who note.Actor) (v note.Verification, ranked []entry) {
	if len(standing) == 0 {
		return note.Verification{Status: note.Unverified}, nil
	}
	ranked = slices.Clone(standing)
	slices.Reverse(ranked) // the latest wins a tie
	slices.SortStableFunc(ranked, func(a, b entry) int {
		return cmp.Or(
			closeness(b)-closeness(a),
			prefer(a.Result == note.Failed, b.Result == note.Failed),
			b.weight()-a.weight(),
			prefer(a.Result == note.Inconclusive, b.Result == note.Inconclusive),
			prefer(a.Is(who) && a.Freshness == note.Fresh, b.Is(who) && b.Freshness == note.Fresh))
	})
	if i := slices.IndexFunc(ranked, ranked[0].isBlockedBy); i >= 0 {
		blocker := ranked[i]
		ranked = slices.Insert(slices.Delete(ranked, i, i+1), 0, blocker)
	}
	first := ranked[0]
	v = note.Verification{Status: first.Result, Kind: first.Kind, Scope: first.Scope, Command: first.Command, Own: new(first.Is(who))}
	if first.ID == lostID {
		v = note.Verification{Status: first.Result, Own: new(false)}
	}
	if first.Freshness != note.Fresh {
		v.Status, v.Was, v.ProseOnly = note.Stale, first.Result, first.Freshness == note.ProseOnly
	}
	return v, ranked
}

// isBlockedBy reports whether e is a pass that may not hide an earlier failure.
func (e entry) isBlockedBy(other entry) bool {
	// A general check such as `make check` may have been a test run.
	outranks := rank(other.Kind) >= rank(e.Kind) || other.Kind == note.General && e.Scope != note.Full
	return e.Result == note.Passed && (other.ID == lostID || other.Result == note.Failed && outranks)
}

// prefer sorts first the side for which a condition holds.
func prefer(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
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

func checksOf(entries []entry) (checks []note.Run) {
	for _, e := range entries {
		// A snapshot is stored without a scan for secrets.
		e.Args = ""
		e.Output = ""
		checks = append(checks, e.Run)
	}
	return checks
}
