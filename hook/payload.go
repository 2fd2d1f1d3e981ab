package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/state"
)

const (
	maxPayload = 32 << 20
	maxFact    = 256 // bytes of a value that goes into a stamp
)

// payload is one event from the harness.
type payload struct {
	event, agentType, model, effort string
	cwd, promptID, reason           string
	tool, turn, failure             string
	transcript                      string // this agent's own
	input, response, answer         gjson.Result
	interrupted                     bool
	durationMS                      int64

	key state.Key
	// fault is why the event cannot be trusted to name an agent or a call.
	fault error
}

// decode reads one JSON value, and does not wait for what follows it.
func decode(r io.Reader) (*payload, error) {
	limited := &io.LimitedReader{R: r, N: maxPayload}
	var raw json.RawMessage
	switch err := json.NewDecoder(limited).Decode(&raw); {
	case err == nil:
		return parse(string(raw))
	case limited.N == 0:
		return nil, fmt.Errorf("stdin is larger than %d MiB", maxPayload>>20)
	case errors.Is(err, io.EOF):
		return nil, errors.New("stdin is empty")
	default:
		return nil, fmt.Errorf("stdin is not valid JSON: %w", err)
	}
}

func parse(raw string) (*payload, error) {
	object := gjson.Parse(raw)
	if !object.IsObject() {
		return nil, errors.New("stdin is not a JSON object")
	}
	p := new(payload)
	var session, agent, sessionTranscript string
	texts := map[string]*string{
		"hook_event_name": &p.event, "session_id": &session, "agent_id": &agent, "agent_type": &p.agentType,
		"transcript_path": &sessionTranscript, "agent_transcript_path": &p.transcript, "cwd": &p.cwd,
		"tool_name": &p.tool, "tool_use_id": &p.turn,
	}
	for key, value := range object.ForEach {
		switch key.Str {
		case "tool_input":
			p.input = value
		case "tool_response":
			p.response = value
		case "model":
			p.model = value.Str
		case "effort":
			p.effort = value.Get("level").Str
		case "prompt_id":
			p.promptID = value.Str
		case "reason":
			p.reason = value.Str
		case "error":
			p.failure = value.Str
		case "last_assistant_message":
			p.answer = value
		case "is_interrupt":
			p.interrupted = value.Bool()
		case "duration_ms":
			p.durationMS = value.Int()
		}
		if text := texts[key.Str]; text != nil {
			if *text = value.Str; value.Type != gjson.String && value.Type != gjson.Null {
				p.fault = cmp.Or(p.fault, fmt.Errorf("%s is not a string", key.Str))
			}
		}
	}
	if p.event == "" {
		return nil, errors.New("hook_event_name is missing or not a string")
	}
	if max(len(p.turn), len(p.model), len(p.effort), len(p.agentType)) > maxFact {
		p.fault = fmt.Errorf("tool_use_id, model, effort or agent_type is longer than %d bytes", maxFact)
	}
	if agent == "" && strings.HasPrefix(p.event, "Subagent") {
		p.fault = cmp.Or(p.fault, errors.New("agent_id is missing"))
	}
	key, err := state.NewKey(session, agent)
	if p.fault = cmp.Or(p.fault, err); p.fault != nil {
		p.fault = fmt.Errorf("bad payload: %w", p.fault)
		return p, nil
	}
	p.key = key
	if agent == "" {
		p.transcript = sessionTranscript
	} else if p.transcript == "" && sessionTranscript != "" {
		p.transcript = filepath.Join(strings.TrimSuffix(sessionTranscript, ".jsonl"), "subagents", "agent-"+agent+".jsonl")
	}
	return p, nil
}

func (p *payload) isScrobble() bool {
	return p.tool == "mcp__vibescrobble__scrobble" || p.tool == "mcp__plugin_byline_vibescrobble__scrobble"
}
