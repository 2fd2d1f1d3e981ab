package main

import (
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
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
		Example: `  byline log --since yesterday --project .
  byline log --follow
  byline log --json | jq 'select(.verification.status == "failed")'`,
		Args: cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			ctx := cmd.Context()
			f, err := flags.resolve(cmd, h.Journal)
			if err != nil {
				return err
			}
			f.Kind = journal.Note
			if f.Through, err = h.Journal.LastSeq(ctx); err != nil {
				return err
			}
			if f.Through > 0 {
				if err := printLog(cmd, h.Journal, f, last, &list); err != nil {
					return err
				}
			}
			if !follow {
				list.sayIfEmpty(cmd, "No notes.")
				return nil
			}
			for err == nil && ctx.Err() == nil {
				time.Sleep(followEvery)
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
	cmd.Flags().UintVarP(&last, "limit", "n", 0, "only the last `N` notes")
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing notes as they arrive")
	cmd.Flags().BoolVar(&list.asJSON, "json", false, "print JSON Lines")
	return cmd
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
