package rig

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
)

// claudeCLI is Claude Code, and the Messages API.
type claudeCLI struct{}

func (claudeCLI) command(r *Rig) (argv, env []string) {
	return []string{claude()}, []string{"ANTHROPIC_API_KEY=" + madeUpKey, "ANTHROPIC_BASE_URL=" + r.url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
}

func (claudeCLI) headless(prompt string) []string {
	return []string{"-p", prompt, "--output-format=stream-json", "--verbose", "--permission-mode=manual"}
}

func (claudeCLI) sessionID(stdout string) string {
	return gjson.Get(stdout, `..#(type=="result").session_id`).Str
}

func (claudeCLI) trust(*Rig) {} // a user's own hooks need none

func (claudeCLI) unrestricted() []string { return []string{"--allowedTools=Agent,Bash,Edit,Write"} }

func (claudeCLI) answer(a *api, w http.ResponseWriter, path string, body gjson.Result) bool {
	switch path {
	case "/v1/messages/count_tokens":
		fmt.Fprint(w, `{"input_tokens":1}`)
	case "/v1/messages":
		a.reply(w, body)
	default:
		return false
	}
	return true
}

func (a *api) reply(w http.ResponseWriter, body gjson.Result) {
	request := a.record(body)
	turn := a.scripts[request.Script].begin(request.Turn)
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
