package harness

import (
	"encoding/json"
	"reflect"
)

// Reply is what byline says to the harness about one event. The zero Reply says
// nothing. No Reply answers a permission question.
type Reply struct {
	// Context is for the acting agent's model. Start, Prompt and the events after
	// a tool can carry it.
	Context string
	// Message is shown to the person, and not to the model.
	Message string
	// SendBack makes an agent go on after a Stop, and tells it why.
	SendBack string
	// Arguments is a JSON object that replaces those of a BeforeCall.
	Arguments string
	// Deny refuses a BeforeCall, and tells the agent why.
	Deny string
	// Watch asks for a FileChanged event when one of these paths changes. A
	// session's Start, DirChanged and FileChanged can carry it.
	Watch []string
}

// AddContext adds a line for the model.
func (r *Reply) AddContext(line string) { r.Context = addLine(r.Context, line) }

// AddMessage adds a line for the person.
func (r *Reply) AddMessage(line string) { r.Message = addLine(r.Message, line) }

func addLine(text, line string) string {
	if text == "" || line == "" {
		return text + line
	}
	return text + "\n" + line
}

// TakesContext reports whether Reply.Context can go with the event. On a Stop it
// cannot, since a harness would make the agent go on.
func (e *Event) TakesContext() bool {
	switch e.Kind {
	case Start, Prompt, AfterCommand, AfterEdit, AfterSubagent, AfterTool:
		return true
	}
	return false
}

// Output is what a harness reads on the hook's stdout. They all share this
// shape, though each knows only some of its members.
type Output struct {
	SystemMessage string      `json:"systemMessage,omitempty"`
	Decision      string      `json:"decision,omitempty"`
	Reason        string      `json:"reason,omitempty"`
	ForEvent      EventOutput `json:"hookSpecificOutput,omitzero"`
}

// EventOutput is the part of an Output that only some events can carry.
type EventOutput struct {
	Permission       string          `json:"permissionDecision,omitempty"`
	PermissionReason string          `json:"permissionDecisionReason,omitempty"`
	UpdatedInput     json.RawMessage `json:"updatedInput,omitempty"`
	ToolInput        json.RawMessage `json:"tool_input,omitempty"`
	Context          string          `json:"additionalContext,omitempty"`
	WatchPaths       []string        `json:"watchPaths,omitempty"`
	EventName        string          `json:"hookEventName"`
}

// Output is for adapters. It returns the parts of a reply that every harness reads alike.
func (r Reply) Output(e *Event) Output {
	out := Output{SystemMessage: r.Message}
	if e.Kind == Stop && r.SendBack != "" {
		out.Decision = "block"
		out.Reason = r.SendBack
	}
	if e.TakesContext() {
		out.ForEvent.Context = r.Context
	}
	return out
}

// Encode returns the answer to e as JSON, or "" if there is nothing to say.
func (o Output) Encode(e *Event) string {
	if !reflect.ValueOf(o.ForEvent).IsZero() {
		o.ForEvent.EventName = e.Name
	}
	// Only arguments that nest too deeply can fail. That call goes unstamped, and the server refuses it.
	text, err := json.Marshal(o)
	if err != nil || string(text) == "{}" {
		return ""
	}
	return string(text)
}
