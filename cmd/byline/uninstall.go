package main

import (
	"errors"
	"fmt"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
)

func uninstallCommand() *cobra.Command {
	var flags scopeFlags
	var purge, yes bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Take byline out of a harness's settings, and close its accounts",
		Long: `Take byline out of a harness's settings, and close its accounts.

Only byline's own entries are removed. While byline stays wired in another scope,
project or harness, running sessions keep their accounts. Notes and history stay,
unless --purge is given and confirmed.`,
		Example: `  byline uninstall
  byline uninstall --scope project --dry-run
  byline uninstall --purge`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			job, err := flags.newJob()
			if err != nil {
				return err
			}
			job.Remove = true
			if purge = purge && job.Home.Exists(); purge {
				if err := install.CheckHome(job.Home); err != nil {
					return err
				}
				if !yes && !flags.dryRun && !canAsk(cmd) {
					return fmt.Errorf("--purge deletes %s, with every note and archive: confirm it on a terminal, or add --yes", job.Home)
				}
			}
			if err := flags.run(cmd, job, "Not installed"); err != nil {
				return err
			}
			say := func(format string, args ...any) {
				fmt.Fprintln(cmd.ErrOrStderr(), plain.Block(fmt.Sprintf(format, args...)))
			}
			if flags.dryRun {
				if purge {
					nameRemoteAccounts(cmd, job.Home)
					say("--purge would delete %s.", job.Home)
				}
				return nil
			}
			elsewhere := job.StillWired()
			for _, wiring := range elsewhere {
				say("byline is still wired in %s. To end that, %s.", wiring.Path, wiring.Fix)
			}
			left := closeAccounts(cmd, job.Home, len(elsewhere) == 0 || purge && yes)
			if !purge {
				if left != nil {
					return fmt.Errorf("the entries are gone, but work is still owed: %w\nrun `byline uninstall` again once that is put right", left)
				}
				if job.Home.Exists() {
					say("Your data stays in %s. `byline uninstall --purge` deletes it.", job.Home)
				}
				return nil
			}
			if left != nil {
				say("Warning: a server is still owed work, which cannot be done after a purge: %v", left)
			}
			nameRemoteAccounts(cmd, job.Home)
			if !yes && !confirm(cmd, "Delete "+plain.Line(string(job.Home))+", with every note, archive and account key?") {
				return errors.New("the purge was not confirmed, so your data stays")
			}
			if !yes && len(elsewhere) > 0 { // running sessions were spared until the answer
				if left := closeAccounts(cmd, job.Home, true); left != nil {
					say("Warning: this work is abandoned: %v", left)
				}
			}
			if err := install.Purge(job.Home); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Deleted", plain.Line(string(job.Home)))
			if len(elsewhere) > 0 {
				say("The hooks that remain will start a new home there.")
			}
			return nil
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&purge, "purge", false, "also delete the byline home, with all notes and history")
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm --purge without a prompt")
	return cmd
}

// nameRemoteAccounts says which accounts a purge would leave on other servers.
func nameRemoteAccounts(cmd *cobra.Command, dir home.Dir) {
	if !install.Used(dir) {
		return
	}
	h, err := app.Open(cmd.Context(), dir, zerolog.Nop())
	var accounts []journal.Account
	if err == nil {
		defer h.Close()
		accounts, err = h.Journal.RemoteAccounts(cmd.Context())
	}
	if err != nil {
		cmd.PrintErrln("Warning: cannot tell which accounts would stay on other servers:", plain.Block(err.Error()))
		return
	}
	render.To(cmd.ErrOrStderr(), render.StyleFor(cmd.ErrOrStderr())).Stranded(accounts)
}

// closeAccounts closes the accounts of sessions that are over or, with running,
// all of them. The error says what is left.
func closeAccounts(cmd *cobra.Command, dir home.Dir, running bool) error {
	if !install.Used(dir) {
		return nil
	}
	h, err := app.Open(cmd.Context(), dir, home.NewLogger(dir, "uninstall", cmd.ErrOrStderr()))
	if err != nil {
		return err
	}
	defer h.Close()
	if running {
		err = h.Accounts.StopAll()
	}
	return errors.Join(err, h.Sync(cmd.Context()))
}
