package main

import (
	"bufio"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/git"
)

// reportFormat is the flags that say how reports are printed.
type reportFormat struct{ json, markdown, private, dids bool }

func reportCommand() *cobra.Command {
	var format reportFormat
	cmd := &cobra.Command{
		Use:   "report [RANGE]",
		Short: "Show the agents, claims and checks behind each commit",
		Long: `For each commit, oldest first, show the agents that changed its files, their last
claims, and the checks that ran on its tree. RANGE is as git takes it. By default
it is the branch since it left the main one.

--markdown is for a pull request's description. It leaves out tasks, what agents
said and session ids, unless you add --private.`,
		Example: `  byline report
  byline report v1.2..HEAD --json
  byline report --markdown | gh pr create --fill --body-file -`,
		Args: cobra.MaximumNArgs(1),
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			if format.private && !format.markdown {
				return errors.New("--private goes with --markdown; the other forms leave nothing out")
			}
			repo, err := currentRepository()
			if err != nil {
				return err
			}
			var chosen []git.Commit
			if len(args) == 0 {
				chosen, err = repo.Branch(cmd.Context())
			} else {
				chosen, err = repo.Range(cmd.Context(), args[0])
			}
			switch {
			case err != nil:
				return err
			case len(chosen) > 0:
				return printReports(cmd, h, repo, chosen, format)
			case len(args) == 0:
				cmd.PrintErrln("HEAD has no commit that the main branch lacks. Name a range, such as HEAD~5..HEAD.")
			default:
				cmd.PrintErrln("That range has no commits.")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&format.json, "json", false, "print a line of JSON for each commit")
	cmd.Flags().BoolVar(&format.markdown, "markdown", false, "print Markdown for a pull request")
	cmd.Flags().BoolVar(&format.private, "private", false, "with --markdown, add tasks, what agents said and session ids")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}

func printReports(cmd *cobra.Command, h *app.Home, repo *git.Repo, chosen []git.Commit, format reportFormat) error {
	reader, err := commits.NewReader(cmd.Context(), h, repo)
	if err != nil {
		return err
	}
	defer reader.Close()
	reports, err := reader.Reports(cmd.Context(), chosen)
	if err != nil {
		return err
	}
	if format.json {
		return printJSONLines(cmd.OutOrStdout(), reports)
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	if format.markdown {
		render.Markdown(out, reports, format.private)
		return out.Flush()
	}
	printer := render.To(out, render.StyleFor(cmd.OutOrStdout()))
	for i, report := range reports {
		if i > 0 {
			fmt.Fprintln(out)
		}
		printer.Commit(report, format.dids)
	}
	return out.Flush()
}

// showCommit is `byline show` for an id that names nothing in the journal.
// unknown is the error that says so.
func showCommit(cmd *cobra.Command, h *app.Home, revision string, asJSON bool, unknown error) error {
	repo, commit, err := resolveCommit(cmd.Context(), revision)
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return fmt.Errorf("%w. If it is a commit, run this inside its git repository", unknown)
	case errors.Is(err, git.ErrShallow):
		return fmt.Errorf("%w. As a commit, it is an %w", unknown, err)
	case errors.Is(err, git.ErrUnknownRevision):
		return fmt.Errorf("%w. It is no commit of this repository either", unknown)
	case err != nil:
		return errors.Join(unknown, err)
	}
	return printReports(cmd, h, repo, []git.Commit{commit}, reportFormat{json: asJSON, dids: true})
}
