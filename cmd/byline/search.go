package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/journal"
)

// screenful is how many matches a person is shown unless they ask for more.
const screenful = 20

func searchCommand() *cobra.Command {
	var flags filter
	var list listing
	cmd := &cobra.Command{
		Use:   "search [TEXT]",
		Short: "Find notes and final answers, newest first",
		Long: `Find the notes and final answers that contain every word of TEXT, whatever
its case and accents. A word may also be in the session's title, the agent's
task or the branch. Words in double quotes must stand together. Nothing else
is syntax: stars and the word OR stand for themselves. With a filter, TEXT may be left out.`,
		Example: `  byline search migration
  byline search "tests pass" --since 7d --project .
  byline search '"safe to deploy"'
  byline search --claim contradicted
  byline search -- --force`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && !flags.anyGiven() {
				return errors.New("give the text to search for, or a filter such as --claim")
			}
			return nil
		},
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			f, err := flags.resolve(cmd, h)
			if err != nil {
				return err
			}
			f.Text = strings.TrimSpace(strings.Join(args, " "))
			if f.Text == "" && !flags.anyGiven() {
				return errors.New("the text to search for is empty")
			}
			list.query = f.Text
			if !list.asJSON && !cmd.Flags().Changed("limit") {
				list.limit = screenful
			}
			if err := list.print(cmd, h.Journal, h.Journal.Entries(cmd.Context(), f, journal.NewestFirst)); err != nil {
				return err
			}
			list.sayIfEmpty(cmd, "No note or answer matches.")
			if list.more && !cmd.Flags().Changed("limit") {
				cmd.PrintErrln("There are older matches; --limit 0 prints them all.")
			}
			return nil
		}),
	}
	flags.entryFlags(cmd)
	flags.verdictFlags(cmd)
	flags.teamFlag(cmd)
	cmd.Flags().UintVarP(&list.limit, "limit", "n", 0, "at most `N` matches, or 0 for all (default 20; all with --json)")
	cmd.Flags().BoolVar(&list.asJSON, "json", false, "print JSON Lines")
	return cmd
}
