package main

import (
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/serve"
	"github.com/byline-dev/byline/internal/atproto/localpds"
)

func serveCommand() *cobra.Command {
	var options serve.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Watch the agents in a browser, and put the embedded PDS on a port",
		Long: `Print a link to the live page, and serve the embedded PDS's reads and firehose.
The link holds the page's token, which is new at each start, so a restart ends
all access. byline works without this command.`,
		Example: `  byline serve --open
  byline serve --listen 127.0.0.1:0`,
		Args: cobra.NoArgs,
		RunE: inHome(func(cmd *cobra.Command, h *app.Home, _ []string) error {
			options.Ready = func(link string) { fmt.Fprintln(cmd.OutOrStdout(), link) }
			options.BridgeReady = func(at net.Addr) { cmd.PrintErrf("Taking hints at http://%v/runs/SOURCE\n", at) }
			return serve.Run(cmd.Context(), h, options)
		}),
	}
	cmd.Flags().BoolVar(&options.Open, "open", false, "also open the page in your browser")
	cmd.Flags().StringVar(&options.Listen, "listen", localpds.DefaultListen, "the `ADDR` to listen on")
	cmd.Flags().StringVar(&options.URL, "url", "", "the `ORIGIN` by which others reach it, such as through a reverse proxy")
	cmd.Flags().StringVar(&options.Bridge, "bridge", "", "a second `ADDR`, which takes only signed hints that a run has ended")
	return cmd
}
