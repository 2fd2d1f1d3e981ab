package claudecode

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/note/activity"
)

const maxStatusFile = 64 << 10

// Observe implements harness.Observer. The status file knows the most, but its
// format is not documented, so the transcript is asked when it says nothing.
func (Adapter) Observe(s harness.OpenSession) activity.Signal {
	if !filepath.IsAbs(s.Transcript) {
		return activity.Signal{}
	}
	// The transcript, which is in CONFIG/projects/PROJECT, says which config folder the session uses.
	path := filepath.Join(s.Transcript, "..", "..", "..", "sessions", strconv.Itoa(s.PID)+".json")
	seen := readStatusFile(path, s.ID)
	if seen.Activity == "" {
		path = s.Transcript
		seen = readInterruption(path)
	}
	if info, err := os.Stat(path); err == nil && seen.Activity != "" {
		seen.At = info.ModTime()
	}
	return seen
}

func readStatusFile(path, sessionID string) activity.Signal {
	data, err := disk.Read(path, maxStatusFile)
	if err != nil || !json.Valid(data) {
		return activity.Signal{}
	}
	fields := harness.Members(gjson.ParseBytes(data))
	if fields["sessionId"].Str != sessionID {
		return activity.Signal{}
	}
	switch fields["status"].Str {
	case "busy":
		return activity.Signal{Activity: activity.Working}
	case "idle", "shell":
		return activity.Signal{Activity: activity.Idle}
	case "waiting":
		if fields["waitingFor"].Str == "permission prompt" {
			return activity.Signal{Activity: activity.Waiting, Detail: string(harness.ForPermission)}
		}
		return activity.Signal{Activity: activity.Waiting, Detail: string(harness.ForAnswer)}
	}
	return activity.Signal{}
}

// readInterruption reports a session as idle if its last message is the one that
// Claude Code adds after Esc, or after "No" at a prompt.
func readInterruption(transcript string) activity.Signal {
	tail, _, _ := harness.ReadOutput(transcript)
	for _, row := range slices.Backward(strings.Split(tail, "\n")) {
		kind := gjson.Get(row, "type").Str
		if kind != "user" && kind != "assistant" {
			continue
		}
		content := gjson.Get(row, "message.content")
		if content.IsArray() {
			content = content.Get(`@reverse.#(type=="text").text`)
		}
		if kind == "user" && strings.HasPrefix(content.Str, "[Request interrupted by user") {
			return activity.Signal{Activity: activity.Idle}
		}
		break
	}
	return activity.Signal{}
}
