package gemini

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
)

// How much of a transcript is read, from its start and from its end.
const (
	headScan = 1 << 20
	tailScan = 16 << 20
)

// message is one reply of the model. Gemini CLI writes it again whenever it changes.
type message struct {
	id, model, text string
	at              time.Time
	scheduled       []call // its calls that have no result yet
}

// call is a call to a tool.
type call struct {
	id, name  string
	arguments gjson.Result
}

// callsTo returns the message's scheduled calls to a tool.
func (m message) callsTo(tool string) []call {
	return slices.DeleteFunc(slices.Clone(m.scheduled), func(c call) bool { return c.name != tool })
}

// lastMessage returns the model's latest reply in a transcript, or the zero message.
func lastMessage(transcript string) message {
	for row := range disk.LastLines(transcript, tailScan) {
		if gjson.GetBytes(row, "type").Str != "gemini" || !gjson.ValidBytes(row) {
			continue
		}
		fields := harness.Members(gjson.ParseBytes(row))
		m := message{id: fields["id"].Str, model: fields["model"].Str, text: textOf(fields["content"]), at: fields["timestamp"].Time()}
		for _, c := range fields["toolCalls"].Array() {
			if c.Get("status").Str == "scheduled" {
				m.scheduled = append(m.scheduled, call{c.Get("id").Str, c.Get("name").Str, c.Get("args")})
			}
		}
		return m
	}
	return message{}
}

// triedToFinish reports whether an earlier attempt of a subagent to finish was refused.
func triedToFinish(transcript string) bool {
	for row := range disk.LastLines(transcript, tailScan) {
		for _, c := range gjson.GetBytes(row, "toolCalls").Array() {
			if c.Get("name").Str == finishTool && c.Get("status").Str != "scheduled" {
				return true
			}
		}
	}
	return false
}

// Spawn implements harness.Adapter. Only the main agent can start a subagent.
func (Adapter) Spawn(transcript string) (harness.Spawn, error) {
	isSubagent := false
	for row := range disk.FirstLines(transcript, headScan) {
		isSubagent = isSubagent || gjson.GetBytes(row, "kind").Str == "subagent"
		if isSubagent && gjson.GetBytes(row, "type").Str == "user" {
			return harness.Spawn{Task: taskOf(textOf(gjson.GetBytes(row, "content")))}, nil
		}
	}
	if !isSubagent {
		return harness.Spawn{}, errors.New("its transcript is missing or is not a subagent's")
	}
	return harness.Spawn{}, nil
}

// taskOf returns the first line of what a parent asked, which follows the context that Gemini CLI loads.
func taskOf(prompt string) string {
	if _, own, ok := strings.Cut(prompt, "</loaded_context>"); ok {
		prompt = own
	}
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	return line
}

// textOf reads content, which is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var text strings.Builder
	for _, part := range content.Array() {
		if !part.Get("thought").Bool() {
			text.WriteString(part.Get("text").Str)
		}
	}
	return text.String()
}
