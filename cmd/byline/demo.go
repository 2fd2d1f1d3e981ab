package main

import (
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/demo"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "See byline at work, in a throwaway home",
		Long: `Drive the real hook and MCP server through a scripted session: a false
"all tests pass", a skipped test, and an honest report. It needs no harness or
network, and touches nothing of yours.`,
		Example: "  byline demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return demo.Run(cmd.Context(), cmd.OutOrStdout()) },
	}
}
