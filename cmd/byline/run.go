package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/base/plain"
)

// exitStatus ends byline with another program's status.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run -- COMMAND...",
		Short: "Run a check yourself, and have it count",
		Long: `Run a command, pass on its output, signals and exit status, and record its checks
as yours. They count for ` + "`byline check`" + ` and for agents' claims, as an agent's do.
byline reads the output, so the command writes to pipes and not to your terminal.`,
		Example: `  byline run -- make test
  byline run -- sh -c 'go vet ./... && go test ./...'`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			status, fault := commits.RunCheck(args, os.Stdin, os.Stdout, os.Stderr)
			if fault != nil {
				cmd.PrintErrln("byline:", plain.Block(fault.Error()))
			}
			if status != 0 {
				return exitStatus(status)
			}
			return nil
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
