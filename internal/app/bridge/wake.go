package bridge

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/state"
)

// Wake handles one event for the waking hook. It writes what the session has yet
// to hear, and reports whether the harness must now wake the session with that.
//
// Each message is handed over once. It is handed over again only on resume, if
// the harness process that had it ended with no sign of having shown it.
func Wake(ctx context.Context, h *app.Home, e *harness.Event, messages io.Writer) (wake bool, err error) {
	untold, err := h.Journal.Untold(ctx)
	if err != nil || len(untold) == 0 {
		return false, err
	}
	release, err := home.LockWork(ctx, h.Dir, true, "wake", e.Key.Session())
	if err != nil {
		return false, err
	}
	defer release()

	self := process.Of(e.PID)
	due, err := dueMessages(ctx, h, e, self)
	if err != nil || len(due) == 0 {
		return false, err
	}
	for _, wait := range due {
		if _, err := io.WriteString(messages, Message(wait)+"\n"); err != nil {
			return false, err
		}
	}
	// The claim comes last, so a hook that is killed before it leaves the message to the next.
	err = h.Journal.ClaimMessages(ctx, due, self)
	return err == nil, err
}

// dueMessages records what the event means for each untold wait, and returns
// those whose end the session must be told now.
func dueMessages(ctx context.Context, h *app.Home, e *harness.Event, self process.ID) (due []journal.Wait, err error) {
	untold, err := h.Journal.Untold(ctx)
	if err != nil {
		return nil, err
	}
	session := e.Key.Session()
	for _, wait := range untold {
		if wait.Listener != session {
			if !takesOver(h, e, self, wait) {
				continue
			}
			if err := h.Journal.SetListener(ctx, wait, session); err != nil {
				return nil, err
			}
		}
		_, sent := wait.SentTo()
		switch {
		case sent && strings.Contains(e.Prompt, Message(wait)):
			if err := h.Journal.MarkTold(ctx, wait); err != nil {
				return nil, err
			}
		case wait.IsUnsent() && !isWatched(ctx, h, wait, session), e.Resumed && wasLost(wait, self):
			due = append(due, wait)
		}
	}
	return due, nil
}

// takesOver reports whether a session that is starting should hear of a wait
// that another was to hear of. After /clear it takes those of the session that
// it replaced, and on resume it takes back its own.
func takesOver(h *app.Home, e *harness.Event, self process.ID, wait journal.Wait) bool {
	if e.Resumed {
		return wait.SessionID == e.Key.Session()
	}
	if !e.Cleared || self.PID == 0 {
		return false
	}
	key, err := state.NewKey(wait.Listener, "")
	if err != nil {
		return false
	}
	replaced, err := h.Store.Get(key)
	return err == nil && replaced.Process.Is(self)
}

// isWatched reports whether a command of the session's is about to report the wait's end.
func isWatched(ctx context.Context, h *app.Home, wait journal.Wait, session string) bool {
	release, err := markWatched(ctx, h, wait.Run, session)
	if err == nil {
		release()
	}
	return errors.Is(err, home.ErrWorkBusy)
}

// wasLost reports whether a message that has no receipt went to a process that
// can no longer show it.
func wasLost(wait journal.Wait, self process.ID) bool {
	holder, sent := wait.SentTo()
	if !sent {
		return false
	}
	if self.PID != 0 && holder.Is(self) {
		return false
	}
	alive, _ := holder.Alive()
	return !alive
}
