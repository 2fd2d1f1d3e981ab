package main

import (
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/render"
)

func agentsCommand() *cobra.Command {
	var flags filter
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "agents",
		Short: "Show the agents, and who started whom",
		Example: `  byline agents
  byline agents --since 12h
  byline agents --all --project . --json`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			f, err := flags.resolve(cmd, h)
			if err != nil {
				return err
			}
			all = all || !f.Since.IsZero()
			agents, err := h.Journal.Agents(cmd.Context(), f, all)
			switch {
			case err != nil:
				return err
			case asJSON:
				for _, a := range agents {
					if err := render.JSONLine(cmd.OutOrStdout(), a); err != nil {
						return err
					}
				}
			case len(agents) > 0:
				render.To(cmd.OutOrStdout(), render.StyleFor(cmd.OutOrStdout())).Tree(agents)
			case all:
				cmd.PrintErrln("No agents.")
			default:
				cmd.PrintErrln("No open agents; --all lists closed ones too.")
			}
			return nil
		}),
	}
	flags.agentFlags(cmd)
	flags.teamFlag(cmd)
	flags.sinceFlag(cmd, "only agents that began or spoke from this time on, open or not")
	cmd.Flags().BoolVarP(&all, "all", "a", false, "include closed and deleted agents")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	return cmd
}
