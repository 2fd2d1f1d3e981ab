// Package bridge lets an agent wait for an outside run, such as a CI job. It
// registers waits, listens for hints that a run has ended, and wakes the session
// once the run's source has said so.
package bridge

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

const (
	// firstAnswerWait is how long registering waits to say that a run has already ended.
	firstAnswerWait = 5 * time.Second
	// followEvery is how often Follow looks for a result that another process got.
	followEvery = 200 * time.Millisecond
)

// ParseRun checks the two things that a model chooses.
func ParseRun(cfg *config.Config, sourceName, id string) (journal.Run, error) {
	source, err := cfg.Source(sourceName)
	if err != nil {
		return journal.Run{}, err
	}
	runID, err := note.ParseRunID(id)
	return journal.Run{Source: source.Name, ID: runID}, err
}

// Register makes an agent's session wait for a run, and asks the source at once.
// The session is woken when the wait ends, even if it has ended already.
func Register(ctx context.Context, h *app.Home, cfg *config.Config, run journal.Run, by state.Key) (journal.Wait, error) {
	source, err := cfg.Source(run.Source)
	if err != nil {
		return journal.Wait{}, err
	}
	wait, err := h.Journal.AddWait(ctx, run, actor(by), source.Expire)
	if err != nil {
		return wait, err
	}
	brief, cancel := context.WithTimeout(ctx, firstAnswerWait)
	defer cancel()
	if wait.Status.IsResult() {
		err = h.Runs.AskAgain(brief, cfg, wait, actor(by))
	} else {
		err = h.Runs.AskNow(brief, cfg, run, time.Now())
	}
	if err != nil && brief.Err() == nil { // a slow source is left to the timer
		return wait, err
	}
	return h.Journal.FindWait(ctx, run, by.Session())
}

func actor(key state.Key) note.Actor { return note.Actor{Session: key.Session(), Agent: key.Agent()} }

// RegisterOwn is Register for an agent that reads the answer itself, and returns
// that answer. If the run has ended, the answer says so and no wake follows.
func RegisterOwn(ctx context.Context, h *app.Home, cfg *config.Config, run journal.Run, by state.Key) (string, error) {
	if release, err := markWatched(ctx, h, run, by.Session()); err == nil {
		defer release()
	}
	wait, err := Register(ctx, h, cfg, run, by)
	if err != nil {
		return "", err
	}
	if wait.Status != note.RunWaiting {
		return Message(wait), h.Journal.MarkTold(ctx, wait)
	}
	text := fmt.Sprintf("Waiting for %v, until %s at the latest.", run, wait.ExpiresAt.Format("2006-01-02 15:04 MST"))
	if wait.Unreachable {
		text += " Its source could not be asked just now; `byline runs` says why."
	}
	follow := fmt.Sprintf("run `byline runs wait %s %s` in the background", run.Source, run.ID)
	if by.Agent() != "" || !home.HasInbox(h.Dir, by) {
		return text + " byline cannot wake you, so " + follow + ".", nil
	}
	return text + " End your turn, and byline will wake you when it ends. A subagent or a session in print mode cannot be woken, and should " + follow + ".", nil
}

// markWatched marks that the caller will tell a session of a run's end itself, so the
// waking hook leaves that run alone. The mark goes if the caller is killed.
func markWatched(ctx context.Context, h *app.Home, run journal.Run, session string) (release func(), err error) {
	return home.LockWork(ctx, h.Dir, false, "attend", run.Source, string(run.ID), session)
}

// Follow blocks until a wait for the run ends, and asks the source meanwhile.
// Inside a session the caller reports the result, and no wake follows. Outside
// one its key is zero, and it follows anyone's wait. While the source cannot be asked, it calls unreachable.
func Follow(ctx context.Context, h *app.Home, cfg *config.Config, run journal.Run, by state.Key, unreachable func()) (journal.Wait, error) {
	if h.ReadOnly {
		return watch(ctx, h, cfg, run, by.Session())
	}
	if release, err := markWatched(ctx, h, run, by.Session()); err == nil {
		defer release()
	}
	wait, err := waitToFollow(ctx, h, cfg, run, by)
	for err == nil && wait.Status == note.RunWaiting {
		if wait.Unreachable {
			unreachable()
		}
		if err := process.Sleep(ctx, followEvery); err != nil {
			return wait, err
		}
		if err = h.Runs.AskIfDue(ctx, cfg, wait); err == nil {
			wait, err = h.Journal.FindWait(ctx, run, wait.SessionID)
		}
	}
	if err != nil || !wait.BelongsTo(by.Session()) {
		return wait, err
	}
	return wait, h.Journal.MarkTold(ctx, wait)
}

// waitToFollow finds the wait for Follow or registers one, and asks the source once.
func waitToFollow(ctx context.Context, h *app.Home, cfg *config.Config, run journal.Run, by state.Key) (journal.Wait, error) {
	wait, err := h.Journal.FindWait(ctx, run, by.Session())
	if err != nil && !errors.Is(err, journal.ErrNotFound) {
		return wait, err
	}
	// A stored result is checked, since the run may have been started anew.
	switch {
	case err != nil, !by.IsZero() && !wait.BelongsTo(by.Session()):
		return Register(ctx, h, cfg, run, by)
	case wait.Status.IsResult():
		if err := h.Runs.AskAgain(ctx, cfg, wait, actor(by)); err != nil {
			return wait, err
		}
		return h.Journal.FindWait(ctx, run, by.Session())
	}
	return wait, h.Runs.AskNow(ctx, cfg, run, time.Now())
}

// Message says how a wait ended. It holds none of the source's own words, and
// nothing from a POST.
func Message(wait journal.Wait) string {
	switch {
	case wait.Status == note.RunExpired:
		return fmt.Sprintf("The wait for %v has expired with no result. Register the run again to keep waiting.", wait.Run)
	case wait.Status == note.RunCancelled:
		return fmt.Sprintf("The wait for %v was cancelled.", wait.Run)
	case wait.Commit != "":
		return fmt.Sprintf("The source says that %v %s, on commit %.12s.", wait.Run, wait.Status, wait.Commit)
	}
	return fmt.Sprintf("The source says that %v %s.", wait.Run, wait.Status)
}
