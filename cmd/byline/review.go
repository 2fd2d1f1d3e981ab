package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
)

func reviewCommand() *cobra.Command {
	var list listing
	cmd := &cobra.Command{
		Use:   "review",
		Short: "List, approve or discard the notes that are held for review",
		Long:  "With review = true in a [[server]] table of the config, a note reaches no server\nuntil a person approves it. A draft cannot be edited.",
		Example: `  byline review
  byline review approve 4k2xq7ab
  byline review discard 9mfe`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			if _, err := config.Load(h.Dir.Config()); err != nil {
				cmd.PrintErrln("Warning:", plain.Block(err.Error()))
			}
			err := list.print(cmd, h.Journal, h.Journal.Entries(cmd.Context(), journal.Filter{Status: journal.Held}, journal.OldestFirst))
			list.sayIfEmpty(cmd, "No notes are held for review.")
			return err
		}),
	}
	cmd.Flags().BoolVar(&list.asJSON, "json", false, "print JSON Lines")
	cmd.AddCommand(approveOrDiscardCommand("approve", "Publish held notes as they were written", true), approveOrDiscardCommand("discard", "Keep held notes from ever being published", false))
	return cmd
}

func approveOrDiscardCommand(name, short string, approve bool) *cobra.Command {
	return &cobra.Command{
		Use:     name + " ID...",
		Short:   short,
		Example: "  byline review " + name + " 4k2xq7ab",
		Args:    cobra.MinimumNArgs(1),
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, ids []string) error {
			var errs []error
			for _, id := range ids {
				errs = append(errs, resolve(cmd, h, id, approve))
			}
			// For the webhooks, and a deletion that the draft had postponed.
			_, _ = home.StartSync(h.Dir)
			return errors.Join(errs...)
		}),
	}
}

func resolve(cmd *cobra.Command, h *app.Home, id string, approve bool) error {
	ctx := cmd.Context()
	draft, err := history.FindEntry(ctx, h.Journal, id)
	if err != nil {
		return err
	}
	posted, err := h.Journal.Resolve(ctx, draft.ID, approve, "cli")
	if err != nil {
		return err
	}
	if approve {
		if err := h.Publish(ctx, draft.Agent); err != nil {
			cmd.PrintErrln("It will be published by a later sync:", plain.Line(err.Error()))
		}
		if now, err := h.Journal.Entry(ctx, posted.ID); err == nil && now.Status == journal.Failed {
			return fmt.Errorf("%s was approved, but cannot be published: %s", posted.ID, now.Failure)
		}
	}
	fmt.Fprintln(cmd.OutOrStdout(), posted.ID, posted.Review.Resolution)
	return nil
}
