package claudecode

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
)

const maxSidecar = 1 << 20

// subagentTranscript returns the usual place of a subagent's transcript.
func subagentTranscript(sessionTranscript, agentID string) string {
	if sessionTranscript == "" {
		return ""
	}
	return filepath.Join(strings.TrimSuffix(sessionTranscript, ".jsonl"), "subagents", "agent-"+agentID+".jsonl")
}

// locate returns where one of a subagent's files really is. A workflow keeps its
// agents in a folder of its own, which only SubagentStop names.
func locate(usual string) string {
	if _, err := os.Lstat(usual); err == nil {
		return usual
	}
	workflows := filepath.Join(filepath.Dir(usual), "workflows")
	runs, _ := os.ReadDir(workflows)
	for _, run := range runs {
		path := filepath.Join(workflows, run.Name(), filepath.Base(usual))
		if _, err := os.Lstat(path); err == nil {
			return path
		}
	}
	return usual
}

// Spawn implements harness.Adapter. It reads the sidecar, a small file that
// Claude Code writes beside a subagent's transcript some time after its start.
func (Adapter) Spawn(transcript string) (harness.Spawn, error) {
	if !filepath.IsAbs(transcript) {
		return harness.Spawn{}, errors.New("the payload gives no absolute transcript_path")
	}
	sidecar, err := disk.Read(locate(strings.TrimSuffix(transcript, ".jsonl")+".meta.json"), maxSidecar)
	if err != nil {
		return harness.Spawn{}, errors.New("its sidecar is missing, unreadable or too large")
	}
	return parseSidecar(sidecar)
}

func parseSidecar(sidecar []byte) (harness.Spawn, error) {
	if !json.Valid(sidecar) {
		return harness.Spawn{}, errors.New("its sidecar is cut short or not JSON")
	}
	fields := harness.Members(gjson.ParseBytes(sidecar))
	parent := fields["parentAgentId"]
	depth := fields["spawnDepth"].Raw
	spawn := harness.Spawn{ParentID: parent.Str, Task: fields["description"].Str}
	// Only the main agent can start a teammate.
	teammate := depth == "0" && fields["taskKind"].Str == "in_process_teammate"
	ofMainAgent := parent.Type == gjson.Null && (depth == "1" || teammate)
	if spawn.ParentID == "" && !ofMainAgent {
		return spawn, errors.New("its sidecar has neither a parentAgentId nor spawnDepth 1")
	}
	return spawn, nil
}

// isUnannounced reports whether a subagent is a workflow's or a teammate, whose
// id holds its name before a hyphen. Neither returns through the Agent tool.
func isUnannounced(agentType, agentID string) bool {
	return agentType == "workflow-subagent" || strings.Contains(agentID, "-")
}
