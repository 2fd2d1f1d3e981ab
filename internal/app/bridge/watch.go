package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// watch is Follow in a read-only home, as in a harness's sandbox. It asks the source
// itself, and records nothing. Where the sandbox keeps it from the source too, the
// result comes from the journal: the session's MCP server asks from outside.
func watch(ctx context.Context, h *app.Home, cfg *config.Config, run journal.Run, session string) (journal.Wait, error) {
	source, err := cfg.Source(run.Source)
	if err != nil {
		return journal.Wait{}, err
	}
	expires := time.Now().Add(source.Expire)
	var report journal.RunReport
	var asked time.Time
	var seenRunning time.Time // when the source last said that the run had not ended
	for {
		expired := time.Now().After(expires)
		if expired || time.Since(asked) >= source.Every {
			asked = time.Now()
			report = h.Runs.Report(ctx, cfg, run)
			if report.Status.IsResult() {
				return journal.Wait{Run: run, Status: report.Status, Commit: report.Commit}, nil
			}
			if !report.Unreachable {
				seenRunning = asked
			}
		}

		stored, err := journal.PeekWait(ctx, h.Dir.Journal(), run, session)
		switch {
		case errors.Is(err, journal.ErrNotFound):
			if seenRunning.IsZero() {
				return stored, fmt.Errorf("%s. In this sandbox byline can follow only a registered run: call the %s tool for %v, and then run this again",
					report.Reason, stamp.AwaitTool, run)
			}
		case err != nil:
			return stored, err
		case stored.EndedAt.After(seenRunning): // an earlier end was that of an earlier attempt
			return stored, nil
		}
		if expired {
			return journal.Wait{Run: run, Status: note.RunExpired}, nil
		}
		if err := process.Sleep(ctx, followEvery); err != nil {
			return stored, err
		}
	}
}
