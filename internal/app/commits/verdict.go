package commits

import (
	"context"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/note"
)

// Verdict is what the checks on a commit's tree come to.
type Verdict struct {
	Commit  string `json:"commit"`
	Tree    string `json:"tree"`
	Subject string `json:"subject"`
	// Verification proves the tests when `byline check` accepts the commit.
	Verification note.Verification `json:"verification"`
	// Checks are those that still stand, the deciding one first.
	Checks []Check `json:"checks,omitempty"`
}

// Check is a check, and who ran it.
type Check struct {
	note.Run
	DID       note.DID `json:"did,omitempty"`
	AgentType string   `json:"agent_type,omitempty"`
}

// Verdict judges a commit by the checks that ran on its tree, whenever and
// wherever that was.
func (r *Reader) Verdict(ctx context.Context, commit git.Commit) (Verdict, error) {
	runs, err := r.home.Journal.ChecksOn(ctx, commit.Tree)
	if err != nil {
		return Verdict{}, err
	}
	judged := evidence.OnTree(commit.Tree, runs)
	verdict := Verdict{Commit: commit.ID, Tree: commit.Tree, Subject: commit.Subject, Verification: judged.Verification}
	for _, check := range judged.Checks {
		described, err := r.withRunner(ctx, check)
		if err != nil {
			return Verdict{}, err
		}
		verdict.Checks = append(verdict.Checks, described)
	}
	return verdict, nil
}

func (r *Reader) withRunner(ctx context.Context, check note.Run) (Check, error) {
	runner, err := r.agent(ctx, check.Actor, check.Began)
	check.Freshness = ""
	check.Args = ""
	check.Output = ""
	return Check{check, runner.DID, runner.Type}, err
}

// NearMiss is a full pass on code that is not quite a commit's.
type NearMiss struct {
	Check
	Differences []Difference `json:"differences"`
}

// Difference is a file in which tested code differs from a commit.
type Difference struct {
	Path string `json:"path"`
	// OnlyIn is "tested" or "commit" if the other lacks the file.
	OnlyIn string `json:"only_in,omitempty"`
}

// nearby is how many passes are compared with a commit, from before it and from the end.
const nearby = 10

// NearestPass returns the recent full pass whose code differs least from a
// commit's, or nil if there is none to compare.
func (r *Reader) NearestPass(ctx context.Context, commit git.Commit) (*NearMiss, error) {
	var passes []note.Run
	for _, before := range []time.Time{commit.Time.Add(time.Second), time.Now()} {
		some, err := r.home.Journal.FullPasses(ctx, r.repo.Project, before, nearby)
		if err != nil {
			return nil, err
		}
		passes = append(passes, some...)
	}
	var nearest *NearMiss
	compared := map[string]bool{commit.Tree: true}
	for _, pass := range passes {
		if compared[pass.Tree] {
			continue
		}
		compared[pass.Tree] = true
		differences, known := r.differences(ctx, pass.Tree, commit.Tree)
		if !known || nearest != nil && len(differences) >= len(nearest.Differences) {
			continue
		}
		check, err := r.withRunner(ctx, pass)
		if err != nil {
			return nil, err
		}
		nearest = &NearMiss{check, differences}
	}
	return nearest, nil
}

// differences compares two trees. That fails for an old check, whose listing has been swept.
func (r *Reader) differences(ctx context.Context, tested, committed string) (all []Difference, known bool) {
	changes, err := tree.Open(r.home.Dir.Trees()).Changes(ctx, r.repo.Top, tested, committed)
	if err != nil {
		return nil, false
	}
	for _, change := range changes {
		difference := Difference{Path: change.Path}
		if change.To == "" {
			difference.OnlyIn = "tested"
		} else if change.From == "" {
			difference.OnlyIn = "commit"
		}
		all = append(all, difference)
	}
	return all, true
}
