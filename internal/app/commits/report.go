package commits

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// Report is who made a commit, and what was checked on it. Its JSON is that of
// `byline report --json`.
type Report struct {
	Verdict
	Agents []*Author `json:"agents"`
	// Unattributed are the changed files in which no agent's edit was found.
	Unattributed []string `json:"unattributed,omitempty"`
	// Runs are what outside systems said of the commit. A model chose each run, so none counts in Verdict.
	Runs []RunResult `json:"runs,omitempty"`
	// TeamClaims are the last claims that teammates' agents made on its tree. None counts in Verdict.
	TeamClaims []journal.Entry `json:"team_claims,omitempty"`
}

// RunResult is how an outside run ended.
type RunResult struct {
	journal.Run
	Status note.RunStatus `json:"status"`
}

// Author is an agent that changed some of a commit's files.
type Author struct {
	journal.Agent
	Model string   `json:"model,omitempty"`
	Files []string `json:"files"`
	// LastClaim is what it said of this code or, failing that, said last after its edits.
	LastClaim *journal.Entry `json:"last_claim,omitempty"`

	actor     note.Actor
	firstEdit time.Time
}

// Reports returns a report for each commit.
func (r *Reader) Reports(ctx context.Context, commits []git.Commit) ([]Report, error) {
	changes, err := r.repo.Changes(ctx, commits)
	if err != nil {
		return nil, err
	}
	reports := make([]Report, len(commits))
	for i, commit := range commits {
		if reports[i], err = r.report(ctx, commit, changes[commit.ID]); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

func (r *Reader) report(ctx context.Context, commit git.Commit, changes []git.Change) (Report, error) {
	verdict, err := r.Verdict(ctx, commit)
	if err != nil {
		return Report{}, err
	}
	report := Report{Verdict: verdict, Agents: []*Author{}}
	if report.TeamClaims, err = r.home.Journal.TeamClaimsOn(ctx, commit.Tree); err != nil {
		return Report{}, err
	}
	results, err := r.home.Journal.ResultsOn(ctx, commit.ID)
	if err != nil {
		return Report{}, err
	}
	for _, result := range results {
		report.Runs = append(report.Runs, RunResult{result.Run, result.Status})
	}
	if err := r.creditFiles(ctx, &report, commit, changes); err != nil {
		return Report{}, err
	}
	slices.SortStableFunc(report.Agents, func(a, b *Author) int { return a.firstEdit.Compare(b.firstEdit) })
	for _, author := range report.Agents {
		if err := r.describe(ctx, author, commit.Tree); err != nil {
			return Report{}, err
		}
	}
	return report, nil
}

// maxRenameSearch is how many files a commit may add, and still have each of them
// read in case an agent wrote it under another name. git has such a limit too.
const maxRenameSearch = 1000

// creditFiles gives each changed file to the agents that edited it, or to none.
func (r *Reader) creditFiles(ctx context.Context, report *Report, commit git.Commit, changes []git.Change) error {
	edited, err := r.editedPaths(ctx, changes)
	if err != nil {
		return err
	}
	deleted := deletedAfterEdits(changes, edited)
	newFiles := 0
	for _, change := range changes {
		if change.Before == "" {
			newFiles++
		}
	}
	for _, change := range changes {
		var edits []*authorship.Edit
		mayBeRenamed := change.Before == "" && newFiles <= maxRenameSearch
		if edited[change.Path] || edited[change.OldPath] || mayBeRenamed {
			if edits, err = r.editsIn(ctx, commit, change, deleted); err != nil {
				return err
			}
		}
		if len(edits) == 0 {
			report.Unattributed = append(report.Unattributed, change.Path)
		}
		for _, edit := range edits {
			report.credit(edit, change.Path)
		}
	}
	return nil
}

// credit adds a file to those of an edit's agent.
func (report *Report) credit(edit *authorship.Edit, path string) {
	at := slices.IndexFunc(report.Agents, func(a *Author) bool { return a.actor.Is(edit.Actor) })
	if at < 0 {
		at = len(report.Agents)
		report.Agents = append(report.Agents, &Author{actor: edit.Actor, firstEdit: edit.At})
	}
	author := report.Agents[at]
	if edit.At.Before(author.firstEdit) {
		author.firstEdit = edit.At
	}
	if author.Model == "" {
		author.Model = edit.Model
	}
	if n := len(author.Files); n == 0 || author.Files[n-1] != path {
		author.Files = append(author.Files, path)
	}
}

// describe fills in what the journal knows of an author.
func (r *Reader) describe(ctx context.Context, author *Author, tree string) (err error) {
	if author.Agent, err = r.agent(ctx, author.actor, author.firstEdit); err != nil {
		return err
	}
	claim, err := r.home.Journal.LastClaim(ctx, author.Key, tree, author.firstEdit)
	if errors.Is(err, journal.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	author.LastClaim = &claim
	if author.Model == "" {
		author.Model = claim.Model
	}
	return nil
}

// editsIn returns the edits that made a commit's change to a file. An edit may
// be listed more than once. deleted are the edited files that the commit deleted.
func (r *Reader) editsIn(ctx context.Context, commit git.Commit, change git.Change, deleted []git.Change) ([]*authorship.Edit, error) {
	after, err := r.linesOf(change.After)
	if err != nil {
		return nil, err
	}
	if change.Before == "" {
		earlier, err := r.predecessor(after, deleted)
		if err != nil {
			return nil, err
		}
		change.Before = earlier.Before
		change.OldPath = cmp.Or(earlier.Path, change.OldPath)
	}
	before, err := r.linesOf(change.Before)
	if err != nil {
		return nil, err
	}
	paths, err := r.pathsOf(ctx, commit, change, after)
	if err != nil {
		return nil, err
	}
	added := authorship.Compare(before, after)
	changed := authorship.Gone(before, after)
	for i, line := range after {
		if added[i] {
			changed = append(changed, line.Hash)
		}
	}
	candidates, err := r.home.Journal.EditsOfLines(ctx, r.projects, paths, changed)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	authors, err := r.attribute(ctx, after, paths, candidates)
	if err != nil {
		return nil, err
	}
	var edits []*authorship.Edit
	for i, edit := range authors {
		if edit != nil && added[i] {
			edits = append(edits, edit)
		}
	}
	edits = append(edits, authorship.Removers(before, after, commit.Parents, candidates)...)
	return slices.DeleteFunc(edits, func(edit *authorship.Edit) bool {
		return r.madeAfter(ctx, edit, commit.ID, commit.Time, commit.Parents...)
	}), nil
}

func (r *Reader) linesOf(blob string) ([]authorship.Line, error) {
	content, _, err := r.objects.Read(blob, authorship.MaxFile)
	return authorship.Lines(content), err
}

// pathsOf returns the paths under which agents may have made a change.
func (r *Reader) pathsOf(ctx context.Context, commit git.Commit, change git.Change, lines []authorship.Line) ([]string, error) {
	paths := slices.Compact([]string{change.Path, change.OldPath})
	if change.Before != "" {
		return paths, nil
	}
	former, err := r.formerPaths(ctx, lines, func(path string) (bool, error) {
		if path == change.Path {
			return true, nil
		}
		_, exists, err := r.objects.Read(commit.ID+":"+path, 0)
		return exists, err
	})
	return append(paths, former...), err
}
