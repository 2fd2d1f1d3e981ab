package hook

import (
	"encoding/json"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
	"github.com/byline-dev/byline/internal/note/stamp"
)

const maxAnswer = 256 << 10

// answer returns the final answer as it is kept and judged.
func (h *handler) answer() string { return plain.HeadTail(h.event.Answer, maxAnswer) }

// said returns what the agent's final answer claims and admits. An answer that is
// given to a tool is remembered for the Stop that follows it, which has none.
func (h *handler) said() claim.Reading {
	if h.reading != nil {
		return *h.reading
	}
	h.reading = new(claim.Read(h.answer()))
	remembered, _ := h.memo(home.MemoClaimed).Take()
	if h.event.Kind == harness.Answer {
		text, _ := json.Marshal(h.reading) // strings and numbers cannot fail
		h.addError(h.memo(home.MemoClaimed).Add(string(text)))
		return *h.reading
	}
	for _, text := range remembered {
		var earlier claim.Reading
		if json.Unmarshal([]byte(text), &earlier) == nil {
			h.reading.Claims = append(h.reading.Claims, earlier.Claims...)
			h.reading.Admitted = append(h.reading.Admitted, earlier.Admitted...)
			h.reading.Removed = h.reading.Removed || earlier.Removed
		}
	}
	return *h.reading
}

// judgedAnswer returns what the evidence says of the final answer.
func (h *handler) judgedAnswer() judgement {
	if h.judged == nil {
		h.judged = new(h.judge(h.said()))
	}
	return *h.judged
}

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
	code := h.judgedAnswer().code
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
