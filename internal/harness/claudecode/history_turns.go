package claudecode

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/state"
)

// replyTime is how long a reply's next block may take to follow its text.
const replyTime = 2 * time.Minute

// pastAgent is one agent in a transcript that is being read.
type pastAgent struct {
	file          *pastFile
	id, sessionID string
	facts         harness.Record // what every record says, as of the agent's last row
	shellDir      string         // where its next shell line starts
	warmup        bool           // version 2.0 started subagents only to fill a cache

	reply pastReply
	calls []*pastCall // that await a result
}

// pastReply is the model's latest message. Each of its blocks has a row.
type pastReply struct {
	id     string
	answer *harness.Record // its text, while that may be a final answer
	ended  bool            // it says that it ends the turn
	goesOn bool            // it calls a tool
}

// moveTo takes the time and the place of a row.
func (a *pastAgent) moveTo(row *pastRow) {
	a.sessionID = cmp.Or(row.sessionID, a.sessionID)
	if !row.at.IsZero() {
		a.facts.At = row.at
	}
	a.facts.Copied = row.origin != "" && row.origin != a.file.sessionID
	a.facts.Branch = cmp.Or(row.branch, a.facts.Branch)
	a.facts.Event.Dir = cmp.Or(row.dir, a.facts.Event.Dir)
	a.facts.Event.ProjectDir = cmp.Or(a.facts.Event.ProjectDir, row.dir)
	a.shellDir = cmp.Or(a.shellDir, row.dir)
}

// record begins a record of the agent's last row.
func (a *pastAgent) record(kind harness.Kind) *harness.Record {
	r := a.facts
	r.Event.Kind = kind
	return &r
}

func (a *pastAgent) emit(r *harness.Record) {
	a.file.scan.Emit(r, cmp.Or(r.Event.Key.Session(), a.sessionID), a.id)
}

func (a *pastAgent) readAssistant(row *pastRow) {
	message := harness.Members(row.message)
	model := message["model"].Str
	if row.aside || model == "<synthetic>" {
		a.closeReply(false)
		return
	}
	if id := cmp.Or(message["id"].Str, row.uuid); id != a.reply.id {
		a.closeReply(false)
		a.reportUnanswered()
		a.reply = pastReply{id: id}
	}
	a.facts.Event.Model = strings.TrimSuffix(model, "[1m]")
	a.facts.Event.Effort = row.effort
	a.file.noteOrigin(row, a.facts.Copied)
	a.readUsage(message["usage"])

	stop := message["stop_reason"].Str
	a.reply.ended = a.reply.ended || stop == "end_turn"
	a.reply.goesOn = a.reply.goesOn || stop == "tool_use"
	for _, block := range message["content"].Array() {
		switch block.Get("type").Str {
		case "tool_use":
			a.reply.goesOn = true
			a.readCall(block)
		case "text":
			a.addText(row, block.Get("text").Str)
		}
	}
}

func (a *pastAgent) readUsage(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	r := a.record(harness.Other)
	r.ID = a.reply.id
	r.Usage = new(harness.Tokens)
	for name, count := range usage.ForEach {
		switch name.Str {
		case "input_tokens", "cache_creation_input_tokens":
			r.Usage.Input += harness.TokenCount(count)
		case "cache_read_input_tokens":
			r.Usage.Cached = harness.TokenCount(count)
		case "output_tokens":
			r.Usage.Output = harness.TokenCount(count)
		}
	}
	a.emit(r)
}

func (a *pastAgent) addText(row *pastRow, text string) {
	if answer := a.reply.answer; answer != nil {
		if len(answer.Event.Answer) < harness.MaxPayload {
			answer.Event.Answer += "\n" + text
		}
		return
	}
	answer := a.record(harness.Stop)
	answer.ID = cmp.Or(row.uuid, a.reply.id)
	answer.Event.Answer = text
	// The next row, which shows that this was an answer, may be of another session.
	answer.Event.Key, _ = state.NewKey(a.sessionID, a.id)
	a.reply.answer = answer
}

