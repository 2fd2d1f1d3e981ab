package main

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// filter is the flags that choose agents and their entries.
type filter struct{ journal.Filter }

func (f *filter) agentFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Agent, "agent", "", "only this agent: a `DID` or its start, a handle, an agent id, an agent type, or main")
	cmd.Flags().StringVar(&f.Session, "session", "", "only this session: its `ID` or the start of it")
	f.projectFlag(cmd)
}

func (f *filter) projectFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Project, "project", "", "only the project that has this `DIR`, with all its worktrees")
}

func (f *filter) teamFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.Team, "team", false, "add teammates', as of the last sync; --project then also takes a label")
}

func (f *filter) entryFlags(cmd *cobra.Command) {
	f.agentFlags(cmd)
	f.sinceFlag(cmd, "only from this time on")
	cmd.Flags().Var((*timeFlag)(&f.Until), "until", "only before this time")
}

func (f *filter) sinceFlag(cmd *cobra.Command, meaning string) {
	cmd.Flags().Var((*timeFlag)(&f.Since), "since", meaning+": "+momentForms)
}

// verdictFlags choose entries by what stood behind them.
func (f *filter) verdictFlags(cmd *cobra.Command) {
	evidence := choices[note.Status]{&f.Evidence, "STATUS,…", []note.Status{note.Passed, note.Failed, note.Inconclusive, note.Stale, note.Unverified}}
	claims := choices[note.Claim]{&f.Claims, "VALUE,…", []note.Claim{note.Backed, note.Unclear, note.Unbacked, note.Contradicted}}
	cmd.Flags().Var(evidence, "evidence", "only with this evidence: "+evidence.list())
	cmd.Flags().Var(claims, "claim", "only those that say checks pass, with this verdict: "+claims.list())
	cmd.Flags().StringVar(&f.Branch, "branch", "", "only on the branch of this `NAME`")
}

// anyGiven reports whether any of the flags was given.
func (f *filter) anyGiven() bool { return !reflect.DeepEqual(f.Filter, journal.Filter{}) }

// resolve turns what was typed into what the journal holds.
func (f filter) resolve(cmd *cobra.Command, h *app.Home) (journal.Filter, error) {
	ctx := cmd.Context()
	j := h.Journal
	if f.Project != "" {
		if err := f.resolveProject(cmd, h); err != nil {
			return f.Filter, err
		}
	}
	if f.Team {
		if cfg, err := h.Config(ctx); err == nil && len(cfg.TeamServers()) == 0 {
			cmd.PrintErrln("--team adds nothing: no [[server]] in " + plain.Line(h.Dir.Config()) + " has team = true.")
		}
	}
	if f.Agent == "" {
		return f.Filter, nil
	}
	if exact, err := j.Agents(ctx, journal.Filter{Agent: f.Agent, Team: f.Team}, true); err != nil || len(exact) > 0 {
		return f.Filter, err
	}
	agent, err := history.FindAgent(ctx, j, f.Agent)
	if f.Team && errors.Is(err, history.ErrUnknown) {
		if found, _ := history.FindAnyone(ctx, j, f.Agent); found.Agent != nil {
			agent = found.Agent
			err = nil
		}
	}
	if err == nil {
		f.Agent = string(agent.DID)
	}
	return f.Filter, err
}

// resolveProject finds the project of a directory and, with --team, the label
// that the config gives it. What is no directory is then taken for a label.
func (f *filter) resolveProject(cmd *cobra.Command, h *app.Home) error {
	typed := f.Project
	dir, err := home.ExpandTilde(typed)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return err
	}
	origin := git.PlaceOf(dir)
	f.Project = origin.Project
	_, gone := os.Stat(dir)
	switch {
	case gone != nil && f.Team:
		f.Project = ""
		f.Label = typed
	case f.Team:
		cfg, err := h.Config(cmd.Context())
		if err != nil {
			return err
		}
		f.Label = cfg.ServerFor(origin.Dir, origin.Checkout).Project
	case gone != nil:
		if known, err := h.Journal.Agents(cmd.Context(), journal.Filter{Project: f.Project}, true); err != nil || len(known) == 0 {
			cmd.PrintErrf("--project takes a directory, and %s is none.\n", plain.Line(dir))
		}
	}
	return nil
}

const momentForms = "2026-12-24, 2026-12-24T18:30, yesterday, or an age such as 90m or 7d"

// timeFlag is a time given as a flag, in the local zone unless it names one.
type timeFlag time.Time

func (m *timeFlag) Type() string   { return "TIME" }
func (m *timeFlag) String() string { return "" }

func (m *timeFlag) Set(text string) error {
	text = strings.ToLower(strings.TrimSpace(text))
	now := time.Now()
	if back, ok := map[string]int{"today": 0, "yesterday": 1}[text]; ok {
		*m = timeFlag(time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, time.Local))
		return nil
	}
	if digits, ok := strings.CutSuffix(text, "d"); ok {
		if days, err := strconv.ParseUint(digits, 10, 16); err == nil {
			*m = timeFlag(now.AddDate(0, 0, -int(days)))
			return nil
		}
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		*m = timeFlag(now.Add(-age))
		return nil
	}
	for _, layout := range []string{time.RFC3339, "2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(text), " ", "T", 1), time.Local); err == nil {
			*m = timeFlag(t)
			return nil
		}
	}
	return errors.New("not a time: use " + momentForms)
}
