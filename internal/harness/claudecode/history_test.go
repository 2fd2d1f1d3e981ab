package claudecode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/adaptertest"
	"github.com/byline-dev/byline/internal/harness"
)

const mainFile = "projects/p/s.jsonl"

func TestHistory(t *testing.T) { adaptertest.CheckHistory(t, History{}, transcripts()) }

func FuzzHistory(f *testing.F) { adaptertest.FuzzHistory(f, History{}, mainFile, transcripts()) }

// row writes a row of session s. The first of two members with one name does not count, so more can replace any.
func row(kind, message string, more ...string) string {
	return fmt.Sprintf(`{"type":%q,"sessionId":"s","cwd":"/p","timestamp":"2025-01-01T00:00:00Z","message":%s%s}`+"\n",
		kind, message, strings.Join(append([]string{""}, more...), ","))
}

func prompt(text string, more ...string) string {
	return row("user", fmt.Sprintf(`{"content":%q}`, text), more...)
}

func says(id, text string, more ...string) string {
	return row("assistant", fmt.Sprintf(`{"id":%q,"model":"m","content":[{"type":"text","text":%q}]}`, id, text), more...)
}

func calls(id, tool, input string, more ...string) string {
	return row("assistant", fmt.Sprintf(`{"id":"of-%s","content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}`, id, id, tool, input), more...)
}

func result(id, text string, failed bool, more ...string) string {
	return row("user", fmt.Sprintf(`{"content":[{"tool_use_id":%q,"type":"tool_result","content":%q,"is_error":%v}]}`, id, text, failed), more...)
}

func file(rows ...string) map[string]string {
	return map[string]string{mainFile: strings.Join(rows, "")}
}

func transcripts() map[string]adaptertest.PastFiles {
	const test = `{"command":"go test"}`
	const ended = "<task-notification>\n<task-id>b1</task-id>\n<status>failed</status>\n<summary>Background command \"x\" failed with exit code 2</summary>\n"
	const aside = `"isSidechain":true`
	return map[string]adaptertest.PastFiles{
		"an unmarked answer is the last text before a prompt": {
			Files: file(prompt("Go."), says("1", "First I look."), says("2", "It"), says("2", "works."), prompt("Go on."),
				says("3", "I was about"), prompt("[Request interrupted by user]"),
				prompt("Summary: all tests pass.", `"isCompactSummary":true`), says("4", "Overloaded", `"isApiErrorMessage":true`),
				says("5", "Done.")),
			Want: []string{"s prompt", `s answer "It\nworks."`, "s prompt", `s answer "Done."`},
		},
		"a line starts where the last one ended": {
			Files: file(prompt("Go."), calls("a", "Bash", `{"command":"cd x"}`, `"cwd":"/p/x"`), result("a", "", false, `"cwd":"/p/x"`, `"toolUseResult":{"stdout":""}`),
				calls("b", "Bash", test), result("b", "Exit code 1\nFAIL", true)),
			Want: []string{"s prompt", `s ran "cd x" in /p: 0 ""`, `s ran "go test" in /p/x: 1 "FAIL"`},
		},
		"an error is not always a status": {
			Files: file(calls("a", "Bash", test), result("a", "FAIL", true),
				calls("b", "Bash", test), result("b", "The user doesn't want to proceed with this tool use.", true),
				calls("c", "Edit", `{"file_path":"/p/a.go"}`), result("c", "<tool_use_error>", true)),
			Want: []string{`s ran "go test" in /p: unknown "FAIL"`},
		},
		"a bare success after grep may be status 1": {
			Files: file(calls("a", "Bash", test), result("a", "ok", false), calls("b", "Bash", `{"command":"go test && grep x y"}`), result("b", "", false)),
			Want:  []string{`s ran "go test" in /p: 0 "ok"`, `s ran "go test && grep x y" in /p: unknown ""`},
		},
		"a background line ends once": {
			Files: file(calls("a", "Bash", test), result("a", "", false, `"toolUseResult":{"stdout":"","backgroundTaskId":"b1"}`),
				fmt.Sprintf(`{"type":"attachment","attachment":{"prompt":%q}}`+"\n", ended), prompt(ended)),
			Want: []string{`s ran "go test" in /p: unknown ""`, `s ran "go test" in /p: 2 ""`, "s prompt"},
		},
		"a background line ends in a tool's result": {
			Files: file(calls("a", "Bash", test), result("a", "", false, `"toolUseResult":{"stdout":"","backgroundTaskId":"b1"}`),
				calls("b", "TaskOutput", `{}`), result("b", "", false, `"toolUseResult":{"task":{"task_id":"b1","exitCode":0,"output":"ok"}}`)),
			Want: []string{`s ran "go test" in /p: unknown ""`, `s ran "go test" in /p: 0 "ok"`},
		},
		"a lost result or call may have done anything": {
			Files: file(calls("a", "Bash", test), result("a", "ok", false)[:90]+"\n", calls("b", "Write", `{"file_path":"a.go"}`),
				`{"type":"user",,}`+"\n", calls("c", "Read", `{}`), result("c", "", false), result("d", "", false, `"toolUseResult":{"stdout":""}`),
				`{"type":"hologram"}`+"\n", prompt("<bash-input>make</bash-input>")),
			Want:    []string{`s ran "go test" in /p: unknown ""`, "s edit /p/a.go", "s gap", "s gap"},
			Skipped: harness.Skipped{Damaged: 2, Unknown: 1},
		},
		"version 1.0 keeps subagents in the main file": {
			Files: file(calls("a", "Task", `{"prompt":"Look.","subagent_type":"scout"}`), prompt("Look.", aside, `"uuid":"u1"`),
				says("1", "Found.", aside, `"uuid":"u2"`, `"parentUuid":"u1"`), result("a", "Found.", false), says("2", "Done.")),
			Want: []string{"s+u1 (scout) prompt", `s answer "Done."`, `s+u1 (scout) answer "Found."`},
		},
		"version 2.0 keeps them beside it": {
			Files: map[string]string{
				"projects/p/agent-a1.jsonl":                     says("1", "Found.", aside),
				"projects/p/agent-a2.jsonl":                     prompt("Warmup", aside) + says("2", "Ready.", aside),
				"projects/p/s/subagents/agent-acompact-1.jsonl": says("3", "All tests pass.", aside),
				mainFile: calls("a", "Task", `{"subagent_type":"scout"}`) + `{"type":"progress","data":` + strings.TrimSpace(says("1", "Found.")) + "}\n" +
					result("a", "Found.", false, `"toolUseResult":{"agentId":"a1"}`),
			},
			Want: []string{`s+a1 answer "Found."`, "s+a2 prompt", "s subagent a1 scout"},
		},
		"copies are marked, and a repeated row counts once": {
			Files: file(says("1", "Old.", `"sessionId":"r"`), prompt("Go.", `"uuid":"u"`), prompt("Go.", `"uuid":"u"`), says("2", "Forked.", `"requestSessionId":"r"`)),
			Want:  []string{`r copied answer "Old."`, "s prompt", `s copied answer "Forked."`},
		},
		"a total adds only what is new": {
			Files: file(`{"type":"cost-state","startTime":1,"modelUsage":{"m[1m]":{"costUSD":1}}}`+"\n",
				`{"type":"cost-state","startTime":1,"modelUsage":{"m[1m]":{"costUSD":1.5}}}`+"\n",
				`{"type":"cost-state","startTime":2,"modelUsage":{"m":{"costUSD":2}}}`),
			Want: []string{"s cost m 1.00", "s cost m 0.50", "s cost m 2.00"},
		},
	}
}
