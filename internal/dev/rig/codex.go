package rig

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// codexCLI is Codex, and the Responses API.
type codexCLI struct{}

// codexOffline switches off all that Codex would do on the network by itself.
var codexOffline = []string{
	"check_for_update_on_startup=false", "analytics.enabled=false", "feedback.enabled=false",
	`otel.exporter="none"`, `otel.metrics_exporter="none"`, `web_search="disabled"`,
	"features.apps=false", "features.plugins=false", "features.remote_plugin=false", "features.daemon_updates=false",
	"features.api_key_model_discovery=false", "features.unbounded_connection_retries=false",
}

// The settings are flags, so that the files hold only what the installer wrote.
func (codexCLI) command(r *Rig) (argv, env []string) {
	provider := fmt.Sprintf(`model_providers.mock={name="mock",base_url="%s/v1",env_key="MOCK_API_KEY",request_max_retries=0,stream_max_retries=0}`, r.url)
	argv = []string{codex()}
	for _, setting := range slices.Concat(codexOffline, []string{`model_provider="mock"`, provider}) {
		argv = append(argv, "-c", setting)
	}
	return argv, []string{"MOCK_API_KEY=" + madeUpKey}
}

func (codexCLI) headless(prompt string) []string {
	return []string{"exec", "--json", "--skip-git-repo-check", prompt}
}

func (codexCLI) sessionID(stdout string) string {
	return gjson.Get(stdout, `..#(type=="thread.started").thread_id`).Str
}

func (codexCLI) unrestricted() []string { return []string{"--sandbox=danger-full-access"} }

// trust has Codex save the hash of each hook, as it does for a person under /hooks.
func (codexCLI) trust(r *Rig) {
	server := r.Command("app-server")
	requests, replies := testbed.Must(server.StdinPipe()), json.NewDecoder(testbed.Must(server.StdoutPipe()))
	testbed.Check(server.Start())
	ask := func(method string, params standin.Fields) gjson.Result {
		fmt.Fprintln(requests, encode(standin.Fields{"id": method, "method": method, "params": params}))
		for {
			var reply json.RawMessage
			testbed.Check(replies.Decode(&reply))
			if gjson.GetBytes(reply, "error").Exists() {
				r.bed.T.Fatalf("%s: %s", method, reply)
			}
			if gjson.GetBytes(reply, "id").Str == method {
				return gjson.GetBytes(reply, "result")
			}
		}
	}
	ask("initialize", standin.Fields{"clientInfo": standin.Fields{"name": "rig", "version": "1"}})
	state := standin.Fields{}
	for _, hook := range ask("hooks/list", standin.Fields{"cwds": []string{r.Dir}}).Get("data.0.hooks").Array() {
		state[hook.Get("key").Str] = standin.Fields{"trusted_hash": hook.Get("currentHash").Str}
	}
	ask("config/batchWrite", standin.Fields{"edits": []standin.Fields{{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}}})
	testbed.Check(requests.Close())
	testbed.Check(server.Wait())
}

func (codexCLI) answer(a *api, w http.ResponseWriter, path string, body gjson.Result) bool {
	if path != "/v1/responses" {
		return false
	}
	var said strings.Builder
	for _, item := range body.Get("input").Array() {
		if item.Get("role").Str != "assistant" {
			said.WriteString(item.Get("content").Raw)
		}
	}
	turn := a.next(body, said.String(), withWaits)
	if turn.status != 0 {
		w.WriteHeader(turn.status)
		return true
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind, key string, value standin.Fields) {
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(standin.Fields{"type": kind, key: value}))
	}
	response := standin.Fields{"id": "resp_" + rand.Text(), "usage": standin.Fields{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
	send("response.created", "response", response)
	for _, b := range turn.blocks {
		send("response.output_item.done", "item", codexItem(b))
	}
	send("response.completed", "response", response)
	return true
}

const codexWait = "wait_agent"

// withWaits waits for each subagent, since Codex starts all of them in the background.
func withWaits(script Script) (waiting Script) {
	for _, turn := range script {
		waiting = append(waiting, turn)
		for _, b := range turn.blocks {
			if b.tool == "Agent" {
				waiting = append(waiting, Call(codexWait, standin.Fields{"timeout_ms": runLimit.Milliseconds()}))
			}
		}
	}
	return waiting
}

// codexItem translates a block. The default model calls most tools from JavaScript.
func codexItem(b block) standin.Fields {
	id := "call_" + rand.Text()
	direct := func(name string, arguments standin.Fields) standin.Fields {
		return standin.Fields{"type": "function_call", "call_id": id, "namespace": "collaboration", "name": name, "arguments": encode(arguments)}
	}
	scripted := func(name string, argument any) standin.Fields {
		return standin.Fields{"type": "custom_tool_call", "call_id": id, "name": "exec", "input": fmt.Sprintf("text(await tools.%s(%s))", name, encode(argument))}
	}
	patch := func(format string, args ...any) standin.Fields {
		return scripted("apply_patch", "*** Begin Patch\n"+fmt.Sprintf(format, args...)+"\n*** End Patch\n")
	}
	switch b.tool {
	case "":
		return standin.Fields{"type": "message", "role": "assistant", "content": []standin.Fields{{"type": "output_text", "text": b.text}}}
	case "Bash":
		return scripted("exec_command", standin.Fields{"cmd": b.input["command"], "yield_time_ms": 30_000})
	case "Write":
		lines := strings.ReplaceAll(strings.TrimSuffix(b.input["content"].(string), "\n"), "\n", "\n+")
		return patch("*** Add File: %s\n+%s", b.input["file_path"], lines)
	case "Edit":
		return patch("*** Update File: %s\n@@\n-%s\n+%s", b.input["file_path"], b.input["old_string"], b.input["new_string"])
	case "Agent":
		return direct("spawn_agent", standin.Fields{"task_name": b.input["description"], "message": b.input["prompt"], "fork_turns": "none"})
	case codexWait:
		return direct(b.tool, b.input)
	}
	return scripted(b.tool, b.input)
}
