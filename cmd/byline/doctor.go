package main

import (
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/doctor"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	var harnessName, pluginDir string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check that byline works in this directory, and say how to fix it",
		Long: `Check that byline works in this directory, and say how to fix it.

It reads the settings that the harness would read here, then runs the installed
commands through a real stamp and post in a throwaway home. It repairs nothing.
The exit status is 1 if a check fails; a warning leaves it 0.`,
		Example: `  byline doctor
  byline doctor --harness codex
  byline doctor --json
  byline doctor --plugin-dir ~/src/byline`,
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			adapter, err := adapters.Find(harness.Name(harnessName))
			if err != nil {
				return err
			}
			report := doctor.Run(cmd.Context(), adapter, pluginDir)
			if asJSON {
				err = render.JSONLine(cmd.OutOrStdout(), report)
			} else {
				report.Print(cmd.OutOrStdout())
			}
			if err == nil && !report.OK {
				return errReported
			}
			return err
		},
	}
	harnessFlag(cmd, &harnessName)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as one JSON object")
	cmd.Flags().StringVar(&pluginDir, "plugin-dir", "", "also check the plugin that you pass to claude --plugin-dir")
	cobra.CheckErr(cmd.MarkFlagDirname("plugin-dir"))
	return cmd
}
