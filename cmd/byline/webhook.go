package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/reconcile/webhook"
)

func webhookCommand() *cobra.Command {
	var asJSON bool
	status := onWebhooks("status", "Show how deliveries stand", readingHome, func(cmd *cobra.Command, _ *app.Home, _ config.Webhook, s webhook.Status) error {
		if asJSON {
			return render.JSONLine(cmd.OutOrStdout(), s)
		}
		line := fmt.Sprintf("%v: %s", s, s.Summary())
		if !s.DeliveredAt.IsZero() {
			line += "; last delivery " + s.DeliveredAt.Local().Format(time.DateTime)
		}
		fmt.Fprintln(cmd.OutOrStdout(), plain.Line(line))
		return nil
	})
	status.Flags().BoolVar(&asJSON, "json", false, "print JSON Lines")
	test := onWebhooks("test", "Send a webhook.test event now", inHome, func(cmd *cobra.Command, h *app.Home, hook config.Webhook, s webhook.Status) error {
		if err := h.Webhooks.Test(cmd.Context(), hook); err != nil {
			return fmt.Errorf("%v: %w", s, err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%v: delivered\n", s)
		return nil
	})
	enable := onWebhooks("enable", "Turn a disabled endpoint back on", inHome, func(cmd *cobra.Command, h *app.Home, hook config.Webhook, s webhook.Status) error {
		if err := h.Journal.Enable(cmd.Context(), journal.EndpointID(hook)); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%v: enabled; the next sync sends %s\n", s, plain.Count(s.Waiting, "waiting event"))
		return nil
	})
	cmd := &cobra.Command{
		Use:     "webhook",
		Short:   "Test, inspect and re-enable webhooks",
		Example: status.Example + "\n" + test.Example,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(status, test, enable)
	return cmd
}

// onWebhooks makes a subcommand that acts on each webhook, or on those named.
func onWebhooks(name, short string, access func(homeBody) commandBody, act func(*cobra.Command, *app.Home, config.Webhook, webhook.Status) error) *cobra.Command {
	return &cobra.Command{
		Use:     name + " [NUMBER|URL]",
		Short:   short,
		Example: "  byline webhook " + name + "\n  byline webhook " + name + " 2",
		Args:    cobra.MaximumNArgs(1),
		RunE: access(func(cmd *cobra.Command, h *app.Home, args []string) error {
			cfg, err := h.Config(cmd.Context())
			if err != nil {
				return err
			}
			var errs []error
			for i, hook := range cfg.Webhooks {
				if len(args) > 0 && !slices.Contains([]string{strconv.Itoa(i + 1), hook.URL}, args[0]) {
					continue
				}
				status, err := h.Webhooks.Status(cmd.Context(), cfg.Webhooks, i)
				if err == nil {
					err = act(cmd, h, hook, status)
				}
				errs = append(errs, err)
			}
			switch {
			case len(errs) > 0:
				return errors.Join(errs...)
			case len(args) > 0:
				return fmt.Errorf("no such [[webhook]] in %s", h.Dir.Config())
			case name != "status":
				return fmt.Errorf("there is no [[webhook]] in %s", h.Dir.Config())
			}
			cmd.PrintErrln("No webhooks are configured.")
			return nil
		}),
	}
}
