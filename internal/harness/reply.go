package harness

import "github.com/byline-dev/byline/internal/base/jsontext"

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

// Encode is for adapters. It writes the parts of a reply that every harness
// reads alike, around the members of hookSpecificOutput, which differ.
func (r Reply) Encode(e *Event, specific jsontext.Builder) string {
	reply := jsontext.Object().Text("systemMessage", r.Message)
	if e.Kind == Stop && r.SendBack != "" {
		reply = reply.Text("decision", "block").Text("reason", r.SendBack)
	}
	if specific.End() != "{}" {
		reply = reply.Raw("hookSpecificOutput", specific.Text("hookEventName", e.Name).End())
	}
	if text := reply.End(); text != "{}" {
		return text
	}
	return ""
}
