package hook

import (
	"encoding/json"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const maxAnswer = 256 << 10

// answer returns the final answer as it is kept and judged.
func (h *handler) answer() string { return plain.HeadTail(h.event.Answer, maxAnswer) }

// keepAnswer spools the agent's final answer for the journal.
func keepAnswer(h *handler) error {
	a, err := h.agent()
	if err != nil || a.isInternal() {
		return err
	}
	if !h.config().Answers || strings.TrimSpace(h.event.Answer) == "" {
		return h.event.AnswerFault
	}
	text := h.answer()
	code := h.codeState()
	codeJSON, err := json.Marshal(code)
	if err != nil {
		return err
	}
	model, effort := h.adapter.Model(h.event)
	item := home.SpoolItem{
		Kind: home.SpoolAnswer,
		// A hook that is wired twice gives one id. The same words on other evidence are a new claim.
		ID:     stamp.NewID("answer", a.Key.String(), h.event.TurnID, text, string(codeJSON)),
		Agent:  a.Key,
		DID:    note.DID(a.DID(a.Account.Server)),
		Text:   text,
		Model:  model,
		Effort: effort,
		Code:   code,
	}
	if !h.server(&a.Agent).ShareVerdicts {
		return home.Spool(h.dir, item)
	}
	// This is decided now, so that turning the setting on publishes nothing that was said before.
	item.Data = []byte(`{"share":true}`)
	if err := home.Spool(h.dir, item); err != nil {
		return err
	}
	_, err = home.StartSync(h.dir)
	return err
}
