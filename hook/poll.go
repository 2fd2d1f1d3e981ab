package hook

import (
	"encoding/json"
	"time"

	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

// pollFor is how long a command is asked about. One that has no end by then stays unknown.
const pollFor = 2 * time.Hour

// begun is a command with a check, as a memo holds it.
type begun struct {
	ID      string           `json:"id"`
	Line    string           `json:"line"`
	Dialect evidence.Dialect `json:"dialect"`
	Dir     string           `json:"dir"`
	At      time.Time        `json:"at"`

	Agent      string `json:"agent,omitempty"`
	Transcript string `json:"transcript"` // that agent's
}

// begunCommands is one memo for the whole session, since its agents' checks count for each other.
func (h *handler) begunCommands() home.Memo {
	return home.MemoOf(h.dir, h.event.Key.Main(), home.MemoCommands)
}

// rememberCommand notes a check that has begun, if the harness may not report its end.
func rememberCommand(h *handler) error {
	c := h.event.Command
	if _, polls := h.adapter.(harness.Poller); !polls || c.ID == "" || !ledger.Open(h.dir).Awaits(*c) {
		return nil
	}
	text, err := json.Marshal(begun{c.ID, c.Line, c.Dialect, c.Dir, h.began, c.Agent, h.event.Transcript})
	if err != nil {
		return err
	}
	return h.begunCommands().Add(string(text))
}

// pollCommands records what has become of the session's checks that had no event at their
// end. Otherwise an earlier pass would stand for one that is running, or has failed.
func pollCommands(h *handler) error {
	poller, polls := h.adapter.(harness.Poller)
	if !polls || h.whyUnusable() != nil {
		return nil
	}
	texts, _ := h.begunCommands().Take()
	l := h.recordingLedger()
	for _, text := range texts {
		var b begun
		if json.Unmarshal([]byte(text), &b) != nil {
			continue
		}
		c := evidence.Command{
			Actor: note.Actor{Session: h.event.Key.Session(), Agent: b.Agent}, ID: b.ID, Line: b.Line, Dialect: b.Dialect, Dir: b.Dir,
			Declared: h.config().Checks, Duration: h.began.Sub(b.At), End: h.began,
		}
		if !l.Awaits(c) || !poller.Poll(b.Transcript, &c) {
			continue
		}
		_, err := l.Record(c)
		h.addError(err)
		if c.TaskID != "" && c.Duration < pollFor {
			h.addError(h.begunCommands().Add(text))
		}
	}
	return nil
}
