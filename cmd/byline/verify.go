package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/ui"
	"github.com/byline-dev/byline/internal/atproto/bundle"
)

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "verify FILE",
		Short:   "Check an export, offline",
		Long:    "Check an export's DIDs, signatures, trees and parent links. It needs no network and no byline home.",
		Example: "  byline verify audit.byline",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := bundle.Verify(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			render.To(cmd.OutOrStdout(), ui.StyleFor(cmd.OutOrStdout())).Report(report)
			if !report.OK() {
				return errors.New(args[0] + " does not verify: it was altered or is incomplete")
			}
			return nil
		},
	}
}
