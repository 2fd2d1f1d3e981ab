package main

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/bridge"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/internal/reconcile/runs"
	"github.com/byline-dev/byline/state"
)

// recentRuns is how long a wait that has ended is still listed.
const recentRuns = 7 * 24 * time.Hour

func runsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "Have an agent woken when CI or another outside run ends",
		Long: `List the runs that sessions wait for, with the reason that each still waits, and
those that ended in the last week. A run belongs to a [[source]] in config.toml,
and only that source's own answer ends the wait.`,
		Example: `  byline runs add ci 8841
  byline runs --json`,
		Args: cobra.NoArgs,
		RunE: readingHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			return listRuns(cmd, h, time.Now().Add(-recentRuns), asJSON)
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	cmd.AddCommand(
		onRun("add", "Wake the session when a run ends", inHome, addRun),
		onRun("wait", "Block until a run ends, and exit 0 only if it succeeded", readingHome, waitForRun),
		onRun("cancel", "Stop waiting for a run", inHome, cancelRun),
		&cobra.Command{
			Use:     "sweep",
			Short:   "Ask about every waiting run now",
			Example: "  byline runs sweep",
			Args:    cobra.NoArgs,
			RunE:    inHome(sweepRuns),
		},
	)
	return cmd
}

func listRuns(cmd *cobra.Command, h *app.Home, endedAfter time.Time, asJSON bool) error {
	waits, err := h.Journal.Waits(cmd.Context(), endedAfter)
	if err != nil {
		return err
	}
	if len(waits) == 0 && !asJSON {
		cmd.PrintErrln("No session waits for a run.")
	}
	out := cmd.OutOrStdout()
	for _, wait := range waits {
		if !asJSON {
			render.To(out, render.StyleFor(out)).Wait(wait)
		} else if err := render.JSONLine(out, wait); err != nil {
			return err
		}
	}
	return nil
}

func sweepRuns(cmd *cobra.Command, h *app.Home, _ []string) error {
	began := time.Now()
	if err := h.Reconciler.Sync(cmd.Context(), reconcile.Pass{By: reconcile.Person, Only: runs.Kind}); err != nil {
		return err
	}
	defer sendEvents(cmd, h)
	return listRuns(cmd, h, began, false)
}

// sendEvents tries the webhooks that a result is owed to. The outbox keeps what
// fails, and a webhook's fault must not change what a command says of a run.
func sendEvents(cmd *cobra.Command, h *app.Home) {
	_ = h.Reconciler.Sync(cmd.Context(), reconcile.Pass{By: reconcile.Poster, Only: reconcile.Webhooks})
}

// runRequest is what a subcommand about one run was asked.
type runRequest struct {
	config  *config.Config
	run     journal.Run
	session state.Key // zero if there is none
	own     bool      // that session's agent is running this command
}

// onRun makes a subcommand that acts on one run.
func onRun(name, short string, access func(homeBody) commandBody, act func(*cobra.Command, *app.Home, runRequest) error) *cobra.Command {
	var session string
	cmd := &cobra.Command{
		Use:     name + " SOURCE RUN",
		Short:   short,
		Example: "  byline runs " + name + " ci 8841",
		Args:    cobra.ExactArgs(2),
		RunE: access(func(cmd *cobra.Command, h *app.Home, args []string) (err error) {
			var r runRequest
			if r.config, err = h.Config(cmd.Context()); err != nil {
				return err
			}
			if r.run, err = bridge.ParseRun(r.config, args[0], args[1]); err != nil {
				return err
			}
			if id := cmp.Or(session, adapters.ShellSession()); id != "" {
				if r.session, err = state.NewKey(id, ""); err != nil {
					return err
				}
				r.own = id == adapters.ShellSession()
			}
			return act(cmd, h, r)
		}),
	}
	cmd.Flags().StringVar(&session, "session", "", "the `ID` of the session that waits (default: the one that runs this command)")
	return cmd
}

func addRun(cmd *cobra.Command, h *app.Home, r runRequest) error {
	defer sendEvents(cmd, h)
	if r.own {
		answer, err := bridge.RegisterOwn(cmd.Context(), h, r.config, r.run, r.session)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), answer)
		}
		return err
	}
	wait, err := bridge.Register(cmd.Context(), h, r.config, r.run, r.session)
	if err != nil {
		return err
	}
	render.To(cmd.OutOrStdout(), render.StyleFor(cmd.OutOrStdout())).Wait(wait)
	if r.session.IsZero() {
		cmd.PrintErrln("No session will be woken, since none ran this command. Name one with --session.")
	} else if !home.HasInbox(h.Dir, r.session) {
		cmd.PrintErrln("That session does not run the waking hook. Check its id, or run `byline install` and resume it.")
	}
	return nil
}

func waitForRun(cmd *cobra.Command, h *app.Home, r runRequest) error {
	warn := sync.OnceFunc(func() {
		cmd.PrintErrln("The source cannot be asked, and byline keeps trying. `byline runs` gives the reason.")
	})
	wait, err := bridge.Follow(cmd.Context(), h, r.config, r.run, r.session, warn)
	if err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), bridge.Message(wait))
	sendEvents(cmd, h)
	if wait.Status != note.RunSucceeded {
		return errReported
	}
	return nil
}

// cancelRun ends every session's wait, unless a session asks or is named.
func cancelRun(cmd *cobra.Command, h *app.Home, r runRequest) error {
	n, err := h.Journal.CancelWaits(cmd.Context(), r.run, r.session.Session())
	switch {
	case err != nil:
		return err
	case n == 0 && r.session.IsZero():
		return fmt.Errorf("nobody waits for %v: `byline runs` lists the waits", r.run)
	case n == 0:
		return fmt.Errorf("session %v does not wait for %v: `byline runs` lists the waits", r.session, r.run)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Cancelled %s for %v.\n", plain.Count(int(n), "wait"), r.run)
	return nil
}
