package hook

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// maxAlone is how often an agent is sent back while no person speaks to it. One
// that answers a send-back by starting a background task is woken for a new
// turn, so once for each turn would not by itself rule out a loop.
const maxAlone = 3

// beginTurn lets an agent be sent back again.
func beginTurn(h *handler) error {
	// A prompt in the middle of a turn keeps the turn's id, and so does a subagent's resumption.
	if h.event.TurnID == "" || h.event.IsSubagent() {
		h.memo(home.MemoSentBack).Drop()
	}
	switch {
	case h.event.IsSubagent():
	case !h.event.Automatic:
		h.memo(home.MemoAlone).Drop()
	case h.config().Feedback == config.SendBack:
		return h.memo(home.MemoAlone).Touch()
	}
	return nil
}

// takeSendBack uses up the turn's one send-back, and reports whether it was
// there to use. A send-back that cannot be recorded is not made.
func (h *handler) takeSendBack() bool {
	if h.config().Feedback != config.SendBack || h.event.Kind != harness.Stop || h.event.Continued {
		return false
	}
	sentBack := h.memo(home.MemoSentBack)
	alone := h.memo(home.MemoAlone)
	turns, err := sentBack.Read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) || slices.Contains(turns, h.event.TurnID) {
		return false
	}
	if h.event.IsSubagent() || alone.Exists() {
		earlier, _ := alone.Read()
		if len(earlier) >= maxAlone || !h.record(alone) {
			return false
		}
	}
	return h.record(sentBack)
}

// record adds the turn to a memo, and reports whether it could.
func (h *handler) record(m home.Memo) bool {
	err := m.Add(h.event.TurnID)
	h.addError(err)
	return err == nil
}

// wasSentBack reports whether the agent that tried to stop will go on.
func (h *handler) wasSentBack() bool { return h.reply.SendBack != "" }
