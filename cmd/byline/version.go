package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/base/version"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  byline version",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "byline", version.String())
		},
	}
}
