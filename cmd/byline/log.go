package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
)

const followEvery = 200 * time.Millisecond

func logCommand() *cobra.Command {
	var flags filter
	var list listing
	var last uint
	var follow bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Print the agents' notes, oldest first",
		Long:  "Print the agents' notes, oldest first. With --evidence or --claim, print final answers too.\nWith --team, print the verdicts that teammates share too.",
		Example: `  byline log --since yesterday --project .
  byline log --since 12h --claim contradicted,unbacked
  byline log --follow
  byline log --json | jq 'select(.model == "claude-haiku-5-5")'`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			ctx := cmd.Context()
			f, err := flags.resolve(cmd, h)
			if err != nil {
				return err
			}
			if follow && h.ReadOnly {
				return fmt.Errorf("--follow: %w", errReadOnly(h.Dir))
			}
			if len(f.Evidence) == 0 && len(f.Claims) == 0 {
				f.Kind = journal.Note
			}
			if f, err = sinceLast(ctx, h.Journal, f); err != nil {
				return err
			}
			if err := printLog(cmd, h.Journal, f, last, &list); err != nil {
				return err
			}
			if !follow {
				if list.count == 0 {
					list.sayIfEmpty(cmd, whyEmpty(cmd, h.Journal, f))
				}
				return nil
			}
			for err == nil && ctx.Err() == nil {
				time.Sleep(followEvery)
				if f.Kind == "" {
					_ = h.Import(ctx) // answers wait in the spool; a fault shows in the next query
				}
				if f, err = sinceLast(ctx, h.Journal, f); err == nil && (f.Through > f.After || f.TeamThrough > f.TeamAfter) {
					err = list.print(cmd, h.Journal, h.Journal.Entries(ctx, f, journal.AsWritten))
				}
			}
			if ctx.Err() != nil {
				return nil
			}
			return err
		}),
	}
	flags.entryFlags(cmd)
	flags.verdictFlags(cmd)
	flags.teamFlag(cmd)
	cmd.Flags().UintVarP(&last, "limit", "n", 0, "only the last `N` notes")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing notes as they arrive")
	cmd.Flags().BoolVar(&list.asJSON, "json", false, "print JSON Lines")
	return cmd
}

// sinceLast returns f for the entries that have been stored since it was last used.
func sinceLast(ctx context.Context, j *journal.Journal, f journal.Filter) (_ journal.Filter, err error) {
	f.After = f.Through
	f.TeamAfter = f.TeamThrough
	if f.Through, err = j.LastSeq(ctx); err == nil && f.Team {
		f.TeamThrough, err = j.LastTeamSeq(ctx)
	}
	// A bound of zero would select everything, and one that fell would repeat entries.
	f.Through = cmp.Or(max(f.Through, f.After), -1)
	f.TeamThrough = cmp.Or(max(f.TeamThrough, f.TeamAfter), -1)
	return f, err
}

// whyEmpty points to the final answers, if those are all that f selects.
func whyEmpty(cmd *cobra.Command, j *journal.Journal, f journal.Filter) string {
	if f.Kind == "" {
		return "No note or answer matches."
	}
	f.Kind = journal.Answer
	answers, _ := j.Latest(cmd.Context(), f, 1)
	if len(answers) == 0 {
		return "No notes."
	}
	message := "No notes, but there are final answers: `byline show " + answers[0].ID + "` prints the latest"
	if f.Agent != "" {
		return message + ", and `byline search --agent " + plain.Line(f.Agent) + "` lists them."
	}
	return message + ", and `byline search` finds the others."
}

func printLog(cmd *cobra.Command, j *journal.Journal, f journal.Filter, last uint, list *listing) error {
	if last == 0 {
		return list.print(cmd, j, j.Entries(cmd.Context(), f, journal.OldestFirst))
	}
	entries, err := j.Latest(cmd.Context(), f, int(last))
	if err != nil {
		return err
	}
	return list.print(cmd, j, func(yield func(journal.Entry, error) bool) {
		for _, e := range slices.Backward(entries) {
			if !yield(e, nil) {
				return
			}
		}
	})
}
