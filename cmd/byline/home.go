package main

import (
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/home"
)

// inHome makes a command's body of run, which gets the home with its journal
// up to date. No server is contacted for that.
func inHome(run func(cmd *cobra.Command, h *app.Home, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := home.Find()
		if err == nil {
			err = dir.Create()
		}
		if err != nil {
			return err
		}
		h, err := app.Open(cmd.Context(), dir, home.NewLogger(dir, cmd.Name(), cmd.ErrOrStderr()))
		if err != nil {
			return err
		}
		defer h.Close()
		if err := h.Import(cmd.Context()); err != nil {
			return err
		}
		return run(cmd, h, args)
	}
}
