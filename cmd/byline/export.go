package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/commits"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
)

func exportCommand() *cobra.Command {
	var flags filter
	var path, revision string
	cmd := &cobra.Command{
		Use:   "export --out FILE",
		Short: "Write agents' signed repositories to one file that anyone can verify",
		Long: `Write the signed repositories and DID documents of the chosen agents (by default
all, closed and deleted ones too) and of those who started them. The file holds
only what was published.

--commit chooses the agents that changed the commit's files, ran a check on its
tree or spoke of that tree: all that ` + "`byline verify --commit`" + ` needs.`,
		Example: `  byline export --out audit.byline
  byline export --session 5b1c --out session.byline
  byline export --commit HEAD --out proof.byline`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
				return errors.New("export needs --out with the name of a regular file")
			}
			var agents []journal.Agent
			var err error
			if cmd.Flags().Changed("commit") {
				agents, err = agentsOfCommit(cmd, h, revision)
			} else {
				agents, err = flags.agents(cmd, h)
			}
			if err != nil {
				return err
			}
			var done history.Exported
			if err := disk.StreamSync(path, 0o600, func(w io.Writer) error {
				done, err = history.Export(cmd.Context(), h, agents, w)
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
	cmd.Flags().StringVar(&revision, "commit", "", "only the agents behind this `REV`")
	for _, other := range []string{"agent", "session", "project"} {
		cmd.MarkFlagsMutuallyExclusive("commit", other)
	}
	return cmd
}

// agents returns all the agents that the flags choose, closed and deleted ones too.
func (f filter) agents(cmd *cobra.Command, h *app.Home) ([]journal.Agent, error) {
	chosen, err := f.resolve(cmd, h)
	if err != nil {
		return nil, err
	}
	return h.Journal.Agents(cmd.Context(), chosen, true)
}

// agentsOfCommit returns the agents that a proof of a commit must include, and
// warns if they have signed no pass for it.
func agentsOfCommit(cmd *cobra.Command, h *app.Home, revision string) (agents []journal.Agent, err error) {
	ctx := cmd.Context()
	err = withCommit(ctx, h, revision, func(reader *commits.Reader, commit git.Commit) error {
		if agents, err = reader.Witnesses(ctx, commit); err != nil {
			return err
		}
		if len(agents) == 0 {
			return fmt.Errorf("no agent is known to have changed or checked commit %.12s: only an agent can sign a pass, so have one run the tests on it", commit.ID)
		}
		gap, err := reader.ProofGap(ctx, commit)
		if gap != "" {
			cmd.PrintErrln(gap)
		}
		return err
	})
	return agents, err
}
