package rig

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
)

// Request is one request for a reply.
type Request struct {
	Script string // empty for the CLI's own errands
	Turn   int
	Model  string
	Body   string
}

// ToolResult is what the model was told about one of its calls.
type ToolResult struct {
	Script, Tool string
	ID           string // the tool_use_id
	Text         string
	IsError      bool
}

// api is the scripted Messages API.
type api struct {
	scripts Scripts

	mu       sync.Mutex
	requests []Request
	results  []ToolResult
	pending  map[string]ToolResult // calls whose result has not come back
}

// ServeHTTP also stands in as the CLI's proxy, so that it can reach no other host.
func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	switch {
	case err != nil || r.Method != http.MethodPost || r.URL.IsAbs():
		w.WriteHeader(http.StatusNotFound)
	case r.URL.Path == "/v1/messages/count_tokens":
		fmt.Fprint(w, `{"input_tokens":1}`)
	case r.URL.Path == "/v1/messages":
		a.reply(w, gjson.ParseBytes(body))
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (a *api) reply(w http.ResponseWriter, body gjson.Result) {
	request := a.record(body)
	turn := Say("done")
	if script := a.scripts[request.Script]; request.Turn < len(script) {
		turn = script[request.Turn]
	}
	if turn.before != nil {
		turn.before()
	}
	if turn.status != 0 {
		w.WriteHeader(turn.status)
		fmt.Fprint(w, `{"type":"error","error":{"type":"invalid_request_error","message":"a scripted fault"}}`)
		return
	}
	message := standin.Fields{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": request.Model,
		"content": []any{}, "usage": standin.Fields{"input_tokens": 1, "output_tokens": 1},
	}
	if !body.Get("stream").Bool() {
		message["content"], message["stop_reason"] = []any{standin.Fields{"type": "text", "text": "done"}}, "end_turn"
		_ = json.NewEncoder(w).Encode(message)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event standin.Fields) {
		event["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
	}
	send("message_start", standin.Fields{"message": message})
	stop := "end_turn"
	for i, b := range turn.blocks {
		start, delta := standin.Fields{"type": "text", "text": ""}, standin.Fields{"type": "text_delta", "text": b.text}
		if b.tool != "" {
			stop = "tool_use"
			start = standin.Fields{"type": "tool_use", "id": a.expect(request.Script, b.tool), "name": b.tool, "input": standin.Fields{}}
			delta = standin.Fields{"type": "input_json_delta", "partial_json": encode(b.input)}
		}
		send("content_block_start", standin.Fields{"index": i, "content_block": start})
		send("content_block_delta", standin.Fields{"index": i, "delta": delta})
		send("content_block_stop", standin.Fields{"index": i})
	}
	send("message_delta", standin.Fields{"delta": standin.Fields{"stop_reason": stop}, "usage": message["usage"]})
	send("message_stop", standin.Fields{})
}

var promptPattern = regexp.MustCompile(Prompt(`([\w-]+)`))

// record notes a request and the tool results in it. The conversation's latest
// Prompt names the script, and the replies since then count its turns.
func (a *api) record(body gjson.Result) Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	request := Request{Model: body.Get("model").Str, Body: body.Raw}
	for _, message := range body.Get("messages").Array() {
		if message.Get("role").Str == "assistant" {
			request.Turn++
			continue
		}
		for _, found := range promptPattern.FindAllStringSubmatch(textOf(message.Get("content")), -1) {
			request.Script, request.Turn = found[1], 0
		}
		for _, part := range message.Get("content").Array() {
			if result, ok := a.pending[part.Get("tool_use_id").Str]; ok {
				result.Text, result.IsError = textOf(part.Get("content")), part.Get("is_error").Bool()
				a.results = append(a.results, result)
				delete(a.pending, result.ID)
			}
		}
	}
	if !body.Get("tools.0").Exists() { // a title or a summary, which quotes the prompt
		request.Script, request.Turn = "", 0
	}
	a.requests = append(a.requests, request)
	return request
}

func (a *api) expect(script, tool string) (id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	id = standin.NewTurn()
	a.pending[id] = ToolResult{Script: script, Tool: tool, ID: id}
	return id
}

// take returns what was recorded since the last call.
func (a *api) take() ([]Request, []ToolResult) {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests, results := slices.Clip(a.requests), slices.Clip(a.results)
	a.requests, a.results = nil, nil
	return requests, results
}

// textOf reads content, which is a string or a list of blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return strings.Join(texts, "\n")
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a script holds a value that is not JSON
	}
	return string(data)
}
