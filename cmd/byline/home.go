package main

import (
	"context"
	"fmt"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/home"
)

type (
	// commandBody is what cobra runs.
	commandBody = func(cmd *cobra.Command, args []string) error
	// homeBody gets the home with its journal up to date. No server is contacted for that.
	homeBody = func(cmd *cobra.Command, h *app.Home, args []string) error
	opener   = func(context.Context, home.Dir, zerolog.Logger) (*app.Home, error)
)

// inHome makes the body of a command that changes the home.
func inHome(run homeBody) commandBody { return openHome(refuseReadOnly, run) }

// readingHome makes the body of a command that only reads, and so also works in a read-only home.
func readingHome(run homeBody) commandBody { return openHome(app.OpenReadOnly, run) }

func refuseReadOnly(_ context.Context, dir home.Dir, _ zerolog.Logger) (*app.Home, error) {
	return nil, errReadOnly(dir)
}

func errReadOnly(dir home.Dir) error {
	return fmt.Errorf("this needs to write in %s, which is read-only here: run it outside the sandbox, or as that folder's owner", dir)
}

func openHome(ifReadOnly opener, run homeBody) commandBody {
	return func(cmd *cobra.Command, args []string) error {
		return useHome(cmd.Context(), cmd, ifReadOnly, func(h *app.Home) error { return run(cmd, h, args) })
	}
}

// useHome opens the home, brings its journal up to date, and closes it after use.
func useHome(ctx context.Context, cmd *cobra.Command, ifReadOnly opener, use func(*app.Home) error) error {
	dir, err := home.Find()
	if err != nil {
		return err
	}
	open := app.Open
	if dir.ReadOnly() {
		open = ifReadOnly
	} else if err := dir.Create(); err != nil {
		return err
	}
	h, err := open(ctx, dir, home.NewLogger(dir, cmd.Name(), cmd.ErrOrStderr()))
	if err != nil {
		return err
	}
	defer h.Close()
	if err := h.Import(ctx); err != nil {
		return err
	}
	return use(h)
}
