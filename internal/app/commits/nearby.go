package commits

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/tree"
	"github.com/byline-dev/byline/internal/note"
)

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

// recentPasses returns the latest full passes from before a commit and from the end, one for each other tree.
func (r *Reader) recentPasses(ctx context.Context, commit git.Commit) ([]note.Run, error) {
	var passes []note.Run
	seen := map[string]bool{commit.Tree: true}
	for _, before := range []time.Time{commit.Time.Add(time.Second), time.Now()} {
		some, err := r.home.Journal.FullPasses(ctx, r.repo.Project, before, nearby)
		if err != nil {
			return nil, err
		}
		for _, pass := range some {
			if !seen[pass.Tree] {
				seen[pass.Tree] = true
				passes = append(passes, pass)
			}
		}
	}
	return passes, nil
}

// NearestPass returns the recent full pass in a commit's line of work whose
// code differs least from the commit's, or nil if there is none to compare.
func (r *Reader) NearestPass(ctx context.Context, commit git.Commit) (*NearMiss, error) {
	passes, err := r.recentPasses(ctx, commit)
	if err != nil {
		return nil, err
	}
	branches := r.repo.BranchesWith(ctx, commit.ID)
	var nearest *NearMiss
	for _, pass := range passes {
		// Work often begins on the main branch, and gets a branch of its own when it is committed.
		unbranched := pass.Branch == "" || pass.Branch == strings.TrimPrefix(r.main.Name, "origin/")
		if !slices.Contains(branches, pass.Branch) && (!unbranched || !r.repo.Leads(ctx, pass.Commit, commit.ID)) {
			continue
		}
		differences, known := r.differences(ctx, pass.Tree, commit.Tree)
		if !known || len(differences) == 0 {
			continue
		}
		if nearest != nil && len(differences) >= len(nearest.Differences) {
			continue
		}
		check, err := r.withRunner(ctx, pass)
		if err != nil {
			return nil, err
		}
		nearest = &NearMiss{Check: check, Differences: differences}
	}
	return nearest, nil
}

// equalTrees returns the recently checked trees that differ from a commit's only in files that the project lets differ.
func (r *Reader) equalTrees(ctx context.Context, commit git.Commit) ([]string, error) {
	passes, err := r.recentPasses(ctx, commit)
	if err != nil {
		return nil, err
	}
	var trees []string
	earliest := commit.Time
	for _, pass := range passes {
		trees = append(trees, pass.Tree)
		if pass.Ended.Before(earliest) {
			earliest = pass.Ended
		}
	}
	// Where a pass on such a tree counts, so does a failure.
	failed, err := r.home.Journal.TreesThatFailed(ctx, r.repo.Project, earliest, nearby)
	if err != nil {
		return nil, err
	}
	trees = slices.Compact(slices.Sorted(slices.Values(append(trees, failed...))))
	return slices.DeleteFunc(trees, func(id string) bool {
		differences, known := r.differences(ctx, id, commit.Tree)
		return id == commit.Tree || !known || len(differences) > 0
	}), nil
}

// runsOnEqualTrees returns the runs on those trees, as if they had been on the commit's.
func (r *Reader) runsOnEqualTrees(ctx context.Context, commit git.Commit) ([]note.Run, error) {
	if len(r.project.Ignore) == 0 {
		return nil, nil
	}
	trees, err := r.equalTrees(ctx, commit)
	if err != nil {
		return nil, err
	}
	var all []note.Run
	for _, id := range trees {
		runs, err := r.home.Journal.ChecksOn(ctx, id)
		if err != nil {
			return nil, err
		}
		for _, run := range runs {
			if run.Tree != "" {
				run.Tree = commit.Tree
			} else {
				run.Near = commit.Tree
			}
			all = append(all, run)
		}
	}
	return all, nil
}

// differences compares two trees, but for the files that the project lets differ.
// That fails for an old check, whose listing has been swept.
func (r *Reader) differences(ctx context.Context, tested, committed string) (all []Difference, known bool) {
	changes, err := tree.Open(r.home.Dir.Trees()).Changes(ctx, r.repo.Top, tested, committed)
	if err != nil {
		return nil, false
	}
	for _, change := range changes {
		if r.project.Ignores(change.Path) {
			continue
		}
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
