package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/status"
	"github.com/byline-dev/byline/internal/journal"
)

func showCommand() *cobra.Command {
	var asJSON, full bool
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show who said something, what they had checked, and on which code",
		Long: `Show a note or a final answer with its agent, parents, checks, code and signature.
Given a DID, a handle, or a session's or a subagent's id, show that agent's
timeline. A unique prefix is enough, and teammates' ids and URIs work too. Given a commit, show its report.`,
		Example: `  byline show 4k2xq7ab
  byline show did:plc:z72i --json
  byline show HEAD`,
		Args: cobra.ExactArgs(1),
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			ctx := cmd.Context()
			out := cmd.OutOrStdout()
			found, err := history.FindAnyone(ctx, h.Journal, args[0])
			if errors.Is(err, history.ErrUnknown) {
				return showCommit(cmd, h, args[0], asJSON, err)
			} else if err != nil {
				return err
			}
			if found.Agent != nil {
				return showAgent(cmd, h, *found.Agent, asJSON)
			}
			claim, err := history.ClaimOf(ctx, h, *found.Entry)
			if err != nil {
				return err
			}
			if asJSON {
				return render.JSONLine(out, claim)
			}
			render.To(out, render.StyleFor(out)).Claim(claim, full)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&full, "full", false, "print a long answer whole")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func showAgent(cmd *cobra.Command, h *app.Home, agent journal.Agent, asJSON bool) error {
	out := cmd.OutOrStdout()
	timeline, err := status.TimelineOf(cmd.Context(), h, agent)
	if err != nil {
		return err
	}
	if asJSON {
		return render.JSONLine(out, timeline)
	}
	printer := render.To(out, render.StyleFor(out))
	if timeline.Session != nil {
		printer.SessionState(*timeline.Session)
	}
	printer.Timeline(timeline.Timeline)
	return nil
}
