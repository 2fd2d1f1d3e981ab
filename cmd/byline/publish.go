package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile"
)

func publishCommand() *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "publish ID",
		Short: "Sign and publish an agent's final answer",
		Long: `Sign a final answer with its agent's key and publish it, with the evidence as it
stood when the answer was given. It is then in that agent's exports, and as
public as its server. The whole text is shown first, and you are asked.`,
		Example: "  byline publish 4k2xq7ab",
		Args:    cobra.ExactArgs(1),
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, args []string) error {
			answer, err := history.FindEntry(cmd.Context(), h.Journal, args[0])
			if err != nil {
				return err
			}
			if answer.Kind != journal.Answer {
				return fmt.Errorf("%s is a note, and only final answers are published this way; for a held note, use `byline review approve`", answer.ID)
			}
			if answer.Status == "" || answer.Status == journal.Failed {
				if err := queueAnswer(cmd, h, *answer, yes); err != nil {
					return err
				}
			}
			return sendAnswer(cmd, h, *answer)
		}),
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	return cmd
}

// queueAnswer shows an answer and, if the person agrees, hands it to the reconciler.
func queueAnswer(cmd *cobra.Command, h *app.Home, answer journal.Entry, yes bool) error {
	account, err := history.CheckPublishable(cmd.Context(), h, answer)
	if err != nil {
		return fmt.Errorf("%s cannot be published: %w", answer.ID, err)
	}
	render.To(cmd.OutOrStdout(), render.StyleFor(cmd.OutOrStdout())).ToPublish(answer, account.Server)
	if !yes && !render.Confirm(cmd.InOrStdin(), cmd.ErrOrStderr(), "Publish it?") {
		return errors.New("nothing was published; answer y, or add --yes")
	}
	return h.Journal.QueueAnswer(cmd.Context(), answer)
}

func sendAnswer(cmd *cobra.Command, h *app.Home, answer journal.Entry) error {
	// Unlike a note's poster, the person waits until the account is closed again,
	// so that an export made next has the answer.
	syncErr := h.Reconciler.Sync(cmd.Context(), reconcile.Pass{By: reconcile.Person, Only: reconcile.Accounts, Agent: answer.Agent})
	answer, err := h.Journal.Entry(cmd.Context(), answer.ID)
	switch {
	case err != nil:
		return err
	case answer.Status == journal.Failed:
		return fmt.Errorf("%s was not published: %s", answer.ID, answer.Failure)
	case answer.Status == journal.Queued:
		return errors.Join(syncErr, fmt.Errorf("%s is queued, and a later sync will publish it", answer.ID))
	case answer.Status != journal.Published:
		return fmt.Errorf("%s is %s, and cannot be published again", answer.ID, answer.Status)
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Published", plain.Line(answer.URI))
	return nil
}
