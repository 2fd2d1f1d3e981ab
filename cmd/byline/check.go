package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/note"
)

const runThem = "have an agent run them on this commit, or run them yourself with `byline run -- COMMAND`"

func checkCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check [REV]",
		Short: "Say whether the tests passed on exactly this commit",
		Long: `Exit 0 only if all the tests passed on exactly the commit's tree, no failure
stands on it, and each check that .byline.toml requires has passed too. They may
have run before or after the commit, in any worktree or session. Otherwise say
why, and exit 1. REV is HEAD by default.`,
		Example: `  byline check
  byline check origin/main --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			revision := "HEAD"
			if len(args) > 0 {
				revision = args[0]
			}
			return withCommit(cmd.Context(), h, revision, func(reader *commits.Reader, commit git.Commit) error {
				return checkCommit(cmd, reader, commit, asJSON)
			})
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func checkCommit(cmd *cobra.Command, reader *commits.Reader, commit git.Commit, asJSON bool) error {
	verdict, err := reader.Verdict(cmd.Context(), commit)
	if err != nil {
		return err
	}
	if warning := reader.NoMainBranch(); warning != "" && warning != verdict.Reason {
		cmd.PrintErrln("byline:", warning)
	}
	miss, refusal := explainRefusal(cmd.Context(), reader, commit, verdict)
	if asJSON {
		// Both lists are always there.
		type object struct {
			commits.Verdict
			Checks   []commits.Check  `json:"checks"`
			Weakened []note.Weakening `json:"weakened"`
		}
		whole := object{Verdict: verdict, Checks: append([]commits.Check{}, verdict.Checks...), Weakened: append([]note.Weakening{}, verdict.Weakened...)}
		if err := render.JSONLine(cmd.OutOrStdout(), whole); err != nil {
			return err
		}
		return refusal
	}
	printer := render.To(cmd.OutOrStdout(), render.StyleFor(cmd.OutOrStdout()))
	printer.Verdict(verdict)
	if miss != nil {
		printer.NearMiss(miss)
	}
	return refusal
}

// explainRefusal returns the error with which `check` ends, and the pass on other code that it speaks of, if any.
func explainRefusal(ctx context.Context, reader *commits.Reader, commit git.Commit, verdict commits.Verdict) (*commits.NearMiss, error) {
	v := verdict.Verification
	switch {
	case verdict.OK:
		return nil, nil
	case v.ProvesTests(), reader.HasBadSettings():
		return nil, fmt.Errorf("commit %.12s is not accepted: %s", commit.ID, verdict.Reason)
	case v.Status == note.Passed && v.Weakened:
		return nil, fmt.Errorf("the tests passed on commit %.12s after some were removed or skipped: if that is intended, a person can run `byline ack %.12[1]s`", commit.ID)
	case v.Status == note.Failed, v.Was == note.Failed:
		return nil, fmt.Errorf("a check failed on commit %.12s", commit.ID)
	case v.Status == note.Inconclusive, v.Status == note.Stale:
		return nil, fmt.Errorf("a check on commit %.12s was inconclusive: mend the cause that is given above, and run it again", commit.ID)
	}
	if err := reader.Unrecorded(); err != nil {
		return nil, fmt.Errorf("commit %.12s is not accepted: %w", commit.ID, err)
	}
	miss, err := reader.NearestPass(ctx, commit)
	if err != nil {
		return nil, err
	}
	if miss != nil {
		return miss, fmt.Errorf("the tests passed on code that differs from commit %.12s in %s: %s", commit.ID, plain.Count(len(miss.Differences), "file"), runThem)
	}
	return nil, fmt.Errorf("the full tests were never run on commit %.12s, as far as byline saw: %s", commit.ID, runThem)
}
