package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/status"
)

func statusCommand() *cobra.Command {
	var flags filter
	var all, asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the last day's sessions, those that need you first",
		Long: `Show the sessions of the last day, and any that is still open. First come those
that need you: they wait for your permission or answer, hit an API error, died,
made a false claim, left a check failing or are stuck on one. Those stay,
however old, until that is mended or ` + "`byline ack`" + ` says that you have dealt with it.`,
		Example: `  byline status
  byline status --since 3d --project .
  byline status --json | jq 'select(.activity == "waiting")'`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			ctx := cmd.Context()
			out := cmd.OutOrStdout()
			f, err := flags.resolve(cmd, h)
			if err != nil {
				return err
			}
			sessions, err := status.Read(ctx, h, status.Query{Since: f.Since, Project: f.Project, Team: f.Team, Label: f.Label})
			switch {
			case err != nil:
				return err
			case asJSON:
				for _, s := range sessions {
					if err := render.JSONLine(out, s); err != nil {
						return err
					}
				}
				return nil
			case len(sessions) == 0 && !f.Team:
				_, err = fmt.Fprintln(out, noSessions(f.Since))
				return err
			}
			explain := func(item status.Item) string {
				why, err := item.Explain(ctx, h.Journal)
				if err != nil {
					return err.Error()
				}
				return why
			}
			printer := render.To(out, render.StyleFor(out))
			own := slices.DeleteFunc(slices.Clone(sessions), func(s status.Session) bool { return s.Team })
			printer.Status(own, sessions[len(own):], explain, all)
			if f.Team {
				printer.TeamStatus(sessions[len(own):], all)
			}
			return nil
		}),
	}
	flags.sinceFlag(cmd, "only sessions heard of from this time on")
	flags.projectFlag(cmd)
	flags.teamFlag(cmd)
	cmd.Flags().BoolVarP(&all, "all", "a", false, "go on past one screen")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	return cmd
}

// noSessions says where else to look, when status has nothing to list.
func noSessions(since time.Time) string {
	text := "Nothing needs your attention: there are no recent sessions."
	if since.IsZero() {
		text += " `--since 7d` looks further back."
	}
	return text + "\nImported sessions are not listed here: `byline log --claim contradicted,unbacked` has their alarms."
}
