package claudecode

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/harness"
)

// History implements harness.History.
type History struct{}

// Name implements harness.History.
func (History) Name() harness.Name { return harness.ClaudeCode }

// Dir implements harness.History.
func (History) Dir() (string, error) { return harness.UserDir(Profile.FolderVariable, ".claude") }

// Sessions implements harness.History.
func (History) Sessions(dir string) []harness.PastSession {
	var sessions []harness.PastSession
	projects, _ := os.ReadDir(filepath.Join(dir, "projects"))
	for _, project := range projects {
		projectDir := filepath.Join(dir, "projects", project.Name())
		files := map[string][]string{}
		for _, file := range harness.FilesBelow(projectDir, ".jsonl") {
			id := sessionOf(projectDir, file)
			files[id] = append(files[id], file)
		}
		for _, id := range slices.Sorted(maps.Keys(files)) {
			sessions = append(sessions, harness.PastSession{ID: id, Files: files[id]})
		}
	}
	return sessions
}

// sessionOf returns the id of the session that a file in a project's folder belongs to.
func sessionOf(projectDir, file string) string {
	top, _, _ := strings.Cut(file[len(projectDir)+1:], string(filepath.Separator))
	// Version 2.0 kept a subagent's file beside its session's.
	if strings.HasPrefix(top, "agent-") {
		for row := range disk.FirstLines(file, harness.MaxPayload) {
			if id := gjson.GetBytes(row, "sessionId").Str; id != "" {
				return id
			}
		}
	}
	return strings.TrimSuffix(top, ".jsonl")
}

// Read implements harness.History.
func (History) Read(scan *harness.Scan, session harness.PastSession, file string) {
	t := &pastFile{
		scan: scan, path: file, sessionID: session.ID,
		agents: map[string]*pastAgent{}, sidechains: map[string]string{}, seen: map[string]bool{},
		idleCalls: map[string]bool{}, tasks: map[string]*pastCall{}, totals: map[string]float64{},
	}
	if name, ok := strings.CutPrefix(filepath.Base(file), "agent-"); ok {
		t.agentID = strings.TrimSuffix(name, ".jsonl")
	}
	// Claude Code runs these for its own ends.
	if strings.HasPrefix(t.agentID, "acompact-") || strings.HasPrefix(t.agentID, "aprompt_suggestion-") {
		return
	}
	for raw := range scan.Rows(file) {
		t.readRow(raw)
	}
	for _, id := range slices.Sorted(maps.Keys(t.agents)) {
		t.agents[id].endOfFile()
	}
}

// pastFile is a transcript that is being read.
type pastFile struct {
	scan               *harness.Scan
	path               string
	sessionID, agentID string // as the file's place says

	agents     map[string]*pastAgent // by id
	sidechains map[string]string     // the agent of each row, by uuid, where version 1.0 mixed them in one file
	seen       map[string]bool       // rows, by uuid
	idleCalls  map[string]bool       // the calls that neither run nor change anything, by id
	tasks      map[string]*pastCall  // the shell lines that run in the background, by task id

	totals   map[string]float64 // the last cost of each series and model
	origin   string             // the session that the last copied reply is from
	forkedAt time.Time          // of the first row after it
}

// readRow decodes a row only if its type says that it is needed.
func (t *pastFile) readRow(raw []byte) {
	switch gjson.GetBytes(raw, "type").Str {
	case "user":
		if !t.isIdleResult(raw) {
			t.decode(raw, (*pastAgent).readUser)
		}
	case "assistant":
		t.decode(raw, (*pastAgent).readAssistant)
	case "system":
		t.decode(raw, (*pastAgent).readSystem)
	case "attachment":
		if len(t.tasks) > 0 && bytes.Contains(raw, []byte("task-notification")) {
			t.decode(raw, (*pastAgent).readAttachment)
		}
	case "cost-state":
		t.decode(raw, (*pastAgent).readCost)
	case "progress", "summary", "queue-operation", "file-history-snapshot", "file-history-delta", "last-prompt",
		"mode", "permission-mode", "ai-title", "custom-title", "agent-name", "pr-link", "bridge-session", "atis-latch",
		"api-request", "api-request-blob", "api-request-route", "api-request-shape", "call-started", "tools-used":
	default:
		t.scan.SkipUnknown(raw)
	}
}

