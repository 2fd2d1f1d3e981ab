package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/journal"
)

func ackCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "ack {ID... | --all}",
		Short: "Take what you have dealt with off the list of what needs you",
		Long: `Acknowledge a note, a final answer, or all that a session needs of you, as the
page's Done button does. Nothing is erased, and a later event puts the session
back on the list. Only a person can do this, so it is refused in an agent's shell.`,
		Example: `  byline ack 4k2xq7ab
  byline ack --all`,
		Args: func(_ *cobra.Command, ids []string) error {
			if all == (len(ids) > 0) {
				return errors.New("give either the ids that `byline status` shows, or --all")
			}
			return nil
		},
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, ids []string) error {
			if adapters.InShell() {
				return errors.New("only a person can acknowledge, and this is an agent's shell: run `byline ack` in a terminal of your own")
			}
			items, err := itemsToAcknowledge(cmd, h, ids)
			if err != nil {
				return err
			}
			if err := h.Journal.Acknowledge(cmd.Context(), items...); err != nil {
				return err
			}
			if len(items) == 0 {
				cmd.PrintErrln("There was nothing to acknowledge.")
			}
			for _, item := range items {
				fmt.Fprintf(cmd.OutOrStdout(), "%s acknowledged: %s\n", plain.Line(item.Subject), item.Need)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "everything that is on the list now")
	return cmd
}

// itemsToAcknowledge returns the open items that ids name or, with no id, all of them.
// One bad id fails them all.
func itemsToAcknowledge(cmd *cobra.Command, h *app.Home, ids []string) ([]journal.Item, error) {
	list, err := status.Read(cmd.Context(), h, status.Query{Team: true})
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return status.AllItems(list), nil
	}
	var items []journal.Item
	for _, id := range ids {
		named, err := status.ItemsNamed(cmd.Context(), h.Journal, list, id)
		if err != nil {
			return nil, err
		}
		items = append(items, named...)
	}
	return items, nil
}
