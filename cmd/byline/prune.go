package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
)

func pruneCommand() *cobra.Command {
	var before time.Time
	var dryRun, yes bool
	cmd := &cobra.Command{
		Use:   "prune --before DATE",
		Short: "Remove older local history",
		Long: `Remove the notes, answers, checks and records of edits from before DATE, and the
agents of which nothing is then left, with their archives. It says what it will
remove and, on a terminal, asks first. It never removes anything queued, held,
pinned or still open, and it changes no server.`,
		Example: `  byline prune --before 2026-10-01 --dry-run
  byline prune --before 90d`,
		Args: cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			if before.IsZero() {
				return errors.New("prune needs --before, such as --before 2026-10-01 or --before 90d")
			}
			p, err := history.PlanPruning(cmd.Context(), h, before)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "To remove, from before %s: %s, %s, and %s with their archives.\n",
				before.Format("2006-01-02 15:04 MST"), plain.Count(p.Notes, "note"), plain.Count(p.Answers, "answer"), plain.Count(len(p.Agents), "agent"))
			if p.Edits+p.Checks > 0 {
				fmt.Fprintf(out, "Also %s and %s, which blame, report and check will no longer know.\n", plain.Count(p.Edits, "edit"), plain.Count(p.Checks, "check"))
			}
			if p.Awaiting > 0 {
				fmt.Fprintf(out, "Kept while their accounts are on a server: %s, with their archives.\n", plain.Count(p.Awaiting, "agent"))
			}
			if dryRun || p.Notes+p.Answers+p.Edits+p.Checks+len(p.Agents) == 0 {
				return nil
			}
			if !yes && render.IsTerminal(cmd.InOrStdin()) && !render.Confirm(cmd.InOrStdin(), cmd.ErrOrStderr(), "Remove them?") {
				return errors.New("nothing was removed")
			}
			if err := p.Apply(cmd.Context(), h); err != nil {
				return err
			}
			fmt.Fprintln(out, "Removed.")
			return nil
		}),
	}
	cmd.Flags().Var((*timeFlag)(&before), "before", momentForms)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say what would be removed")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}
