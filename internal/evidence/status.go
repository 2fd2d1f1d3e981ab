package evidence

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/note"
)

const maxPaths = 200 // in a list of changed files

// Snapshot says what the runs have proved of some code, as one agent stands to it.
// The first of these that holds decides its status:
//
//  1. a fresh run failed: failed;
//  2. no run is fresh: stale;
//  3. the weightiest fresh run is inconclusive: inconclusive;
//  4. a run of at least its kind failed, and has not passed since: stale;
//  5. passed.
func (s *State) Snapshot(who note.Actor, code Code) *note.Snapshot {
	v := s.view(who, code)
	snapshot := &note.Snapshot{Root: code.Root, Verification: note.Verification{Status: note.Unverified}}
	snapshot.Checks = v.ranked(v.standing())
	if len(snapshot.Checks) == 0 {
		return snapshot
	}
	// Another session's failure does not take back what this one saw pass. It still counts against a claim, and a commit.
	if first := snapshot.Checks[0]; first.Result != note.Passed && !v.isOfSession(first) {
		own := &view{state: s, who: who, code: code}
		own.runs = slices.DeleteFunc(slices.Clone(v.runs), func(run note.Run) bool { return !v.isOfSession(run) })
		if ranked := own.ranked(own.standing()); len(ranked) > 0 && ranked[0].Result == note.Passed && isCurrent(ranked[0]) {
			snapshot.Checks = ranked
		}
	}
	deciding := snapshot.Checks[0]
	snapshot.Verification = verificationOf(deciding, who)
	snapshot.Unseen = cmp.Or(deciding.Unseen, code.Unseen)
	snapshot.Tree = code.Tree
	if deciding.Freshness == note.Fresh {
		// The result is signed beside this tree, so it holds nothing that the check did not run on.
		snapshot.Tree = deciding.Tree
		return snapshot
	}
	differences, known := v.differencesSince(deciding)
	if !known {
		differences = v.editedSince(deciding)
	}
	for _, d := range differences[:min(len(differences), maxPaths)] {
		snapshot.Edited = append(snapshot.Edited, d.Path)
	}
	return snapshot
}

func verificationOf(run note.Run, who note.Actor) note.Verification {
	v := note.Verification{Status: run.Result, Kind: run.Kind, Scope: run.Scope, Command: run.Command, Own: new(run.Is(who))}
	v.Tests = run.Kind == note.General && run.Tests == note.WithTests
	v.Weakened = slices.ContainsFunc(run.Weakened, note.Weakening.IsGap)
	if run.Freshness != note.Fresh {
		v.Status = note.Stale
		v.Was = run.Result
		v.ProseOnly = run.Freshness == note.ProseOnly
	}
	return v
}

// standing returns the runs that no later one has settled, repeated or overruled, oldest first.
func (v *view) standing() []note.Run {
	failures := v.failures()
	var standing []note.Run
	for i, run := range v.runs {
		stands := !slices.ContainsFunc(v.runs[i+1:], func(later note.Run) bool { return v.replaces(later, run) })
		if run.Result == note.Failed {
			// After an edit, another command of the same kind and reach will do.
			stands = slices.ContainsFunc(failures, func(f failure) bool {
				return f.run == &v.runs[i] && (f.answered == no || isCurrent(run))
			})
		}
		if stands {
			standing = append(standing, v.withAttempts(run))
		}
	}
	return standing
}

// replaces reports whether a later run leaves nothing to say for one that did not fail.
func (v *view) replaces(later, run note.Run) bool {
	if closeness(later) < closeness(run) && !v.isNear(later) {
		return false
	}
	if later.NeverStarted {
		return run.NeverStarted && sameCheck(later, run)
	}
	if run.Result == note.Inconclusive {
		return v.resolves(later, run)
	}
	if later.Result == note.Passed {
		// Each agent keeps its own pass, until an edit.
		repeats := later.Command == run.Command && covers(whole(&later), whole(&run), false) == yes
		return repeats && !v.isNear(later) && (later.Is(run.Actor) || !isCurrent(run))
	}
	if later.Result == note.Failed && !v.isNear(later) {
		return sameCheck(later, run)
	}
	return rank(later) >= rank(run) // a pass may not stand in for a run whose result is unknown
}

// resolves reports whether a later run says what an inconclusive one did not.
func (v *view) resolves(later, unknown note.Run) bool {
	if sameCheck(later, unknown) {
		return true
	}
	if later.Result != note.Passed {
		return false
	}
	if unknown.NeverStarted {
		return rank(later) >= rank(unknown)
	}
	return slices.ContainsFunc(append(partsOf(&later), whole(&later)), func(p part) bool {
		return covers(p, whole(&unknown), true) >= maybe
	})
}

// withAttempts marks a pass as a flake if the same check has also failed on the same code.
func (v *view) withAttempts(run note.Run) note.Run {
	if run.Result != note.Passed || !isCurrent(run) {
		return run
	}
	attempts := 0
	passes := 0
	for i, other := range v.runs {
		if other.Result == note.Inconclusive || !sameCode(&v.runs[i], &run) {
			continue
		}
		if other.Result == note.Failed && Settles(run, other) {
			attempts++
		}
		if other.Result == note.Passed && sameCheck(other, run) && !other.Cached {
			attempts++
			passes++
		}
	}
	if passes < attempts {
		run.Attempts = attempts
		run.Passes = passes
	}
	return run
}

// ranked orders the runs that stand, the deciding one first.
func (v *view) ranked(runs []note.Run) []note.Run {
	slices.Reverse(runs) // the latest wins a tie
	isOwn := func(run note.Run) bool { return run.Is(v.who) && run.Freshness == note.Fresh }
	slices.SortStableFunc(runs, func(a, b note.Run) int {
		return cmp.Or(
			closeness(b)-closeness(a),
			prefer(a.Result == note.Failed, b.Result == note.Failed),
			weight(b)-weight(a),
			prefer(a.Result == note.Inconclusive, b.Result == note.Inconclusive),
			prefer(isOwn(a), isOwn(b)))
	})
	if len(runs) == 0 || runs[0].Result != note.Passed {
		return runs
	}
	// A pass may not hide an earlier failure of at least its kind. A general check may have been a test run.
	i := slices.IndexFunc(runs, func(other note.Run) bool {
		outranks := rank(other) >= rank(runs[0]) || other.Kind == note.General && runs[0].Scope != note.Full
		return other.Result == note.Failed && (outranks || v.isNear(other))
	})
	if i > 0 {
		blocker := runs[i]
		runs = slices.Insert(slices.Delete(runs, i, i+1), 0, blocker)
	}
	return runs
}

// closeness orders runs by how near their code is to the code as it is.
func closeness(run note.Run) int {
	return slices.Index([]note.Freshness{note.Outdated, note.ProseOnly, note.Fresh}, run.Freshness)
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

// rank orders runs by how much a pass of their kind says.
func rank(run note.Run) int {
	kind := run.Kind
	if kind == note.General && run.Tests == note.WithTests {
		kind = note.Test
	}
	return slices.Index([]note.Kind{note.Format, note.Lint, note.Build, note.Typecheck, note.AdHoc, note.General, note.Test}, kind)
}

func weight(run note.Run) int {
	if run.Scope == note.Full {
		return 2*rank(run) + 1
	}
	return 2 * rank(run)
}
