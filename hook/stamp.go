package hook

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/lineage"
)

// stampCall stamps a call to the scrobble tool, or denies it if it is forged.
func stampCall(h *handler) error {
	if h.event.Tool != "scrobble" {
		return nil
	}
	if h.event.Arguments == "" {
		return h.cannotStamp(errors.New("bad payload: tool_input is not an object"))
	}
	if why := h.event.Unidentified; why != nil {
		h.reply.Deny = "byline cannot tell which agent is calling, because " + why.Error() + ". Try once more in other words, or carry on without this note."
		h.reply.AddMessage("byline refused a note, because it cannot tell which agent wrote it: " + why.Error() + ".")
		return why
	}
	// Forgery is judged on whatever can be known, before any fault is reported.
	a, fault := h.caller()
	call, err := stamp.Parse(h.event.Arguments)
	if err != nil {
		return h.deny(a, err)
	}
	var code note.CodeState
	if a != nil {
		code = h.judge(claim.Read(call.Text)).code
	}
	truth := h.trueStamp(a, call, code.Evidence)
	alreadyStamped := h.isOwnStamp(a, call, truth)
	if !alreadyStamped {
		if err := call.AgreesWith(truth); err != nil {
			return h.deny(a, err)
		}
	}
	if fault != nil {
		return h.cannotStamp(fault)
	}

	accountErr := h.activate(a, callWait)
	if alreadyStamped {
		h.reply.Arguments = h.event.Arguments
		return accountErr
	}
	if string(truth.DID) != a.DID(h.server(&a.Agent).URL) {
		h.sign(truth, a)
	}
	if truth.DID == "" {
		h.tellOfRefusal(a)
	}
	h.logStamp(truth, a)
	h.reply.Arguments = call.With(truth)
	if code != (note.CodeState{}) {
		h.addError(home.Spool(h.dir, home.SpoolItem{Kind: home.SpoolCall, ID: truth.ID(), Code: code}))
	}
	return accountErr
}

// isOwnStamp reports whether a call already has this hook's stamp for it, as it
// does when the hook is wired twice. The agent may be nil.
func (h *handler) isOwnStamp(a *agent, call *stamp.Call, truth *stamp.Stamp) bool {
	if a == nil {
		return false
	}
	sameAuthor := call.DID != "" && call.DID == truth.DID || call.Agent == a.Key.String()
	return sameAuthor && call.Turn == truth.Turn && call.Holds(h.installKey.Proofs())
}

// caller returns the agent that makes a call, or why no call can be stamped.
func (h *handler) caller() (*agent, error) {
	if err := h.whyUnusable(); err != nil {
		return nil, err
	}
	if err := h.createHome(); err != nil {
		return nil, err
	}
	if err := h.badConfig(); err != nil {
		return nil, err
	}
	return h.agent()
}

// trueStamp returns what the harness and the ledger say of a call. The agent may be nil.
func (h *handler) trueStamp(a *agent, call *stamp.Call, snapshot *note.Snapshot) *stamp.Stamp {
	s := &stamp.Stamp{Text: call.Text, Emoji: call.Emoji, Turn: h.event.CallID, AgentType: h.event.AgentType}
	s.Model, s.Effort = h.adapter.Model(h.event)
	if a == nil {
		return s
	}
	if snapshot != nil {
		s.Verification = snapshot.Verification.InStamp()
	}
	h.sign(s, a)
	return s
}

// sign names the author, by its DID if it has one, and adds the proof.
func (h *handler) sign(s *stamp.Stamp, a *agent) {
	server := h.server(&a.Agent).URL
	s.DID = note.DID(a.DID(server))
	s.Parent = note.DID(lineage.ParentDID(h.store, &a.Agent, server))
	s.Agent = ""
	if s.DID == "" {
		s.Agent = a.Key.String()
	}
	s.Sign(h.installKey.Proofs())
}

// tellOfRefusal tells the person if a note will wait until they change something.
func (h *handler) tellOfRefusal(a *agent) {
	if why := home.StandingRefusal(h.dir, h.server(&a.Agent).URL, home.RequestNewAccounts); why != nil {
		h.reply.AddMessage("byline keeps this note, but cannot publish it yet: " + plain.Line(why.Error()) + ". Run `byline doctor`.")
	}
}

// logStamp logs what a stamp lacks, so that a change in the harness is seen.
func (h *handler) logStamp(s *stamp.Stamp, a *agent) {
	if s.Model == "" {
		h.log.Warn().Str("turn", s.Turn).Msg("stamped without a model: neither the payload nor this agent's transcript has one")
	}
	if s.Parent == "" && s.DID != "" && a.Key.Agent() != "" {
		why := cmp.Or(a.parentErr, errors.New("it has no account yet"))
		h.log.Warn().Str("turn", s.Turn).Err(why).Msg("stamped a subagent without a parent")
	}
	h.log.Debug().Str("turn", s.Turn).Str("did", string(s.DID)).Msg("stamped")
}

// deny refuses a forged call, and spools that for the webhooks. The agent may be nil.
func (h *handler) deny(a *agent, forgery error) error {
	h.log.Warn().Str("turn", h.event.CallID).Err(forgery).Msg("denied a call")
	h.reply.Deny = fmt.Sprintf("byline refused a %v. Arguments that start with _ are set by the harness: call scrobble again with only text and emoji.", forgery)
	if a == nil || len(h.config().Webhooks) == 0 {
		return nil
	}
	id := stamp.NewID("refusal", a.Key.String(), cmp.Or(h.event.CallID, h.began.String()))
	did := note.DID(a.DID(h.server(&a.Agent).URL))
	if err := home.Spool(h.dir, home.SpoolItem{Kind: home.SpoolRefusal, ID: id, DID: did}); err != nil {
		return fmt.Errorf("cannot record the denial: %w", err)
	}
	return nil
}

// cannotStamp tells the person why a note will be refused, and returns that reason.
func (h *handler) cannotStamp(why error) error {
	h.reply.AddMessage("byline could not stamp this note, so it will be refused: " + plain.Line(why.Error()) + ". Run `byline doctor`.")
	return why
}
