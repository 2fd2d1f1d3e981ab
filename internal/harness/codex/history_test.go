package codex

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/adaptertest"
	"github.com/byline-dev/byline/internal/harness"
)

const mainFile = "sessions/2025/rollout-s.jsonl"

func TestHistory(t *testing.T) { adaptertest.CheckHistory(t, History{}, transcripts()) }

func FuzzHistory(f *testing.F) { adaptertest.FuzzHistory(f, History{}, mainFile, transcripts()) }

func row(kind, members string, args ...any) string {
	return fmt.Sprintf(`{"timestamp":"2025-01-01T00:00:00Z","type":%q,"payload":{%s}}`+"\n", kind, fmt.Sprintf(members, args...))
}

func asks(id, tool, arguments string) string {
	return row("response_item", `"type":"function_call","call_id":%q,"name":%q,"arguments":%q`, id, tool, arguments)
}

func gets(id, output string) string {
	return row("response_item", `"type":"function_call_output","call_id":%q,"output":%q`, id, output)
}

func total(input, output int) string {
	return row("event_msg", `"type":"token_count","info":{"total_token_usage":{"input_tokens":%d,"cached_input_tokens":5,"output_tokens":%d}}`, input, output)
}

func turn(id, answer string) string {
	return row("event_msg", `"type":"task_started","turn_id":%q`, id) + row("event_msg", `"type":"task_complete","last_agent_message":%q`, answer)
}

func file(rows ...string) map[string]string {
	start := row("session_meta", `"id":"s","cwd":"/p"`) + row("turn_context", `"model":"m"`)
	return map[string]string{mainFile: start + strings.Join(rows, "")}
}

func transcripts() map[string]adaptertest.PastFiles {
	idAt := func(time int) string { return fmt.Sprintf("%08d-0000-7000-8000-000000000000", time) }
	history := turn(idAt(1), "Old.") + turn(idAt(3), "New.")
	return map[string]adaptertest.PastFiles{
		"each older form of a status": {
			Files: file(asks("a", "shell", `{"command":["bash","-lc","make"],"workdir":"x"}`), gets("a", `{"output":"no","metadata":{"exit_code":2}}`),
				asks("b", "shell_command", `{"command":"make"}`), gets("b", "Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 9"),
				asks("c", "shell", `{"command":["pytest","a b"]}`), gets("c", "aborted by user")),
			Want: []string{`s ran "make" in /p/x: 2 "no"`, `s ran "make" in /p: 0 "Exit code: 9"`, `s ran "pytest 'a b'" in /p: unknown "aborted by user"`},
		},
		"a long command ends in a later call": {
			Files: file(asks("a", "exec_command", `{"cmd":"make"}`), gets("a", "Chunk ID: 1\nProcess running with session ID 7\nOutput:\na"),
				asks("b", "write_stdin", `{"session_id":7}`), gets("b", "Chunk ID: 2\nProcess running with session ID 7\nOutput:\nb"),
				asks("c", "write_stdin", `{"session_id":7}`), gets("c", "Chunk ID: 3\nProcess exited with code 1\nOutput:\nc")),
			Want: []string{`s ran "make" in /p: unknown "a"`, `s ran "make" in /p: 1 "abc"`},
		},
		"a command that is also an item counts once": {
			Files: file(asks("a", "exec_command", `{"cmd":"make"}`),
				row("event_msg", `"type":"item_completed","item":{"type":"CommandExecution","id":"a","command":["/bin/zsh","-lc","make"],"cwd":"file:///p/a%%20b","status":"completed","exit_code":0}`),
				gets("a", "Chunk ID: 1\nProcess exited with code 0\nOutput:\n")),
			Want: []string{`s ran "make" in /p/a b: 0 ""`},
		},
		"a patch counts if it was applied": {
			Files: file(asks("a", "apply_patch", `{"input":"*** Update File: a.go"}`), gets("a", "apply_patch verification failed"),
				asks("b", "apply_patch", `{"input":"*** Update File: b.go"}`), gets("b", `{"output":"Success.","metadata":{"exit_code":0}}`)),
			Want: []string{"s edit /p/b.go"},
		},
		"a script hides its commands": {
			Files: file(row("response_item", `"type":"custom_tool_call","call_id":"a","name":"exec","input":"await tools.exec_command(x)"`), gets("a", "ok")),
			Want:  []string{"s gap"},
		},
		"a repeated total adds nothing": {
			Files: file(total(20, 1), total(20, 1), total(50, 3)),
			Want:  []string{"s used m {15 5 1}", "s used m {30 0 2}"},
		},
		"older forks and subagents begin with a copy": {
			Files: map[string]string{
				"sessions/fork.jsonl": row("session_meta", `"id":%q,"forked_from_id":"s"`, idAt(2)) + row("session_meta", `"id":"s"`) + history,
				"archived_sessions/sub.jsonl": row("session_meta", `"id":%q,"forked_from_id":"s","agent_role":"scout","source":{"subagent":{"thread_spawn":{"parent_thread_id":"s"}}}`,
					idAt(2)[:35]+"1") + history,
				"sessions/packed.jsonl.zst": "",
			},
			Want:    []string{idAt(2) + ` copied answer "Old."`, idAt(2) + ` answer "New."`, "s+" + idAt(2)[:35] + `1 (scout) answer "New."`},
			Skipped: harness.Skipped{Files: 1},
		},
	}
}
