package main

import (
	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/diag"
	"github.com/byline-dev/byline/internal/reconcile"
)

// inHome makes a command's body of run, which gets the home with its journal
// up to date. No server is contacted for that.
func inHome(run func(cmd *cobra.Command, r *reconcile.Reconciler, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := home.Find()
		if err == nil {
			err = dir.Create()
		}
		if err != nil {
			return err
		}
		r, err := reconcile.Open(cmd.Context(), dir, diag.New(dir, cmd.Name(), cmd.ErrOrStderr()))
		if err != nil {
			return err
		}
		defer r.Close()
		if err := r.Import(cmd.Context()); err != nil {
			return err
		}
		return run(cmd, r, args)
	}
}
