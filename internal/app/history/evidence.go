package history

import (
	"context"
	"errors"
	"slices"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

const maxRunsShown = 100 // of one session in one workspace

// Evidence returns the ledger's reports that want accepts, each with the journal's
// history of its runs. With an error, it still returns those that it could read.
func Evidence(ctx context.Context, h *app.Home, want func(session, root string) bool) ([]*ledger.Report, error) {
	reports, err := ledger.Open(h.Dir).Reports(want)
	// Reading may have upgraded the ledger, which hands over its history through the spool.
	err = errors.Join(err, h.Import(ctx))
	for _, report := range reports {
		runs, readErr := h.Journal.ChecksOf(ctx, report.Session, report.Root, maxRunsShown)
		err = errors.Join(err, readErr)
		for _, held := range report.Runs {
			if !slices.ContainsFunc(runs, func(run note.Run) bool { return run.ID == held.ID }) {
				runs = append(runs, held) // it stands although it has been pruned
			}
		}
		slices.SortStableFunc(runs, func(a, b note.Run) int { return a.Ended.Compare(b.Ended) })
		for i := range runs {
			runs[i].Terms = ""
			runs[i].Left = ""
		}
		report.Runs = runs
	}
	return reports, err
}

// InProject returns a test for the workspaces at or below dir, and the other
// worktrees of its repository.
func InProject(dir string) func(root string) bool {
	dir = workspace.Real(dir)
	own := workspace.Root(dir)
	repo := git.Locate(dir).Repo
	return func(root string) bool {
		if _, below := workspace.Rel(dir, root); below || root == own {
			return true
		}
		return repo != "" && git.Locate(root).Repo == repo
	}
}
