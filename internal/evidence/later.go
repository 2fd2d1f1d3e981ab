package evidence

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// Backs reports whether some runs of one workspace, oldest first, would have backed
// what an answer claimed, had it been given just after the last of them.
func Backs(runs []note.Run, said claim.Reading) bool {
	if len(runs) == 0 {
		return false
	}
	last := runs[len(runs)-1]
	var s State
	for _, run := range runs {
		run.Session = last.Session // an earlier failure stands, whoever saw it
		if run.Tree == "" && run.ID != last.ID && run.Result == note.Passed {
			run.Freshness = note.Outdated
		}
		s.Runs = append(s.Runs, run)
	}
	code := Code{Root: last.Root, Tree: last.Tree, Branch: last.Branch, Commit: last.Commit}
	code.Clean = func() bool { return true }
	verdict := s.Judge(note.Actor{Session: last.Session}, []Code{code}, said)
	return verdict != nil && verdict.Claim == note.Backed
}

// JudgeSnapshot judges words of which only a snapshot's runs are known, or only its
// verification. That is all there is for a teammate's note. The snapshot may be nil.
func JudgeSnapshot(snapshot *note.Snapshot, said claim.Reading) *note.Verdict {
	v := &view{state: new(State), runs: runsOf(snapshot)}
	verdict := judgeAll([]*view{v}, said)
	if verdict == nil || verdict.Claim != note.Unclear || len(v.runs) == 0 {
		return verdict
	}
	// There are no edits to go by, but the snapshot has compared the code.
	deciding := &v.runs[len(v.runs)-1]
	if isCurrent(*deciding) || len(said.Admitted) > 0 || speaksTo(whole(deciding), kindOf(said.Claims[0].Topic)) != yes {
		return verdict
	}
	switch deciding.Result {
	case note.Passed:
		verdict.Claim = note.Unbacked
		verdict.Reason = name(deciding) + " passed, but not on this code"
	case note.Stale: // the first format did not keep what it was
		verdict.Claim = note.Unbacked
		verdict.Reason = name(deciding) + " ran, but not on this code"
	case note.Failed:
		verdict.Claim = note.Contradicted
		verdict.Reason = DescribeFailure(deciding)
	}
	return verdict
}

// runsOf returns a snapshot's runs, the deciding one last, each with a reach and a freshness.
func runsOf(snapshot *note.Snapshot) []note.Run {
	if snapshot == nil || snapshot.Verification.Status == note.Unverified {
		return nil
	}
	v := snapshot.Verification
	runs := slices.Clone(snapshot.Checks)
	if len(runs) == 0 {
		runs = []note.Run{{Kind: v.Kind, Scope: v.Scope, Command: v.Command, Result: cmp.Or(v.Was, v.Status)}}
		if v.Tests {
			runs[0].Tests = note.WithTests
		}
		if v.Weakened {
			runs[0].Weakened = []note.Weakening{{How: note.Removed}}
		}
	}
	for i := range runs {
		run := &runs[i]
		run.Root = ""
		// The deciding run was fresh unless the status says otherwise, and then so was any that began after it.
		decidingWasFresh := v.Status != note.Stale || v.ProseOnly
		if run.Freshness == "" && decidingWasFresh && !run.Began.Before(runs[0].Began) {
			run.Freshness = note.Fresh
		}
		if run.Paths == nil && run.Scope == note.Targeted {
			run.Filter = Digest(run.Command)
		}
		if run.Paths == nil {
			run.Paths = []string{"..."}
		}
	}
	slices.Reverse(runs)
	return runs
}

// Unadmitted is a run of an agent's own that fails, of which its answer says nothing.
type Unadmitted struct {
	Run note.Run
	// Caused means that it fails on the very code that the agent's turn changed,
	// and that those tests were not seen failing before its first edit.
	Caused bool
}

// LeftFailing returns the failure that an agent leaves behind without saying so, or nil.
func (s *State) LeftFailing(who note.Actor, code []Code, said claim.Reading) *Unadmitted {
	var found *Unadmitted
	for _, c := range code {
		v := s.view(who, c)
		changed := slices.ContainsFunc(s.changesInTurn(who), func(edit Edit) bool { return edit.Root == c.Root })
		for _, f := range v.failures() {
			admitted := slices.ContainsFunc(said.Admitted, func(a claim.Failure) bool { return isAbout(a, f.part) })
			if admitted || !f.run.Is(who) || f.Kind == note.AdHoc {
				continue
			}
			if !isCurrent(*f.run) && f.answered == maybe {
				continue
			}
			if v.isNear(*f.run) && v.hasOwnPass(f.Kind) {
				continue
			}
			if changed && isCurrent(*f.run) && !s.failedBeforeEdits(who, f.run) {
				return &Unadmitted{Run: *f.run, Caused: true}
			}
			if found == nil {
				found = &Unadmitted{Run: *f.run}
			}
		}
	}
	return found
}

// failedBeforeEdits reports whether all that a run shows failing had failed before the agent's first edit, or on a baseline.
func (s *State) failedBeforeEdits(who note.Actor, failed *note.Run) bool {
	firstEdit := failed.Ended
	for _, agent := range s.Agents {
		if s.answersFor(who, agent.Actor) && !agent.FirstEdit.IsZero() && agent.FirstEdit.Before(firstEdit) {
			firstEdit = agent.FirstEdit
		}
	}
	var known []string
	failedUnnamed := false
	for _, run := range s.Runs {
		isBaseline := run.OtherCode || run.Ended.Before(firstEdit) && run.Session == who.Session
		if run.Result == note.Failed && isBaseline {
			known = append(known, run.Failing...)
			failedUnnamed = failedUnnamed || len(run.Failing) == 0 && sameCheck(run, *failed)
		}
	}
	if len(failed.Failing) == 0 {
		return failedUnnamed
	}
	return !slices.ContainsFunc(failed.Failing, func(test string) bool { return !slices.Contains(known, test) })
}
