package hook

import (
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/note/stamp"
)

// stampAwait adds to a call which agent is to wait for a run, or denies the call
// if it names one itself. A wait needs no account, so no server can delay it.
func stampAwait(h *handler) error {
	if err := h.whyUnusable(); err != nil {
		return err
	}
	if err := h.createHome(); err != nil {
		return err
	}
	call, err := stamp.ParseAwait(h.event.Arguments)
	if err == nil {
		call, err = call.SignedFor(h.event.Key.String(), h.event.CallID, h.installKey.Proofs())
	}
	// The MCP server explains any other fault in the model's arguments.
	switch {
	case err == nil:
		h.reply.Arguments = call.Arguments()
	case errors.Is(err, stamp.ErrForged):
		h.log.Warn().Str("turn", h.event.CallID).Err(err).Msg("denied a call")
		h.reply.Deny = fmt.Sprintf("byline refused a %v. Arguments that start with _ are set by the harness: call %s again with only source and run.", err, stamp.AwaitTool)
	}
	return nil
}
