package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/app/repair"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
)

func repairCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "repair",
		Short: "Mend a damaged home from the copies that are left",
		Long: `Mend the damage that byline doctor reports: a database or an archive that is
damaged or lost. It keeps each damaged file aside, restores what the other copies
hold, and says what is gone. It changes nothing in a sound home.`,
		Example: `  byline repair`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := home.Find()
			if err != nil {
				return err
			}
			report := repair.Report{Restored: []string{}, Gone: []string{}}
			if dir.Exists() && dir.ReadOnly() {
				return errReadOnly(dir)
			}
			if dir.Exists() {
				report, err = repair.Run(cmd.Context(), dir, home.NewLogger(dir, "repair", cmd.ErrOrStderr()))
			}
			if asJSON {
				return errors.Join(err, render.JSONLine(cmd.OutOrStdout(), report))
			}
			if !printRepair(cmd.OutOrStdout(), report) && err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "Nothing is damaged.")
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as one JSON object")
	return cmd
}

// printRepair reports whether there was anything to print.
func printRepair(w io.Writer, report repair.Report) bool {
	if len(report.Restored)+len(report.Gone) == 0 && report.Aside == "" {
		return false
	}
	section := func(title string, lines []string) {
		if len(lines) > 0 {
			fmt.Fprintln(w, title)
		}
		for _, line := range lines {
			fmt.Fprintln(w, "  "+plain.Line(line))
		}
	}
	section("Restored:", report.Restored)
	section("Gone:", report.Gone)
	if len(report.Gone) == 0 {
		fmt.Fprintln(w, "Nothing is gone.")
	}
	if report.Aside != "" {
		fmt.Fprintf(w, "The damaged files are kept in %s. Delete that folder when you no longer need them.\n", plain.Line(report.Aside))
	}
	return true
}
