package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// maxWarnings is how many subagents one event warns of. A workflow can have hundreds.
const maxWarnings = 5

// judgeAnswer acts on the verdict on a final answer: it sends the agent back,
// leaves a warning for its parent, or tells the person.
func judgeAnswer(h *handler) error {
	a, err := h.agent()
	if err != nil || a.isInternal() || !h.givesFeedback() {
		return err
	}
	if len(h.said().Claims) == 0 && !h.event.IsSubagent() {
		return nil
	}
	judged := h.judgedAnswer()
	var verdict note.Verdict
	if judged.code.Verdict != nil {
		verdict = *judged.code.Verdict
	}
	switch {
	case verdict.Claim.Doubtful() && h.takeSendBack():
		h.reply.SendBack = toAgent(verdict)
	case h.event.IsSubagent():
		return h.leaveWarning(a, verdict, judged)
	case verdict.Claim == note.Contradicted && h.event.Kind == harness.Stop:
		h.reply.AddMessage(toPerson(verdict))
	}
	return nil
}

// givesFeedback is false with no evidence, where no claim can be judged.
func (h *handler) givesFeedback() bool {
	return h.config().Feedback != config.Off && h.config().Evidence
}

// leaveWarning keeps what a subagent's parent should hear with its result, since
// a reply to the subagent's own stop would reach only the subagent.
func (h *handler) leaveWarning(a *agent, verdict note.Verdict, judged judgement) error {
	warning := h.memo(home.MemoWarning)
	warning.Drop() // it was about an earlier answer
	id := h.event.Key.Agent()
	// A teammate's id begins with a name that a model chose.
	line := toParent(id[strings.LastIndexByte(id, '-')+1:], verdict, judged.leftFailing, judged.untold)
	if line == "" {
		return nil
	}
	if err := warning.Add(line); err != nil {
		return err
	}
	// No event marks the arrival of a background result at a parent that is itself a subagent.
	if !h.event.Unannounced && a.Parent.Agent() == "" {
		return nil
	}
	parent, err := state.NewKey(h.event.Key.Session(), a.Parent.Agent())
	if err != nil {
		return err
	}
	return home.MemoOf(h.dir, parent, home.MemoChildren).Add(id)
}

// warnParent gives the acting agent the warning about the subagent whose result
// comes with this event. Any other event gives it those that no event will ask for.
func warnParent(h *handler) error {
	subagents := []string{h.event.Subagent}
	if h.event.Subagent == "" {
		subagents, _ = h.memo(home.MemoChildren).Take()
	}
	var lines []string
	for _, id := range subagents {
		if key, err := state.NewKey(h.event.Key.Session(), id); err == nil {
			warning, _ := home.MemoOf(h.dir, key, home.MemoWarning).Take()
			lines = append(lines, warning...)
		}
	}
	if len(lines) == 0 || !h.givesFeedback() {
		return nil
	}
	lines = slices.Compact(lines) // a hook that is wired twice leaves each line twice
	if more := len(lines) - maxWarnings; more > 0 {
		lines = append(lines[more:], fmt.Sprintf("byline: there are warnings about %d more subagents, which stopped before these.", more))
	}
	h.reply.AddContext(strings.Join(lines, "\n"))
	return nil
}
