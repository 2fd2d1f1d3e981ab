package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness"
)

func installCommand() *cobra.Command {
	var flags scopeFlags
	var allow, statusLine bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Wire byline's hooks and MCP server into a harness",
		Long: `Wire byline's hooks and MCP server into a harness: ` + harnessTitles() + `.

Only byline's own entries change, and running it again brings them up to date.
The user scope covers all your projects. The project scope is for files that you
commit, and the local scope is for you alone in this project.`,
		Example: `  byline install --allow --statusline
  byline install --harness codex --allow
  byline install --scope project --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			job, err := flags.newJob()
			if err != nil {
				return err
			}
			if statusLine && job.Harness.Name() != harness.ClaudeCode {
				return fmt.Errorf("--statusline is for Claude Code: %s cannot run a command for its status line", job.Harness.Profile().Title)
			}
			job.StatusLine = statusLine
			job.Allow = allow
			job.Programs = install.OnPath
			if job.Scope != install.Project {
				if job.Programs, err = install.FindPrograms(job.Home); err != nil {
					return err
				}
			}
			undecided := !job.Allowed() && !cmd.Flags().Changed("allow")
			if undecided && !flags.dryRun && canAsk(cmd) {
				job.Allow = confirm(cmd, "Let agents post notes without asking you each time?")
			}
			if install.FromPackage() && !flags.dryRun {
				if _, err := job.Plan(); err != nil {
					return err // a refusal changes no file
				}
				if err := copyPrograms(cmd, job.Home); err != nil {
					return err
				}
			}
			if err := flags.run(cmd, job, "Already installed"); err != nil {
				return err
			}
			if !flags.dryRun {
				check := install.Command("doctor", job.Harness.Name(), install.User)
				fmt.Fprintf(cmd.ErrOrStderr(), "Start a new %s session to use it. `%s` checks the result.\n", job.Harness.Profile().Title, check)
			}
			if !cmd.Flags().Changed("harness") {
				for _, other := range job.OtherHarnesses() {
					fmt.Fprintf(cmd.ErrOrStderr(), "You also have %s. `%s` wires byline into it.\n", other.Profile().Title, install.Command("install", other.Name(), install.User))
				}
			}
			if flags.dryRun {
				return nil
			}
			return offerImport(cmd)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&allow, "allow", false, "let agents post notes without a permission prompt")
	cmd.Flags().BoolVar(&statusLine, "statusline", false, "show the checks in Claude Code's status line, beside any line that you have")
	return cmd
}

// scopeFlags is what install and uninstall share.
type scopeFlags struct {
	harness string
	scope   string
	dryRun  bool
}

func (f *scopeFlags) newJob() (*install.Job, error) {
	return install.NewJob(harness.Name(f.harness), install.Scope(f.scope))
}

func (f *scopeFlags) register(cmd *cobra.Command) {
	harnessFlag(cmd, &f.harness)
	cmd.Flags().StringVar(&f.scope, "scope", string(install.User), "which settings to edit: user, project or local")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "print the changes and make none")
	cmd.ValidArgsFunction = cobra.NoFileCompletions
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("scope", cobra.FixedCompletions([]cobra.Completion{
		cobra.CompletionWithDesc(string(install.User), "you, in every project"),
		cobra.CompletionWithDesc(string(install.Project), "everyone who shares this project"),
		cobra.CompletionWithDesc(string(install.Local), "you, in this project"),
	}, cobra.ShellCompDirectiveNoFileComp)))
}

// run applies the job, or prints its diff, and says what is left for the user to do.
func (f *scopeFlags) run(cmd *cobra.Command, job *install.Job, unchanged string) error {
	edits, err := job.Plan()
	if err == nil && len(edits) > 0 && !f.dryRun {
		edits, err = job.Apply(cmd.Context())
	}
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if f.dryRun && len(edits) == 0 {
		out = cmd.ErrOrStderr() // the diff is empty
	}
	if len(edits) == 0 {
		fmt.Fprintf(out, "%s in the %s scope: nothing to change.\n", unchanged, job.Scope)
	}
	for _, edit := range edits {
		if f.dryRun {
			fmt.Fprint(out, plain.Block(edit.Diff()))
		} else {
			fmt.Fprintln(out, plain.Block(edit.Outcome()))
		}
	}
	for _, note := range job.Notes() {
		fmt.Fprintln(cmd.ErrOrStderr(), plain.Line(note))
	}
	return nil
}

func canAsk(cmd *cobra.Command) bool {
	return render.IsTerminal(cmd.InOrStdin()) && render.IsTerminal(cmd.ErrOrStderr())
}

// confirm asks a question. An interrupt ends the program, which has changed nothing yet.
func confirm(cmd *cobra.Command, question string) bool {
	defer exitOnInterrupt(cmd, func() {})()
	return render.Confirm(cmd.InOrStdin(), cmd.ErrOrStderr(), question)
}

// exitOnInterrupt makes an interrupt tidy up and end the program, until stop is called.
func exitOnInterrupt(cmd *cobra.Command, tidy func()) (stop func() bool) {
	return context.AfterFunc(cmd.Context(), func() {
		tidy()
		fmt.Fprintln(cmd.ErrOrStderr())
		os.Exit(1)
	})
}
