// Command byline records which coding agent said what, and answers
// questions about it afterwards. Results go to stdout; all else goes to stderr.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/base/version"
	"github.com/byline-dev/byline/internal/home"
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("already reported")

func main() {
	// Libraries fill most of the first 4 MB as they start, so a short command would pay for a collection.
	debug.SetGCPercent(200)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	if err := rootCommand().ExecuteContext(ctx); errors.Is(err, home.ErrWorkQueued) {
		os.Exit(home.SyncNotNeeded)
	} else if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		if !errors.Is(err, errReported) {
			fmt.Fprintln(os.Stderr, "byline:", plain.Block(err.Error()))
		}
		if sqlite.IsDamage(err) {
			fmt.Fprintln(os.Stderr, "byline: a database is damaged; run `byline repair`")
		}
		if disk.IsFull(err) {
			fmt.Fprintln(os.Stderr, "byline: the disk is full; free some space, and try again")
		}
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "byline",
		Short: "Know which coding agent said what, and whether it had checked",
		Example: `  byline import            # how often was "tests pass" true in your past sessions?
  byline install --allow   # once
  byline status            # which sessions need you, and whose "tests pass" is false
  byline show 4k2x         # who said it, and what they had checked
  byline check             # did the tests pass on exactly this commit?`,
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,

		PersistentPreRun: upgradeHooks,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	group("Start here:", importCommand(), demoCommand(), installCommand(), statusCommand(), ackCommand(), showCommand(), checkCommand(), runCommand())
	group("Ask what agents said:", searchCommand(), logCommand(), statsCommand(), agentsCommand(), evidenceCommand(), serveCommand())
	group("Go from the code to its agents, and prove it:", reportCommand(), blameCommand(), publishCommand(), exportCommand(), verifyCommand())
	group("Manage:", doctorCommand(), repairCommand(), reviewCommand(), runsCommand(), syncCommand(), pinCommand(), unpinCommand(), pruneCommand(), retractCommand(), redactCommand(), webhookCommand(), uninstallCommand())
	root.AddCommand(mcpCommand(), statuslineCommand(), wakeCommand(), versionCommand())
	addUsageHints(root)
	return root
}

// addUsageHints follows a complaint about arguments with the command's usage.
func addUsageHints(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w; usage: %s", err, cmd.UseLine())
			}
			return nil
		}
	}
	for _, sub := range cmd.Commands() {
		addUsageHints(sub)
	}
}
