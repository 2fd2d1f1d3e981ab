package main

import (
	"bufio"
	"context"
	"io"
	"iter"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/journal"
)

// listing prints entries for log, search and review.
type listing struct {
	asJSON bool
	query  string // show where this is found, instead of the whole text
	limit  uint   // zero for all

	count uint
	more  bool // the limit left some out
}

func (l *listing) print(cmd *cobra.Command, j *journal.Journal, entries iter.Seq2[journal.Entry, error]) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	printer := render.To(out, render.StyleFor(cmd.OutOrStdout()))
	for e, err := range entries {
		if l.more = l.limit > 0 && l.count == l.limit; l.more {
			break
		}
		switch l.count++; {
		case err != nil:
		case l.asJSON:
			err = printJSONEntry(cmd.Context(), out, j, e)
		case l.query != "":
			printer.Match(e, l.query)
		default:
			printer.Entry(e)
		}
		if err != nil {
			out.Flush()
			return err
		}
	}
	return out.Flush()
}

func printJSONEntry(ctx context.Context, out io.Writer, j *journal.Journal, e journal.Entry) error {
	listed, err := history.WithReason(ctx, j, e)
	if err != nil {
		return err
	}
	return render.JSONLine(out, listed)
}

// sayIfEmpty tells a person that there was nothing to list.
func (l *listing) sayIfEmpty(cmd *cobra.Command, message string) {
	if l.count == 0 && !l.asJSON {
		cmd.PrintErrln(message)
	}
}
