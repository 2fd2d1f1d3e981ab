package harness

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/state"
)

const (
	// MaxPayload is the size of the largest payload that ReadPayload accepts.
	MaxPayload = 32 << 20
	// MaxFact is the length of the longest value that may go into a stamp.
	MaxFact = 256
)

// ReadPayload reads one JSON object, and does not wait for what follows it.
func ReadPayload(stdin io.Reader) (gjson.Result, error) {
	limited := &io.LimitedReader{R: stdin, N: MaxPayload}
	var raw json.RawMessage
	err := json.NewDecoder(limited).Decode(&raw)
	switch {
	case err == nil && raw[0] == '{':
		return gjson.Parse(string(raw)), nil
	case err == nil:
		err = errors.New("stdin is not a JSON object")
	case limited.N == 0:
		err = fmt.Errorf("stdin is larger than %d MiB", MaxPayload>>20)
	case errors.Is(err, io.EOF):
		err = errors.New("stdin is empty")
	default:
		err = fmt.Errorf("stdin is not valid JSON: %w", err)
	}
	return gjson.Result{}, err
}

// Fields are the members of an object. They are found in one pass, since a
// payload can hold megabytes of output.
type Fields map[string]gjson.Result

// Members returns the fields of an object, and none for any other value.
func Members(object gjson.Result) Fields {
	if !object.IsObject() {
		return nil
	}
	fields := Fields{}
	for key, value := range object.ForEach {
		fields[key.Str] = value
	}
	return fields
}

// NewEvent begins an Event with the fields that every harness names alike. The
// adapter adds the rest, and then calls Finish.
func NewEvent(payload gjson.Result) (*Event, Fields, error) {
	fields := Members(payload)
	e := &Event{Name: fields["hook_event_name"].Str}
	if e.Name == "" {
		return nil, nil, errors.New("hook_event_name is missing or not a string")
	}
	if e.Name == "PreToolUse" && fields["tool_name"].Str == "" {
		return nil, nil, errors.New("PreToolUse: bad payload: tool_name is missing or not a string")
	}
	e.Dir = e.Text(fields, "cwd")
	e.Transcript = e.Text(fields, "transcript_path")
	return e, fields, nil
}

// Text returns a field that says who acted, where or with what. If it is neither
// a string nor absent, the event has a Fault.
func (e *Event) Text(fields Fields, name string) string {
	value := fields[name]
	if value.Type != gjson.String && value.Type != gjson.Null {
		e.Reject(fmt.Errorf("%s is not a string", name))
	}
	return value.Str
}

// Reject gives the event a Fault, unless it has one.
func (e *Event) Reject(why error) {
	if e.Fault == nil {
		e.Fault = fmt.Errorf("bad payload: %w", why)
	}
}

// SetAnswer reads the final answer from a field.
func (e *Event) SetAnswer(fields Fields, name string) {
	value := fields[name]
	e.Answer = value.Str
	if value.Type != gjson.String && value.Type != gjson.Null {
		e.AnswerFault = fmt.Errorf("bad payload: %s is not a string", name)
	}
}

// SetCall makes the event a call to one of byline's own tools.
func (e *Event) SetCall(tool string, arguments gjson.Result) {
	e.Kind = BeforeCall
	e.Tool = tool
	if arguments.IsObject() {
		e.Arguments = arguments.Raw
	}
}

// Finish checks the event, and names its agent if it has no Fault.
func (e *Event) Finish(sessionID, agentID string) {
	if max(len(e.CallID), len(e.Model), len(e.Effort), len(e.AgentType)) > MaxFact {
		e.Reject(fmt.Errorf("tool_use_id, model, effort or agent_type is longer than %d bytes", MaxFact))
	}
	key, err := state.NewKey(sessionID, agentID)
	if err != nil {
		e.Reject(err)
	}
	if e.Fault != nil {
		return
	}
	e.Key = key
	e.ProjectDir = cmp.Or(e.ProjectDir, e.Dir)
	if e.Command != nil {
		e.Command.Actor = e.Actor()
		e.Command.ID = e.CallID
		e.Command.End = time.Now()
	}
}

// Abs returns a path that a tool gave, taken from dir if it is relative.
func Abs(dir, path string) string {
	if filepath.IsAbs(path) || path != "" && path[0] == '/' {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
