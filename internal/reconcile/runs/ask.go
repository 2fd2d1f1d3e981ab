package runs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

const (
	// maxInFlight is how many of one source's commands run at once in a home.
	maxInFlight = 4
	// hintRest spaces out the commands that hints start for one run.
	hintRest = 250 * time.Millisecond
	// A wait keeps this much of why its source failed, and of a state that is not listed.
	maxReason, maxState = 300, 60
)

// AskIfDue asks about a wait's run if its source's period has passed, unless
// another process is asking.
func (w *Work) AskIfDue(ctx context.Context, cfg *config.Config, wait journal.Wait) error {
	if now := time.Now(); dueAt(cfg, wait, now).After(now) {
		return nil
	}
	run := wait.Run
	release, err := w.lock(ctx, run, false)
	if errors.Is(err, home.ErrWorkBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer release()
	return w.ask(ctx, cfg, run, time.Now().Add(-period(cfg, run.Source)))
}

// AskNow asks about a run, unless someone else has begun to since a time.
func (w *Work) AskNow(ctx context.Context, cfg *config.Config, run journal.Run, notSince time.Time) error {
	release, err := w.lock(ctx, run, true)
	if err != nil {
		return err
	}
	defer release()
	return w.ask(ctx, cfg, run, notSince)
}

// AskForHint asks about a run that a hint has made due. An answer that is on its
// way may be older than the hint, so one hint waits behind it. Others join that one.
func (w *Work) AskForHint(ctx context.Context, cfg *config.Config, run journal.Run) error {
	if _, queued := w.hinted.LoadOrStore(run, nil); queued {
		return nil
	}
	release, err := w.lock(ctx, run, true)
	w.hinted.Delete(run)
	if err != nil {
		return err
	}
	defer release()
	defer time.Sleep(hintRest)
	return w.ask(ctx, cfg, run, time.Now().Add(-period(cfg, run.Source)))
}

// AskAgain asks about a run that has a result, and begins the wait anew if the
// source no longer gives that result: a CI job that is run again keeps its id.
func (w *Work) AskAgain(ctx context.Context, cfg *config.Config, ended journal.Wait, by note.Actor) error {
	s, err := cfg.Source(ended.Source)
	if err != nil {
		return err
	}
	release, err := w.lock(ctx, ended.Run, true)
	if err != nil {
		return err
	}
	defer release()
	report := w.Report(ctx, cfg, ended.Run)
	if report.Unreachable || report.Status == ended.Status {
		return nil
	}
	if err := w.Journal.RestartWait(ctx, ended.Run, by, s.Expire); err != nil {
		return err
	}
	return w.finish(ctx, cfg, ended.Run, report)
}

// lock takes the run's lock and one of its source's slots.
func (w *Work) lock(ctx context.Context, run journal.Run, wait bool) (release func(), err error) {
	releaseRun, err := home.LockWork(ctx, w.Dir, wait, "run", run.Source, string(run.ID))
	if err != nil {
		return nil, err
	}
	releaseSlot, err := home.LockWorkSlot(ctx, w.Dir, wait, maxInFlight, "source "+run.Source)
	if err != nil {
		releaseRun()
		return nil, err
	}
	return func() {
		releaseSlot()
		releaseRun()
	}, nil
}

// ask needs the run's lock.
func (w *Work) ask(ctx context.Context, cfg *config.Config, run journal.Run, notSince time.Time) error {
	due, err := w.Journal.BeginAsking(ctx, run, notSince)
	if err != nil || !due {
		return err
	}
	report := w.Report(ctx, cfg, run)
	if ctx.Err() != nil {
		return errors.Join(ctx.Err(), w.Journal.AbandonAsking(context.WithoutCancel(ctx), run))
	}
	return w.finish(ctx, cfg, run, report)
}

// Report asks the source about a run, and records nothing.
func (w *Work) Report(ctx context.Context, cfg *config.Config, run journal.Run) journal.RunReport {
	var answer SourceAnswer
	s, err := cfg.Source(run.Source)
	if err == nil {
		answer, err = AskSource(ctx, s, run.ID, string(w.Dir))
	}
	switch {
	case err != nil:
		return journal.RunReport{Status: note.RunWaiting, Unreachable: true, Reason: "the source cannot be asked: " + w.quotable(err.Error(), maxReason)}
	case answer.Status.IsResult():
		return journal.RunReport{Status: answer.Status, Commit: answer.Commit}
	}
	return journal.RunReport{Status: note.RunWaiting, Reason: fmt.Sprintf("the source says %q, which the config does not list as an end", w.quotable(answer.State, maxState))}
}

// quotable returns the start of what a command printed, with no secret in it.
func (w *Work) quotable(text string, limit int) string {
	return plain.Start(w.Journal.Scanner().Mask(text), limit)
}

func (w *Work) finish(ctx context.Context, cfg *config.Config, run journal.Run, report journal.RunReport) error {
	listeners, err := w.Journal.FinishAsking(ctx, run, report)
	if err != nil {
		return err
	}
	if cfg.Evidence && report.Status.IsResult() {
		// This comes first, since an agent that is woken may speak of the result at once.
		err = w.addToEvidence(run, report, listeners)
	}
	return errors.Join(err, w.ring(listeners))
}

// addToEvidence lets a source's result speak to a claim about CI by the sessions that waited for it.
func (w *Work) addToEvidence(run journal.Run, report journal.RunReport, sessions []string) error {
	result := note.Passed
	if report.Status == note.RunFailed {
		result = note.Failed
	}
	now := time.Now().UTC()
	var events []evidence.Event
	for _, session := range sessions {
		events = append(events, evidence.Event{Run: &note.Run{
			ID: evidence.Digest(run.String(), now.String()), Actor: note.Actor{Session: session}, Began: now, Ended: now,
			Kind: note.Hosted, Scope: note.Targeted, Command: run.Source, Terms: evidence.Digest(run.String()), Result: result, Commit: report.Commit,
		}})
	}
	return ledger.Open(w.Dir).Add(events...)
}
