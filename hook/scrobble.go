package hook

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home/spool"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/lineage"
)

// scrobble stamps a call to our tool, or denies it if it is forged.
func (h *handler) scrobble() (response, error) {
	if !h.input.IsObject() {
		return unstamped(errors.New("bad payload: tool_input is not an object"))
	}
	// Forgery is judged on whatever can be known, before any fault is reported.
	var a *actor
	var scene note.CodeState
	truth := &stamp.Stamp{Turn: h.turn, Model: h.ownModel(), Effort: h.effort, AgentType: h.agentType}
	fault := h.open()
	if fault == nil {
		a, fault = h.find()
	}
	if fault == nil {
		if scene = h.scene(); scene.Evidence != nil {
			truth.Verification = &scene.Evidence.Verification
		}
	}
	call, err := stamp.Parse(h.input.Raw)
	if err != nil {
		return h.refuse(a, err), nil
	}
	truth.Text, truth.Emoji = call.Text, call.Emoji
	h.sign(truth, a)
	again := truth.DID != "" && call.DID == truth.DID && call.Turn == truth.Turn && call.Holds(h.installKey.Proofs())
	if !again {
		if err := call.AgreesWith(truth); err != nil {
			return h.refuse(a, err), nil
		}
	}
	if fault != nil {
		return unstamped(fault)
	}

	fault = h.activate(a, scrobbleWait)
	if again {
		return stamped(h.input.Raw), fault
	}
	if string(truth.DID) != a.DID(h.server(&a.Agent).URL) {
		h.sign(truth, a)
	}
	if truth.DID == "" {
		return unstamped(cmp.Or(fault, errors.New("the agent has no account")))
	}
	h.report(truth, a)
	if scene != (note.CodeState{}) {
		fault = errors.Join(fault, spool.Put(h.dir, spool.Item{Kind: spool.Call, ID: truth.ID(), Code: scene}))
	}
	return stamped(call.With(truth)), fault
}

// sign adds the facts that need an account, if the actor has one.
func (h *handler) sign(s *stamp.Stamp, a *actor) {
	if a == nil {
		return
	}
	server := h.server(&a.Agent).URL
	s.DID, s.Parent, s.Proof = note.DID(a.DID(server)), note.DID(lineage.ParentDID(h.store, &a.Agent, server)), ""
	if s.DID != "" {
		s.Sign(h.installKey.Proofs())
	}
}

// report logs what a stamp lacks, so that a change in the harness is seen.
func (h *handler) report(s *stamp.Stamp, a *actor) {
	if s.Model == "" {
		h.log.Warn().Str("turn", h.turn).Msg("stamped without a model: neither the payload nor this agent's transcript has one")
	}
	if s.Parent == "" && a.Key.Agent() != "" {
		why := cmp.Or(a.noParent, errors.New("it has no account yet"))
		h.log.Warn().Str("turn", h.turn).Err(why).Msg("stamped a subagent without a parent")
	}
	h.log.Debug().Str("turn", h.turn).Str("did", string(s.DID)).Msg("stamped")
}

func (h *handler) refuse(a *actor, forgery error) response {
	h.log.Warn().Str("turn", h.turn).Err(forgery).Msg("denied a call")
	if a != nil && len(h.config.Webhooks) > 0 {
		id := stamp.NewID("refusal", a.Key.String(), cmp.Or(h.turn, h.began.String()))
		if err := spool.Put(h.dir, spool.Item{Kind: spool.Refusal, ID: id, DID: note.DID(a.DID(h.server(&a.Agent).URL))}); err != nil {
			h.log.Error().Err(err).Msg("cannot record the denial")
		}
	}
	return denied(fmt.Sprintf("byline refused a %v. Arguments that start with _ are set by the harness: call scrobble again with only text and emoji.", forgery))
}

func unstamped(why error) (response, error) {
	return toldUser("byline could not stamp this note, so it will be refused: " + plain.Line(why.Error()) + ". Run `byline doctor`."), why
}
