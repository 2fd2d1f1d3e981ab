package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/importer"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
)

func importCommand() *cobra.Command {
	var options importer.Options
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Judge the claims in the sessions that are already on this disk",
		Long: `Read the past sessions of ` + harnessTitles() + `, and judge each
final answer that says tests or other checks pass. It needs no install, and only
reads the harnesses' files. Running it again adds only what is new.`,
		Example: `  byline import
  byline import --harness codex --since 7d --dry-run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runImport(cmd, options) },
	}
	cmd.Flags().StringVar((*string)(&options.Harness), "harness", "", "only the harness of this `NAME`: "+string(harness.ClaudeCode+", "+harness.Codex+" or "+harness.Gemini))
	cmd.Flags().Var((*timeFlag)(&options.Since), "since", "only from this time on: "+momentForms)
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "say what would be imported, and store nothing")
	return cmd
}

func runImport(cmd *cobra.Command, options importer.Options) error {
	if _, err := adapters.Find(options.Harness); err != nil {
		return err
	}
	dir, err := home.Find()
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir.Journal()); options.DryRun && disk.Absent(err) {
		cfg, err := config.Load(dir.Config())
		if err != nil {
			return err
		}
		return importInto(cmd, nil, cfg, options)
	}
	access := inHome
	if options.DryRun {
		access = readingHome
	}
	return access(func(cmd *cobra.Command, h *app.Home, _ []string) error {
		cfg, err := h.Config(cmd.Context())
		if err != nil {
			return err
		}
		return importInto(cmd, h.Journal, cfg, options)
	})(cmd, nil)
}

func importInto(cmd *cobra.Command, j *journal.Journal, cfg *config.Config, options importer.Options) error {
	progress := &progressLine{w: cmd.ErrOrStderr(), written: time.Now()}
	options.Progress = progress.update
	summary, err := importer.Import(cmd.Context(), j, cfg, options)
	progress.clear()
	if cmd.Context().Err() != nil {
		return errors.New("the import was interrupted; `byline import` goes on from there")
	}
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	render.To(out, render.StyleFor(out)).Import(summary)
	return nil
}

// progressLine redraws one line on a terminal. Elsewhere it adds a line now and then.
type progressLine struct {
	w       io.Writer
	written time.Time
	drawn   bool
}

func (p *progressLine) update(done, total int) {
	text := fmt.Sprintf("Reading sessions: %d of %d", done, total)
	switch waited := time.Since(p.written); {
	case waited >= 100*time.Millisecond && render.IsTerminal(p.w):
		fmt.Fprint(p.w, "\r", text)
		p.drawn = true
	case waited >= 5*time.Second:
		fmt.Fprintln(p.w, text)
	default:
		return
	}
	p.written = time.Now()
}

func (p *progressLine) clear() {
	if p.drawn {
		fmt.Fprintf(p.w, "\r%50s\r", "")
	}
}

// offerImport follows an install.
func offerImport(cmd *cobra.Command) error {
	if !canAsk(cmd) || !importer.HasHistory() {
		cmd.PrintErrln("`byline import` judges the claims in your past sessions.")
		return nil
	}
	if !confirm(cmd, "Judge the claims in your past sessions now, as `byline import` does?") {
		return nil
	}
	return runImport(cmd, importer.Options{})
}
