package gemini

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/byline-dev/byline/internal/dev/adaptertest"
	"github.com/byline-dev/byline/internal/harness"
)

const mainFile = "tmp/p/chats/session-1.jsonl"

func TestHistory(t *testing.T) { adaptertest.CheckHistory(t, History{}, transcripts()) }

func FuzzHistory(f *testing.F) { adaptertest.FuzzHistory(f, History{}, mainFile, transcripts()) }

func FuzzOlderHistory(f *testing.F) {
	adaptertest.FuzzHistory(f, History{}, "tmp/p/chats/session-1.json", transcripts())
}

func runs(id, status, report string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","toolCalls":[{"id":"c","name":"run_shell_command","args":{"command":"make"},"status":%q,`+
		`"result":[{"functionResponse":{"response":{"output":%q}}}]}]}`, id, status, report)
}

func transcripts() map[string]adaptertest.PastFiles {
	const older = "Command: make\nDirectory: (root)\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 7"
	const newer = "Output: no\nExit Code: 2\nProcess Group PGID: 7"
	return map[string]adaptertest.PastFiles{
		"an older chat is one object, with only a hash of its folder": {
			Files: map[string]string{"tmp/p/chats/session-1.json": fmt.Sprintf(`{"sessionId": "s", "projectHash": "%x", "messages": [
				{"id":"1","type":"gemini","toolCalls":[{"name":"replace","status":"success","args":{"file_path":"/p/x/a.go"}}]},
				%s, {"id":"3","type":"gemini","content":"Done."}]}`, sha256.Sum256([]byte("/p")), runs("2", "success", older))},
			Want: []string{"s edit /p/x/a.go", `s ran "make" in /p: 2 "no"`, `s answer "Done."`},
		},
		"a message that is written again counts once": {
			Files: map[string]string{
				"tmp/p/.project_root": "/p\n",
				mainFile: `{"sessionId":"s"}` + "\n" + `{"id":"1","type":"gemini","content":"I will build."}` + "\n" +
					runs("1", "scheduled", "") + "\n" + runs("1", "success", newer) + "\n" + runs("1", "success", newer) + "\n" +
					`{"$new":1}` + "\n" + runs("2", "scheduled", "") + "\n" + runs("2", "success", newer)[:50],
			},
			Want:    []string{`s ran "make" in /p: 2 "no"`, `s ran "make" in /p: unknown ""`},
			Skipped: harness.Skipped{Damaged: 1, Unknown: 1},
		},
	}
}
