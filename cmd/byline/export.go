package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/base/plain"
)

func exportCommand() *cobra.Command {
	var flags filter
	var path string
	cmd := &cobra.Command{
		Use:   "export --out FILE",
		Short: "Write agents' signed repositories to one file that anyone can verify",
		Long: `Write the signed repositories and DID documents of the chosen agents (by default
all, closed and deleted ones too) and of those who started them. The file holds
only what was published.`,
		Example: `  byline export --out audit.byline
  byline export --session 5b1c --out session.byline`,
		Args: cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
				return errors.New("export needs --out with the name of a regular file")
			}
			f, err := flags.resolve(cmd, h.Journal)
			if err != nil {
				return err
			}
			var done history.Exported
			if err := atomicfile.StreamSync(path, 0o600, func(w io.Writer) error {
				done, err = history.Export(cmd.Context(), h, f, w)
				return err
			}); err != nil {
				return fmt.Errorf("%s was not written: %w", path, err)
			}
			for _, gap := range done.Gaps {
				cmd.PrintErrln(gap)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s to %s\n", plain.Count(done.Repos, "agent"), plain.Line(path))
			return nil
		}),
	}
	flags.agentFlags(cmd)
	cmd.Flags().StringVarP(&path, "out", "o", "", "the `FILE` to write")
	return cmd
}
