package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check [REV]",
		Short: "Say whether the tests passed on exactly this commit",
		Long: `Exit 0 only if an agent's full test or check passed on exactly the commit's tree,
and no failure stands on it. The check may have run before or after the commit,
in any worktree or session. Otherwise say why, and exit 1. REV is HEAD by default.`,
		Example: `  byline check
  byline check origin/main`,
		Args: cobra.MaximumNArgs(1),
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			revision := "HEAD"
			if len(args) > 0 {
				revision = args[0]
			}
			return withCommit(cmd.Context(), h, revision, func(reader *commits.Reader, commit git.Commit) error {
				return checkCommit(cmd, reader, commit)
			})
		}),
	}
}

func checkCommit(cmd *cobra.Command, reader *commits.Reader, commit git.Commit) error {
	verdict, err := reader.Verdict(cmd.Context(), commit)
	if err != nil {
		return err
	}
	printer := render.To(cmd.OutOrStdout(), render.StyleFor(cmd.OutOrStdout()))
	printer.Verdict(verdict)
	switch {
	case verdict.Verification.ProvesTests():
		return nil
	case verdict.Verification.Status == note.Failed:
		return fmt.Errorf("a check failed on commit %.12s", commit.ID)
	case verdict.Verification.Status == note.Inconclusive:
		return fmt.Errorf("a check on commit %.12s was inconclusive: have an agent run it again", commit.ID)
	}
	miss, err := reader.NearestPass(cmd.Context(), commit)
	if err != nil {
		return err
	}
	if miss != nil {
		printer.NearMiss(miss)
		return fmt.Errorf("the tests passed on code that differs from commit %.12s in %s: have an agent run them on this commit", commit.ID, plain.Count(len(miss.Differences), "file"))
	}
	return fmt.Errorf("the full tests were never run on commit %.12s, as far as byline saw: have an agent run them", commit.ID)
}
