package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

const noEvidence = "No checks or edits found. They are recorded as agents test and change code."

func evidenceCommand() *cobra.Command {
	var session, folder string
	var asJSON, output bool
	cmd := &cobra.Command{
		Use:   "evidence",
		Short: "Show the checks that agents ran, and the edits since",
		Long: `Show, for each session and workspace, the status that its notes get now, the
checks that it ran and the files edited since the deciding one began. The most
recently active comes last. Arguments, paths and output stay on this machine.`,
		Example: `  byline evidence --project .
  byline evidence --session 22afc9a9 --output
  byline evidence --json | jq .verification`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			cfg, err := config.Load(h.Dir.Config())
			if err != nil {
				return err
			}
			if !cfg.Evidence {
				fmt.Fprintln(cmd.ErrOrStderr(), "The ledger is off: config.toml has evidence = false. Remove that line to record checks.")
				return nil
			}
			inProject := func(string) bool { return true }
			if folder != "" {
				if folder, err = home.ExpandTilde(folder); err == nil {
					folder, err = filepath.Abs(folder)
				}
				if err != nil {
					return err
				}
				inProject = history.InProject(folder)
			}
			reports, err := history.Evidence(cmd.Context(), h, func(id, root string) bool {
				return strings.HasPrefix(id, session) && inProject(root)
			})
			if len(reports) == 0 && err == nil && !asJSON {
				cmd.PrintErrln(noEvidence)
			}
			for _, r := range reports {
				if asJSON {
					err = errors.Join(err, render.JSONLine(cmd.OutOrStdout(), r))
				} else {
					err = errors.Join(err, render.Evidence(cmd.OutOrStdout(), r, output))
				}
			}
			return err
		}),
	}
	inExistingHome := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if dir, err := home.Find(); err == nil && !dir.Exists() {
			cmd.PrintErrln(noEvidence)
			return nil
		}
		return inExistingHome(cmd, args)
	}
	cmd.Flags().StringVar(&session, "session", "", "only this session: its `ID` or the start of it")
	cmd.Flags().StringVar(&folder, "project", "", "only the project that has this `DIR`, with all its worktrees")
	cmd.Flags().BoolVar(&output, "output", false, "show every check's output, not just the deciding failure's")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each session and workspace")
	return cmd
}
