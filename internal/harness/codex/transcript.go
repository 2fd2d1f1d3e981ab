package codex

import (
	"bytes"
	"errors"
	"math"
	"path"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
)

const (
	maxFirstRow = 1 << 20
	// How far from the end of a transcript a row is looked for.
	effortScan    = 1 << 20
	executionScan = 16 << 20
	// executionWait is for a row that Codex writes on another thread while it starts the hook.
	executionWait = 250 * time.Millisecond
)

// sessionMeta returns what the first row of a transcript says about its agent.
func sessionMeta(transcript string) gjson.Result {
	for row := range disk.FirstLines(transcript, maxFirstRow) {
		if gjson.GetBytes(row, "type").Str == "session_meta" {
			return gjson.GetBytes(row, "payload")
		}
		break
	}
	return gjson.Result{}
}

// originator returns what started a transcript's session, or "". Every event needs it,
// so only the head of the first row is read: the rest is the model's instructions.
func originator(transcript string) string {
	f, _, err := disk.Open(transcript, math.MaxInt64)
	if err != nil {
		return ""
	}
	defer f.Close()
	head := make([]byte, 2<<10)
	n, _ := f.Read(head)
	return gjson.GetBytes(head[:n], "payload.originator").Str
}

// Spawn implements harness.Adapter.
func (Adapter) Spawn(transcript string) (harness.Spawn, error) {
	meta := harness.Members(sessionMeta(transcript))
	var spawn harness.Spawn
	if name := meta["agent_path"].Str; name != "" {
		spawn.Task = path.Base(name)
	}
	parent := meta["parent_thread_id"].Str
	if parent == "" {
		return spawn, errors.New("its transcript is missing or names no parent_thread_id")
	}
	if parent != meta["session_id"].Str {
		spawn.ParentID = parent
	}
	return spawn, nil
}

// Model implements harness.Adapter.
func (Adapter) Model(e *harness.Event) (model, effort string) {
	effort = turnContext(e.Transcript, effortScan).Get("effort").Str
	if len(effort) > harness.MaxFact {
		effort = ""
	}
	return e.Model, effort
}

// turnContext returns the settings of the latest turn, if they are within scan bytes of the end.
func turnContext(transcript string, scan int) gjson.Result {
	const headOfRow = 128 // holds the row's type
	for row := range disk.LastLines(transcript, scan) {
		if gjson.GetBytes(row[:min(len(row), headOfRow)], "type").Str == "turn_context" {
			return gjson.GetBytes(row, "payload")
		}
	}
	return gjson.Result{}
}

// awaitExecution returns the transcript's record of a command that has ended.
func awaitExecution(transcript, callID string) gjson.Result {
	if callID == "" {
		return gjson.Result{}
	}
	deadline := time.Now().Add(executionWait)
	for {
		item, readable := findExecution(transcript, callID)
		if item.Exists() || !readable || time.Now().After(deadline) {
			return item
		}
		time.Sleep(executionWait / 10)
	}
}

func findExecution(transcript, callID string) (item gjson.Result, readable bool) {
	id := []byte(callID)
	for row := range disk.LastLines(transcript, executionScan) {
		readable = true
		if !bytes.Contains(row, id) {
			continue
		}
		found := gjson.GetBytes(row, "payload.item")
		if found.Get("type").Str == "CommandExecution" && found.Get("id").Str == callID && gjson.ValidBytes(row) {
			return found, true
		}
	}
	return gjson.Result{}, readable
}
