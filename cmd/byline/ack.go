package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

func ackCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "ack {ID... | --all}",
		Short: "Take what you have dealt with off the list of what needs you",
		Long: `Acknowledge a note, a final answer, or all that a session needs of you, as the
page's Done button does. Nothing is erased, and a later event puts the session
back on the list.

For a commit, accept that its tests passed after some were removed or skipped,
so that ` + "`byline check`" + ` lets it through, also after an amend or a rebase.

Only a person can do this, so it is refused in an agent's shell.`,
		Example: `  byline ack 4k2xq7ab
  byline ack HEAD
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
			items, named, err := itemsToAcknowledge(cmd, h, ids)
			if err != nil {
				return err
			}
			accepted := 0
			for _, commit := range named {
				count, err := acceptCommit(cmd, h, commit)
				if err != nil {
					return err
				}
				accepted += count
			}
			if err := h.Journal.Acknowledge(cmd.Context(), items...); err != nil {
				return err
			}
			if len(items)+accepted == 0 {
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
// It also returns the commits among the ids. One bad id fails them all.
func itemsToAcknowledge(cmd *cobra.Command, h *app.Home, ids []string) ([]journal.Item, []string, error) {
	list, err := status.Read(cmd.Context(), h, status.Query{Team: true})
	if err != nil {
		return nil, nil, err
	}
	if len(ids) == 0 {
		return status.AllItems(list), nil, nil
	}
	var items []journal.Item
	var commitIDs []string
	for _, id := range ids {
		named, err := status.ItemsNamed(cmd.Context(), h.Journal, list, id)
		if errors.Is(err, history.ErrUnknown) {
			if _, commit, notCommit := resolveCommit(cmd.Context(), id); notCommit == nil {
				commitIDs = append(commitIDs, commit.ID)
				continue
			}
		}
		if err != nil {
			return nil, nil, err
		}
		items = append(items, named...)
	}
	return items, commitIDs, nil
}

// acceptCommit accepts what weakened the tests of a commit, prints it, and returns how many findings that was.
func acceptCommit(cmd *cobra.Command, h *app.Home, id string) (count int, err error) {
	err = withCommit(cmd.Context(), h, id, func(reader *commits.Reader, commit git.Commit) error {
		findings, err := reader.Unaccepted(cmd.Context(), commit)
		if err != nil {
			return err
		}
		if err := reader.Accept(cmd.Context(), findings); err != nil {
			return err
		}
		for _, w := range note.Facts(findings) {
			fmt.Fprintf(cmd.OutOrStdout(), "%.12s acknowledged: the tests %s\n", commit.ID, render.Weakening(w, plain.Line))
		}
		count = len(findings)
		return nil
	})
	return count, err
}
