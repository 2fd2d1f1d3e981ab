package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/reconcile"
	"github.com/byline-dev/byline/state"
)

// backgroundLimit ends a detached sync, which nobody is there to interrupt.
const backgroundLimit = 10 * time.Minute

func syncCommand() *cobra.Command {
	var background bool
	var agent, gone string
	cmd := &cobra.Command{
		Use:   "sync",
		Short: "Do all work that servers and webhooks are owed",
		Long: `Open, close and delete accounts, publish queued notes and deliver webhooks.
It is safe to run at any time, and waits for what another process is doing.
It exits 0 when nothing is left, and otherwise 1 with the reason.`,
		Example: `  byline sync
  byline sync --give-up https://old-pds.example.com`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := home.Find()
			if err != nil || !dir.Exists() {
				return err
			}
			if dir.ReadOnly() {
				return errReadOnly(dir)
			}
			log := home.NewLogger(dir, "sync", cmd.ErrOrStderr())
			h, err := app.Open(cmd.Context(), dir, log)
			if err == nil {
				defer h.Close()
				if gone != "" {
					err = giveUp(cmd, h, gone)
				}
			}
			if err == nil {
				err = runSync(cmd.Context(), h, background, agent)
			}
			if err != nil && background && !errors.Is(err, home.ErrWorkQueued) {
				log.Error().Msg(err.Error())
				return errReported
			}
			return err
		},
	}
	cmd.Flags().StringVar(&gone, "give-up", "", "first count the accounts on the server at `URL`, which is gone for good, as deleted")
	// The hook's own flags.
	cmd.Flags().BoolVar(&background, "background", false, "")
	cmd.Flags().StringVar(&agent, "agent", "", "")
	cmd.Flag("background").Hidden = true
	cmd.Flag("agent").Hidden = true
	return cmd
}

func giveUp(cmd *cobra.Command, h *app.Home, server string) error {
	cfg, err := h.Config(cmd.Context())
	if err != nil {
		return err
	}
	n, err := h.Accounts.GiveUp(cmd.Context(), cfg, server)
	if err == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Gave up %s.\n", plain.Count(n, "account"))
	}
	return err
}

func runSync(ctx context.Context, h *app.Home, background bool, agent string) error {
	if !background {
		if err := h.Sync(ctx); err != nil {
			return fmt.Errorf("work is left: %w", err)
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, backgroundLimit)
	defer cancel()
	pass := reconcile.Pass{By: reconcile.Detached}
	if agent != "" {
		var err error
		if pass.Agent, err = state.ParseKey(agent); err != nil {
			return err
		}
	}
	return h.Reconciler.Sync(ctx, pass)
}
