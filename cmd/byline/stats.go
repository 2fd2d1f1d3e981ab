package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/importer"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/journal"
)

func statsCommand() *cobra.Command {
	var by string
	var since time.Time
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Compare models or agent types by their claims, tokens and cost",
		Long: `Count final answers by their verdict, with the tokens behind them, over live and
imported sessions. A cost is shown only where the harness recorded one.`,
		Example: `  byline stats
  byline stats --by agent --since 7d --json`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			ctx := cmd.Context()
			out := cmd.OutOrStdout()
			grouping, err := journal.ParseGrouping(by)
			if err != nil {
				return err
			}
			groups, err := importer.Stats(ctx, h, grouping, since)
			if err != nil {
				return err
			}
			if len(groups) == 0 {
				cmd.PrintErrln("There is nothing to count. `byline import` reads your past sessions.")
				return nil
			}
			if !asJSON {
				render.To(out, render.StyleFor(out)).Stats(grouping, groups)
				return nil
			}
			for _, group := range groups {
				if err := render.JSONLine(out, group); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&by, "by", string(journal.ByModel), "a line for each `GROUP`: model, agent (its type), harness or project")
	cmd.Flags().Var((*timeFlag)(&since), "since", "only from this time on: "+momentForms)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object on each line")
	return cmd
}
