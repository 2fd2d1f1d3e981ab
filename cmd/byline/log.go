package main

import (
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
		Long:  "Print the agents' notes, oldest first. With --evidence or --claim, print final answers too.",
		Example: `  byline log --since yesterday --project .
  byline log --since 12h --claim contradicted,unbacked
  byline log --follow
  byline log --json | jq 'select(.model == "claude-haiku-5-5")'`,
		Args: cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			ctx := cmd.Context()
			f, err := flags.resolve(cmd, h.Journal)
			if err != nil {
				return err
			}
			if len(f.Evidence) == 0 && len(f.Claims) == 0 {
				f.Kind = journal.Note
			}
			if f.Through, err = h.Journal.LastSeq(ctx); err != nil {
				return err
			}
			if f.Through > 0 {
				if err := printLog(cmd, h.Journal, f, last, &list); err != nil {
					return err
				}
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
				f.After = f.Through
				if f.Through, err = h.Journal.LastSeq(ctx); err == nil && f.Through > f.After {
					err = list.print(cmd, h.Journal.Entries(ctx, f, journal.AsWritten))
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
	cmd.Flags().UintVarP(&last, "limit", "n", 0, "only the last `N` notes")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing notes as they arrive")
	cmd.Flags().BoolVar(&list.asJSON, "json", false, "print JSON Lines")
	return cmd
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
		return list.print(cmd, j.Entries(cmd.Context(), f, journal.OldestFirst))
	}
	entries, err := j.Latest(cmd.Context(), f, int(last))
	if err != nil {
		return err
	}
	return list.print(cmd, func(yield func(journal.Entry, error) bool) {
		for _, e := range slices.Backward(entries) {
			if !yield(e, nil) {
				return
			}
		}
	})
}
