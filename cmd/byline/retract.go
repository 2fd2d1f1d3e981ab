package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/plain"
)

func retractCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "retract ID",
		Short: "Take back one note or answer",
		Long: `Remove a note or a final answer from the history, from its server and from later
exports. The log keeps a retracted entry with no text. If its account has been
deleted, that account's archive must go too, and you are asked first.`,
		Example: "  byline retract 4k2xq7ab",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			entry, err := history.FindEntry(cmd.Context(), h.Journal, args[0])
			if err != nil {
				return err
			}
			plan, err := h.PlanRetraction(cmd.Context(), *entry)
			if err != nil {
				return err
			}
			if plan.Warning != "" {
				cmd.PrintErrln(plain.Line(plan.Warning))
				if !yes && !confirm(cmd, "Retract it?") {
					return errors.New("nothing was retracted; answer y, or add --yes")
				}
			}
			done := "Retracted " + entry.ID + "."
			if files, _ := os.ReadDir(h.Dir.Damaged()); len(files) > 0 {
				done += " The files that a repair set aside may still hold it: delete " + plain.Line(h.Dir.Damaged()) + "."
			}
			return reportErasure(cmd, done, h.Retract(cmd.Context(), plan))
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// reportErasure says that a text was taken back, even if work is left, and returns err.
func reportErasure(cmd *cobra.Command, done string, err error) error {
	if _, recorded := errors.AsType[*app.OwedError](err); recorded || err == nil {
		fmt.Fprintln(cmd.OutOrStdout(), done)
		fmt.Fprintln(cmd.OutOrStdout(), app.BeyondRecall)
	}
	return err
}