// isIdleResult reports whether a row is the result of a call that neither runs nor
// changes anything. Such rows, with the files that an agent read, are most of the bytes.
func (t *pastFile) isIdleResult(raw []byte) bool {
	a := t.agents[t.agentID]
	if a == nil || len(t.agents) > 1 || len(a.calls) > 0 {
		return false
	}
	_, rest, _ := bytes.Cut(raw, []byte(`tool_use_id":"`))
	id, _, _ := bytes.Cut(rest, []byte(`"`))
	return t.idleCalls[string(id)]
}

// decode gives a row to its agent, unless the file has had it before.
func (t *pastFile) decode(raw []byte, read func(*pastAgent, *pastRow)) {
	object, ok := t.scan.Decode(raw)
	if !ok {
		return
	}
	row := parseRow(object)
	if row.uuid != "" && t.seen[row.uuid] {
		return
	}
	t.seen[strings.Clone(row.uuid)] = true
	a := t.agentOf(row)
	a.moveTo(row)
	read(a, row)
}

func (t *pastFile) agentOf(row *pastRow) *pastAgent {
	id := cmp.Or(row.agentID, t.agentID)
	if id == "" && row.sidechain {
		id = cmp.Or(t.sidechains[row.parentUUID], row.uuid)
		t.sidechains[strings.Clone(row.uuid)] = id
	}
	if a := t.agents[id]; a != nil {
		return a
	}
	a := &pastAgent{file: t, id: id, sessionID: t.sessionID}
	a.facts.Event.Transcript = t.path
	if t.agentID != "" {
		sidecar, _ := disk.Read(strings.TrimSuffix(t.path, ".jsonl")+".meta.json", maxSidecar)
		a.facts.Event.AgentType = gjson.GetBytes(sidecar, "agentType").Str
		a.facts.Spawn, _ = parseSidecar(sidecar)
	} else if main := t.agents[""]; main != nil {
		a.facts.Event.AgentType, a.facts.Spawn.Task = main.askedOf(textOf(row.message.Get("content")))
	}
	t.agents[id] = a
	return a
}

// pastRow is the members of a row that byline reads.
type pastRow struct {
	object              gjson.Result
	uuid, parentUUID    string
	sessionID, agentID  string
	origin              string // the session in which it was first written
	dir, branch, effort string
	at                  time.Time
	sidechain           bool
	aside               bool // it is neither a person's words nor a model's
	message, result     gjson.Result
}

func parseRow(object gjson.Result) *pastRow {
	row := &pastRow{object: object}
	for key, value := range object.ForEach {
		switch key.Str {
		case "uuid":
			row.uuid = value.Str
		case "parentUuid":
			row.parentUUID = value.Str
		case "sessionId":
			row.sessionID = value.Str
		case "agentId":
			row.agentID = value.Str
		case "requestSessionId":
			row.origin = cmp.Or(row.origin, value.Str)
		case "forkedFrom":
			row.origin = value.Get("sessionId").Str
		case "cwd":
			row.dir = value.Str
		case "gitBranch":
			row.branch = value.Str
		case "effort":
			row.effort = value.Str
		case "timestamp":
			row.at = value.Time()
		case "isSidechain":
			row.sidechain = value.Bool()
		case "isMeta", "isCompactSummary", "isApiErrorMessage":
			row.aside = row.aside || value.Bool()
		case "message":
			row.message = value
		case "toolUseResult":
			row.result = value
		}
	}
	row.origin = cmp.Or(row.origin, row.sessionID)
	return row
}

// textOf reads content, which is a string or a list of blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, block := range content.ForEach {
		if text := block.Get("text").Str; text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}
