package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/reconcile/erasure"
)

func redactCommand() *cobra.Command {
	var yes, dryRun bool
	cmd := &cobra.Command{
		Use:   "redact",
		Short: "Remove a text, such as a leaked key, from everything that byline keeps",
		Long: `Read a text from stdin, so that it is in no process list or shell history. Show
where it is and ask, and then mask it throughout the byline home and retract the
notes that hold it. The match is exact, and upper and lower case differ.`,
		Example: `  byline redact
  byline redact --yes < leaked.txt`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // the usual complaint would repeat the text
				return errors.New("give the text on stdin, since an argument shows in the process list and the shell's history")
			}
			return nil
		},
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			input, err := readSecret(cmd)
			if err != nil {
				return fmt.Errorf("cannot read the text: %w", err)
			}
			text, err := erasure.ParseText(string(input))
			if err != nil {
				return err
			}
			plan, err := h.PlanRedaction(cmd.Context(), text)
			if err != nil {
				return err
			}
			render.To(cmd.OutOrStdout(), render.StyleFor(cmd.OutOrStdout())).Redaction(plan)
			if dryRun {
				return nil
			}
			if !yes && !confirmOnTerminal(cmd, "Redact it?") {
				return errors.New("nothing was redacted; answer y on a terminal, or add --yes")
			}
			return reportErasure(cmd, "Redacted.", h.Redact(cmd.Context(), plan))
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only say where the text is")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// readSecret reads all of stdin or, from a terminal, one line that is not shown.
func readSecret(cmd *cobra.Command) ([]byte, error) {
	if !render.IsTerminal(os.Stdin) {
		return io.ReadAll(io.LimitReader(cmd.InOrStdin(), erasure.MaxText+1))
	}
	stdin := int(os.Stdin.Fd())
	echoing, err := term.GetState(stdin)
	if err != nil {
		return nil, err
	}
	defer exitOnInterrupt(cmd, func() { _ = term.Restore(stdin, echoing) })()
	cmd.PrintErr("Text to redact (it is not shown): ")
	defer cmd.PrintErrln()
	return term.ReadPassword(stdin)
}

// confirmOnTerminal is confirm for a command that has used up its stdin.
func confirmOnTerminal(cmd *cobra.Command, question string) bool {
	if !render.IsTerminal(cmd.ErrOrStderr()) {
		return false
	}
	if !render.IsTerminal(os.Stdin) {
		name := "/dev/tty"
		if runtime.GOOS == "windows" {
			name = "CONIN$"
		}
		terminal, err := os.Open(name)
		if err != nil {
			return false
		}
		defer terminal.Close()
		cmd.SetIn(terminal)
	}
	return confirm(cmd, question)
}