// closeReply emits the latest reply if it was a final answer. Older versions do not
// mark those, so the caller says whether it has seen the turn end.
func (a *pastAgent) closeReply(turnEnded bool) {
	answer := a.reply.answer
	a.reply.answer = nil
	if answer == nil || a.reply.goesOn || a.warmup {
		return
	}
	if a.reply.ended || turnEnded {
		a.emit(answer)
	}
}

func (a *pastAgent) readSystem(row *pastRow) {
	if subtype := row.object.Get("subtype").Str; subtype == "stop_hook_summary" || subtype == "turn_duration" {
		a.closeReply(true)
	}
}

func (a *pastAgent) readUser(row *pastRow) {
	content := row.message.Get("content")
	hasResult := false
	for _, block := range content.Array() {
		if block.Get("type").Str == "tool_result" {
			hasResult = true
			a.readResult(row, harness.Members(block))
		}
	}
	a.shellDir = cmp.Or(row.dir, a.shellDir)
	if hasResult || row.aside {
		return
	}
	text := textOf(content)
	interrupted := strings.HasPrefix(text, "[Request interrupted by user")
	a.closeReply(!interrupted)
	if strings.HasPrefix(text, "<bash-input>") {
		a.emitGap() // the person ran a command, whose status is not kept
	}
	if interrupted || isLocal(text) {
		return
	}
	a.warmup = a.id != "" && text == "Warmup"
	r := a.record(harness.Prompt)
	readPrompt(&r.Event, text)
	a.endTask(r.Event.Task)
	a.emit(r)
}

// isLocal reports whether a user row only records what a person did outside the conversation.
func isLocal(text string) bool {
	return strings.HasPrefix(text, "<bash-") || strings.HasPrefix(text, "<local-command-") || strings.HasPrefix(text, "<command-name>")
}

// readAttachment reads a notification that came in the middle of a turn.
func (a *pastAgent) readAttachment(row *pastRow) {
	a.closeReply(false)
	var notification harness.Event
	readPrompt(&notification, row.object.Get("attachment.prompt").Str)
	a.endTask(notification.Task)
}

func (a *pastAgent) endOfFile() {
	recent := time.Since(a.facts.At).Abs() < replyTime
	if recent && a.reply.answer != nil && !a.reply.ended {
		a.file.scan.Unfinished = true
	}
	a.closeReply(!recent)
	a.reportUnanswered()
}

// noteOrigin follows the replies of a file, to find where a fork's own begin.
func (t *pastFile) noteOrigin(row *pastRow, copied bool) {
	if copied {
		t.origin = row.origin
		t.forkedAt = time.Time{}
	} else if t.forkedAt.IsZero() {
		t.forkedAt = row.at
	}
}

// readCost reads the totals that Claude Code writes as it exits.
func (a *pastAgent) readCost(row *pastRow) {
	a.closeReply(true)
	byModel := row.object.Get("modelUsage").Map()
	for model, usage := range byModel {
		a.emitCost(row, model, usage.Get("costUSD"))
	}
	if len(byModel) == 0 {
		a.emitCost(row, a.facts.Event.Model, row.object.Get("totalCostUSD"))
	}
}

func (a *pastAgent) emitCost(row *pastRow, model string, usd gjson.Result) {
	const implausible = 1e9
	t := a.file
	series := row.object.Get("startTime").Raw + " " + model
	before, continued := t.totals[series]
	if usd.Num <= 0 || usd.Num == before || usd.Num > implausible {
		return
	}
	if usd.Num < before { // the total began again
		before = 0
	}
	t.totals[series] = usd.Num
	r := a.record(harness.Other)
	r.ID = strings.Join([]string{a.reply.id, series, usd.Raw}, " ")
	r.Event.Model = strings.TrimSuffix(model, "[1m]")
	r.Cost = &harness.Cost{Series: series, Total: usd.Num, Added: usd.Num - before}
	if !continued {
		r.Cost.Origin = t.origin
		r.Cost.ForkedAt = cmp.Or(t.forkedAt, r.At)
	}
	a.emit(r)
}
