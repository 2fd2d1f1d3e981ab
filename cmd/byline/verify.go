package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
)

func verifyCommand() *cobra.Command {
	var asJSON bool
	var revision, operator string
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check an export, offline, and list what its agents signed",
		Long: `Check an export's DIDs, signatures and parent links, and list each note and
published answer with its agent, verdict and tree. It needs no network and no
byline home.

With --commit, it also requires a signed pass of a full test or check on that
commit's tree, with no signed failure after it. Run it inside the repository.

With --operator, it also requires that every agent is that person's. They find
their DID in ` + "`byline agents --json`" + `, as operator_did.`,
		Example: `  byline verify audit.byline
  byline verify proof.byline --commit HEAD`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			operator = strings.TrimSpace(operator)
			if _, err := syntax.ParseDID(operator); err != nil && cmd.Flags().Changed("operator") {
				return fmt.Errorf("--operator is %.80q: give a DID, such as did:plc:…, since a file cannot prove a handle", operator)
			}
			var commit git.Commit
			if cmd.Flags().Changed("commit") {
				var err error
				if _, commit, err = resolveCommit(cmd.Context(), revision); err != nil {
					return err
				}
			}
			report, err := bundle.Verify(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			statements := report.Statements()
			forPeople := cmd.OutOrStdout()
			if asJSON {
				forPeople = cmd.ErrOrStderr()
			}
			printer := render.To(forPeople, render.StyleFor(forPeople))
			if asJSON {
				printer.Problems(report)
			} else {
				printer.Export(report)
			}
			if !report.OK() {
				return errors.New(args[0] + " does not verify: it was altered or is incomplete")
			}
			if operator != "" {
				if err := checkOperator(printer, args[0], report, operator); err != nil {
					return err
				}
			}
			if asJSON {
				if err := printJSONLines(cmd.OutOrStdout(), statements); err != nil {
					return err
				}
			}
			if commit.ID == "" {
				return nil
			}
			proof := bundle.Prove(statements, commit.Tree)
			if !proof.Holds() {
				return explainUnproved(args[0], commit, proof)
			}
			printer.SignedPass(commit.ID, *proof.Pass)
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON for each note and answer")
	cmd.Flags().StringVar(&revision, "commit", "", "also require a signed pass for this `REV`")
	cmd.Flags().StringVar(&operator, "operator", "", "also require that every agent is the operator's who has this `DID`")
	return cmd
}

// checkOperator fails unless every agent in an export is one operator's.
func checkOperator(printer render.Printer, file string, report *bundle.Report, did string) error {
	switch operator, strangers := report.Strangers(did); {
	case operator == nil:
		return fmt.Errorf("%s lacks the repository of %s, so no agent in it is shown to be that operator's", file, did)
	case len(strangers) > 0:
		return fmt.Errorf("%s has %s that %s does not vouch for, or that do not name it, such as %s", file, plain.Count(len(strangers), "agent"), did, strangers[0])
	case !operator.IsOperator():
		return fmt.Errorf("%s is no operator: it is an agent, or vouches for none", did)
	default:
		printer.AllVouchedFor(operator)
		return nil
	}
}

// explainUnproved says why an export does not vouch for a commit.
func explainUnproved(file string, commit git.Commit, proof bundle.Proof) error {
	if proof.Weakened != nil {
		return fmt.Errorf("%s has a signed pass on commit %.12s, but it came after tests were removed or skipped: %s", file, commit.ID, proof.Weakened.URI)
	}
	if proof.Failure != nil {
		return fmt.Errorf("%s has a signed failure on commit %.12s, and no pass after it: %s", file, commit.ID, proof.Failure.URI)
	}
	return fmt.Errorf("%s has no signed pass of a full test or check on commit %.12s, whose tree is %.12s", file, commit.ID, commit.Tree)
}

func printJSONLines[T any](w io.Writer, values []T) error {
	out := bufio.NewWriter(w)
	for _, value := range values {
		if err := render.JSONLine(out, value); err != nil {
			return err
		}
	}
	return out.Flush()
}
