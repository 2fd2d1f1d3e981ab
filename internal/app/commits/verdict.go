package commits

import (
	"context"
	"slices"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

// Verdict is what the checks on a commit's tree come to.
type Verdict struct {
	Commit  string `json:"commit"`
	Tree    string `json:"tree"`
	Subject string `json:"subject"`
	// OK says whether `byline check` accepts the commit, and Reason why or why not.
	OK           bool              `json:"ok"`
	Reason       string            `json:"reason"`
	Verification note.Verification `json:"verification"`
	// Checks are those that still stand, the deciding one first.
	Checks   []Check          `json:"checks,omitempty"`
	Weakened []note.Weakening `json:"weakened,omitempty"`
}

// Check is a run, and who ran it.
type Check struct {
	note.Run
	DID       note.DID `json:"did,omitempty"`
	AgentType string   `json:"agent_type,omitempty"`
}

// Verdict judges a commit by the checks that ran on its tree, whenever and wherever that was.
func (r *Reader) Verdict(ctx context.Context, commit git.Commit) (Verdict, error) {
	runs, err := r.runsOn(ctx, commit)
	if err != nil {
		return Verdict{}, err
	}
	weakened, err := r.weakenedIn(ctx, runs)
	if err != nil {
		return Verdict{}, err
	}
	judged := evidence.OnTree(commit.Tree, runs)
	judged.Verification.Weakened = slices.ContainsFunc(weakened, note.Weakening.IsGap)
	verdict := Verdict{Commit: commit.ID, Tree: commit.Tree, Subject: commit.Subject, Verification: judged.Verification}
	for _, run := range judged.Checks {
		check, err := r.withRunner(ctx, run)
		if err != nil {
			return Verdict{}, err
		}
		verdict.Checks = append(verdict.Checks, check)
	}
	verdict.Weakened = note.Facts(weakened)
	objection, err := r.objection(ctx, commit, judged, verdict.Weakened)
	verdict.OK = objection == "" && err == nil
	verdict.Reason = objection
	if verdict.OK {
		verdict.Reason = "the tests passed on this code"
	}
	return verdict, err
}

// runsOn returns the runs that count for a commit, oldest first.
func (r *Reader) runsOn(ctx context.Context, commit git.Commit) ([]note.Run, error) {
	runs, err := r.home.Journal.ChecksOn(ctx, commit.Tree)
	if err != nil {
		return nil, err
	}
	equal, err := r.runsOnEqualTrees(ctx, commit)
	runs = append(runs, equal...)
	slices.SortStableFunc(runs, func(a, b note.Run) int { return a.Ended.Compare(b.Ended) })
	return runs, err
}

func (r *Reader) withRunner(ctx context.Context, run note.Run) (Check, error) {
	runner, err := r.agent(ctx, run.Actor, run.Began)
	run.Freshness = ""
	run.Args = ""
	run.Output = ""
	run.Terms = ""
	run.Left = ""
	run.Weakened = note.Facts(run.Weakened)
	return Check{Run: run, DID: runner.DID, AgentType: runner.Type}, err
}
