package rig

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// geminiCLI is Gemini CLI, and the Gemini API.
type geminiCLI struct{}

// geminiOffline chooses the made-up key, and switches off all that the CLI would do on the network by itself.
var geminiOffline = standin.Fields{
	"security.auth.selectedType": "gemini-api-key",
	"general.enableAutoUpdate":   false, "general.enableAutoUpdateNotification": false,
	"privacy.usageStatisticsEnabled": false, "telemetry.enabled": false,
}

func (geminiCLI) command(r *Rig) (argv, env []string) {
	path := filepath.Join(r.bed.UserHome, ".gemini", "settings.json")
	settings, _ := os.ReadFile(path) // it may be missing
	for key, value := range geminiOffline {
		settings = testbed.Must(sjson.SetBytes(settings, key, value))
	}
	r.bed.Write(path, string(settings))
	return []string{testbed.Must(exec.LookPath("node")), gemini()}, []string{
		"GEMINI_API_KEY=" + madeUpKey, "GOOGLE_GEMINI_BASE_URL=" + r.url,
		"GEMINI_CLI_SYSTEM_SETTINGS_PATH=" + filepath.Join(r.bed.Root, "no-system-settings.json"),
	}
}

func (geminiCLI) headless(prompt string) []string {
	return []string{"--prompt", prompt, "--model=gemini-2.5-pro", "--output-format=stream-json"}
}

func (geminiCLI) sessionID(stdout string) string {
	return gjson.Get(stdout, `..#(type=="init").session_id`).Str
}

func (geminiCLI) unrestricted() []string { return []string{"--approval-mode=yolo"} }

// trust writes what the CLI does when a person trusts a folder.
func (geminiCLI) trust(r *Rig) {
	r.bed.Write(filepath.Join(r.bed.UserHome, ".gemini", "trustedFolders.json"), encode(standin.Fields{r.Dir: "TRUST_FOLDER"}))
}

func (geminiCLI) answer(a *api, w http.ResponseWriter, path string, body gjson.Result) bool {
	tools := body.Get("tools.#.functionDeclarations|@flatten")
	parts := []standin.Fields{{"text": "{}"}} // for the CLI's own errands, which offer no tools
	switch _, method, _ := strings.Cut(path, ":"); {
	case method == "countTokens":
		fmt.Fprint(w, `{"totalTokens":1}`)
		return true
	case method != "generateContent" && method != "streamGenerateContent":
		return false
	case tools.Get("0").Exists():
		turn := a.next(body, body.Get(`contents.#(role=="user")#.parts.#.text`).Raw, func(s Script) Script { return s })
		if turn.status != 0 {
			w.WriteHeader(turn.status)
			return true
		}
		parts = nil
		for _, b := range turn.blocks {
			parts = append(parts, geminiPart(b, tools.Get(`#(name=="complete_task")`).Exists()))
		}
	}
	reply := encode(standin.Fields{
		"candidates":    []standin.Fields{{"content": standin.Fields{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": standin.Fields{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	})
	if strings.HasSuffix(path, ":streamGenerateContent") {
		w.Header().Set("Content-Type", "text/event-stream")
		reply = "data: " + reply + "\n\n"
	}
	fmt.Fprint(w, reply)
	return true
}

// geminiPart translates a block. A subagent gives its answer to a tool.
func geminiPart(b block, inSubagent bool) standin.Fields {
	name, arguments := b.tool, b.input
	switch b.tool {
	case "":
		if !inSubagent {
			return standin.Fields{"text": b.text}
		}
		name, arguments = "complete_task", standin.Fields{"result": standin.Fields{"response": b.text}}
	case "Bash":
		name = "run_shell_command"
	case "Write":
		name = "write_file"
	case "Edit":
		name, arguments = "replace", maps.Clone(b.input)
		arguments["instruction"] = "Edit it."
	case "Agent":
		name, arguments = "invoke_agent", standin.Fields{"agent_name": "generalist", "prompt": b.input["prompt"]}
	case standin.Tool:
		name = standin.ToolIn(standin.Gemini)
	}
	return standin.Fields{"functionCall": standin.Fields{"name": name, "args": arguments}, "thoughtSignature": "bWFkZS11cA=="}
}
