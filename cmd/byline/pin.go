package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/reconcile"
)

func pinCommand() *cobra.Command {
	return pinning("pin", "Keep an agent's account from deletion and its history from pruning", true)
}

func unpinCommand() *cobra.Command {
	return pinning("unpin", "Let a pinned agent be deleted and pruned again", false)
}

func pinning(name, short string, pinned bool) *cobra.Command {
	return &cobra.Command{
		Use:     name + " DID",
		Short:   short,
		Example: "  byline " + name + " did:plc:z72i",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, r *reconcile.Reconciler, args []string) error {
			agent, err := history.FindAgent(cmd.Context(), r.Journal, args[0])
			if err != nil {
				return err
			}
			if err := r.Journal.Pin(cmd.Context(), agent.DID, pinned); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "%s is %sned (its account is %s)\n", agent.DID, name, agent.Status)
			return nil
		}),
	}
}
