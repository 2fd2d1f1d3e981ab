package main

import (
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/mcpserver"
	"github.com/byline-dev/byline/internal/home"
)

func mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "mcp",
		Short:   "Run the MCP server that has the scrobble tool",
		Long:    "Run the MCP server vibescrobble on stdio. The harness starts it; `byline install` sets that up.",
		Example: "  claude mcp add --scope user vibescrobble -- byline mcp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := home.Find()
			if err != nil {
				return err
			}
			return mcpserver.Serve(cmd.Context(), dir, home.NewLogger(dir, "mcp", cmd.ErrOrStderr()))
		},
	}
}
