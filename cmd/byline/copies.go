package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
)

// copyPrograms gives the hooks the running npm package's programs, which may be older than those that they have.
func copyPrograms(cmd *cobra.Command, dir home.Dir) error {
	was := install.CopiedVersion(cmd.Context(), dir)
	if was == "" || was == version.String() {
		return install.CopyPrograms(dir)
	}
	// Other faults of the journal are no reason to keep the hooks from another version.
	if j, err := journal.OpenCopy(cmd.Context(), dir.Journal()); err == nil {
		j.Close()
	} else if errors.Is(err, disk.ErrNewer) {
		return fmt.Errorf("the hooks stay at byline %s, since %s could not read their home: %w", was, version.String(), err)
	}
	if err := install.CopyPrograms(dir); err != nil {
		return err
	}
	cmd.PrintErrf("The hooks now run byline %s, in place of %s. Restart your sessions.\n", version.String(), plain.Line(was))
	return nil
}

// upgradeHooks runs before each command, so that a newer npm package reaches the
// hooks before it migrates the home.
func upgradeHooks(cmd *cobra.Command, _ []string) {
	if dryRun, _ := cmd.Flags().GetBool("dry-run"); dryRun || cmd.Name() == "demo" {
		return // these promise to change nothing
	}
	dir, err := home.Find()
	if err != nil {
		return // a command that needs the home says so
	}
	upgraded, err := install.UpgradeCopies(cmd.Context(), dir)
	if err != nil {
		cmd.PrintErrln("byline: the hooks still run an older version:", plain.Line(err.Error()))
	}
	if upgraded {
		cmd.PrintErrf("The hooks now run byline %s. Restart your sessions.\n", version.String())
	}
}
