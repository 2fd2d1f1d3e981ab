package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
)

func pinCommand() *cobra.Command {
	return pinOrUnpinCommand("pin", "Keep an agent's account from deletion and its history from pruning", true)
}

func unpinCommand() *cobra.Command {
	return pinOrUnpinCommand("unpin", "Let a pinned agent be deleted and pruned again", false)
}

func pinOrUnpinCommand(name, short string, pinned bool) *cobra.Command {
	return &cobra.Command{
		Use:     name + " DID",
		Short:   short,
		Example: "  byline " + name + " did:plc:z72i",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			agent, err := history.FindAgent(cmd.Context(), h.Journal, args[0])
			if err != nil {
				return err
			}
			if err := h.Journal.Pin(cmd.Context(), agent.DID, pinned); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is %sned (its account is %s)\n", agent.DID, name, agent.Status)
			return nil
		}),
	}
}
