package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/bridge"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
)

const (
	// exitWake has the harness wake the session with what is on stderr.
	exitWake  = 2
	wakeLimit = time.Minute
)

func wakeCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "wake",
		Short: "Wake a session whose run has ended",
		Long: `Read a hook event on stdin, and exit 2 with a message if a run that the session
waits for has ended. Otherwise exit 0. The harness runs it; ` + "`byline install`" + `
sets that up when a [[source]] is configured.`,
		Example: "  byline wake < event.json",
		Hidden:  true,
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			dir, err := home.Find()
			if err != nil || !watch && !dir.Exists() {
				return
			}
			// Stderr goes to the model, so faults go only to the log.
			log := home.NewLogger(dir, "wake", io.Discard)
			defer func() {
				// A panic would exit 2, and wake the session at every stop.
				if v := recover(); v != nil {
					log.Error().Msgf("internal error: %v", v)
				}
			}()
			event, err := readEvent(cmd.InOrStdin())
			switch {
			case err != nil, event.IsSubagent() && !watch:
			case watch:
				err = printWatch(cmd, dir, event)
			default:
				err = wakeIfDue(cmd, dir, log, event)
			}
			if err != nil {
				log.Error().Msg(err.Error())
			}
		},
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "only name the folder that the session must watch")
	return cmd
}

func readEvent(stdin io.Reader) (*harness.Event, error) {
	payload, err := harness.ReadPayload(stdin)
	if err != nil {
		return nil, err
	}
	event, err := adapters.Default().Parse(payload)
	if err != nil {
		return nil, err
	}
	return event, event.Fault
}

func printWatch(cmd *cobra.Command, dir home.Dir, event *harness.Event) error {
	folder, err := home.CreateInbox(dir, event.Key)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), adapters.Default().Encode(event, harness.Reply{Watch: []string{folder}}))
	return err
}

// wakeIfDue does not return if it wakes the session.
func wakeIfDue(cmd *cobra.Command, dir home.Dir, log zerolog.Logger, event *harness.Event) error {
	// A harness signals its hooks as it exits. A receipt must be recorded all the same.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(cmd.Context()), wakeLimit)
	defer cancel()
	h, err := app.Open(ctx, dir, log)
	if err != nil {
		return err
	}
	defer h.Close()
	wake, err := bridge.Wake(ctx, h, event, cmd.ErrOrStderr())
	if wake {
		os.Exit(exitWake) //nolint:gocritic // the message is claimed, so nothing may come before the exit that delivers it
	}
	return err
}
