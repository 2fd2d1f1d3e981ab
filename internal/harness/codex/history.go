package codex

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

// History implements harness.History.
type History struct{}

// Name implements harness.History.
func (History) Name() harness.Name { return harness.Codex }

// Dir implements harness.History.
func (History) Dir() (string, error) { return harness.UserDir(Profile.FolderVariable, ".codex") }

// Sessions implements harness.History.
func (History) Sessions(dir string) []harness.PastSession {
	threads := map[string]string{} // of each file
	parents := map[string]string{} // of each thread
	for _, folder := range []string{"sessions", "archived_sessions"} {
		for _, file := range harness.FilesBelow(filepath.Join(dir, folder), "") {
			if !strings.HasSuffix(strings.TrimSuffix(file, ".zst"), ".jsonl") {
				continue
			}
			meta := sessionMeta(file)
			thread := strings.Clone(cmp.Or(meta.Get("id").Str, threadInName(file)))
			threads[file] = thread
			parents[thread] = strings.Clone(parentOf(meta))
		}
	}
	files := map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(threads)) {
		root := threads[file]
		for depth := 0; parents[root] != "" && depth < len(parents); depth++ {
			root = parents[root]
		}
		files[root] = append(files[root], file)
	}
	var sessions []harness.PastSession
	for _, id := range slices.Sorted(maps.Keys(files)) {
		sessions = append(sessions, harness.PastSession{ID: id, Files: files[id]})
	}
	return sessions
}

// threadInName returns the id at the end of a name such as rollout-TIME-ID.jsonl.
func threadInName(file string) string {
	name, _, _ := strings.Cut(filepath.Base(file), ".jsonl")
	return name[max(0, len(name)-uuidLength):]
}

const uuidLength = 36

func parentOf(meta gjson.Result) string {
	return cmp.Or(meta.Get("parent_thread_id").Str, meta.Get("source.subagent.thread_spawn.parent_thread_id").Str)
}

// Read implements harness.History.
func (History) Read(scan *harness.Scan, session harness.PastSession, file string) {
	if strings.HasSuffix(file, ".zst") {
		scan.Skipped.Files++
		return
	}
	t := &pastThread{scan: scan, sessionID: session.ID, calls: map[string]*pastCall{}, running: map[string]*pastCall{}}
	t.facts.Event.Transcript = file
	if thread := threadInName(file); thread != session.ID && len(session.Files) > 1 {
		t.agentID = thread // until its first row says otherwise
	}
	for raw := range scan.Rows(file) {
		t.readRow(raw)
	}
}

// pastThread is a transcript that is being read.
type pastThread struct {
	scan               *harness.Scan
	sessionID, agentID string
	facts              harness.Record // what every record says, as of the last row

	id, turn string
	forked   bool  // it may begin with a copy of another thread
	firstOwn int64 // the ordinal of the first row that is no such copy, if that is given
	internal bool  // Codex runs it for its own ends

	calls   map[string]*pastCall // that await a result, by id
	running map[string]*pastCall // the commands that outlasted their call, by process
	// itemized is set once the thread has shown that it records each command as an item.
	itemized bool

	recordsUsage bool           // it has a row for each request
	total        harness.Tokens // or else this is its last running total
}

// readRow decodes a row only if its type says that it is needed.
func (t *pastThread) readRow(raw []byte) {
	kind := gjson.GetBytes(raw, "type").Str
	if kind == "event_msg" || kind == "response_item" {
		kind = gjson.GetBytes(raw, "payload.type").Str
		if read := readerOf(kind); read != nil {
			t.decode(raw, read)
		}
		return
	}
	switch kind {
	case "session_meta":
		t.decode(raw, (*pastThread).readMeta)
	case "turn_context":
		t.decode(raw, (*pastThread).readContext)
	case "token_usage_record":
		t.decode(raw, (*pastThread).readUsage)
	case "world_state", "compacted", "inter_agent_communication_metadata":
	default:
		t.scan.SkipUnknown(raw)
	}
}

// readerOf returns the method that reads a type of event or of response item, if any does.
func readerOf(kind string) func(*pastThread, gjson.Result) {
	switch kind {
	case "task_started":
		return (*pastThread).readTurnStart
	case "task_complete":
		return (*pastThread).readTurnEnd
	case "user_message":
		return (*pastThread).readPrompt
	case "token_count":
		return (*pastThread).readTotal
	case "item_completed":
		return (*pastThread).readItem
	case "patch_apply_end":
		return (*pastThread).readPatchEnd
	case "function_call", "custom_tool_call":
		return (*pastThread).readCall
	case "function_call_output", "custom_tool_call_output":
		return (*pastThread).readOutput
	}
	return nil
}

func (t *pastThread) decode(raw []byte, read func(*pastThread, gjson.Result)) {
	row, ok := t.scan.Decode(raw)
	if !ok {
		return
	}
	if t.firstOwn > 0 && row.Get("ordinal").Int() < t.firstOwn {
		return
	}
	t.facts.At = cmp.Or(row.Get("timestamp").Time(), t.facts.At)
	read(t, row.Get("payload"))
}

// record begins a record of the last row.
func (t *pastThread) record(kind harness.Kind) *harness.Record {
	r := t.facts
	r.Event.Kind = kind
	return &r
}

func (t *pastThread) emit(r *harness.Record) {
	if r.Copied && t.agentID != "" {
		return // its parent, in the same session, did that
	}
	t.scan.Emit(r, t.sessionID, t.agentID)
}

func (t *pastThread) readMeta(meta gjson.Result) {
	if t.id != "" {
		return // a copy of another thread's
	}
	t.id = meta.Get("id").Str
	t.forked = meta.Get("forked_from_id").Exists()
	t.firstOwn = meta.Get("subagent_history_start_ordinal").Int()
	t.internal = meta.Get("source.subagent.other").Exists()
	t.itemized = meta.Get("history_mode").Str == "paginated"
	t.facts.Branch = meta.Get("git.branch").Str
	t.facts.Event.Dir = meta.Get("cwd").Str
	t.facts.Event.ProjectDir = t.facts.Event.Dir
	t.agentID = ""
	parent := parentOf(meta)
	if parent == "" {
		return
	}
	t.agentID = t.id
	t.facts.Event.AgentType = cmp.Or(meta.Get("agent_role").Str, meta.Get("source.subagent").Str, "default")
	if name := meta.Get("agent_path").Str; name != "" {
		t.facts.Spawn.Task = path.Base(name)
	}
	if parent != t.sessionID {
		t.facts.Spawn.ParentID = parent
	}
}

func (t *pastThread) readContext(context gjson.Result) {
	e := &t.facts.Event
	e.Model = cmp.Or(context.Get("model").Str, e.Model)
	e.Effort = context.Get("effort").Str
	e.Dir = cmp.Or(context.Get("cwd").Str, e.Dir)
	e.ProjectDir = cmp.Or(e.ProjectDir, e.Dir)
}

func (t *pastThread) readTurnStart(event gjson.Result) {
	t.reportUnanswered()
	t.turn = event.Get("turn_id").Str
	// Older versions copy a history with new times. But ids begin with their time,
	// so a turn whose id is below the thread's is older than the thread.
	t.facts.Copied = t.forked && len(t.turn) == uuidLength && t.turn < t.id
}

func (t *pastThread) readPrompt(event gjson.Result) { t.emitPrompt(event.Get("message").Str) }

func (t *pastThread) emitPrompt(text string) {
	r := t.record(harness.Prompt)
	r.Event.Prompt = text
	t.emit(r)
}

func (t *pastThread) readTurnEnd(event gjson.Result) {
	t.reportUnanswered()
	r := t.record(harness.Stop)
	r.Event.Answer = event.Get("last_agent_message").Str
	r.ID = cmp.Or(event.Get("turn_id").Str, t.turn, t.id+r.At.String()) + " " + r.Event.Answer
	if r.Event.Answer != "" && !t.internal {
		t.emit(r)
	}
}

func (t *pastThread) readUsage(record gjson.Result) {
	t.recordsUsage = true
	r := t.record(harness.Other)
	r.ID = cmp.Or(record.Get("response_id").Str, t.id+r.At.String())
	r.Event.Model = cmp.Or(record.Get("model").Str, r.Event.Model)
	r.Usage = new(tokensOf(record.Get("usage")))
	t.emit(r)
}

// readTotal reads the running total of older versions, which is often repeated.
func (t *pastThread) readTotal(event gjson.Result) {
	usage := event.Get("info.total_token_usage")
	before := t.total
	total := tokensOf(usage)
	if t.recordsUsage || !usage.IsObject() || total == before {
		return
	}
	t.total = total
	added := harness.Tokens{Input: total.Input - before.Input, Cached: total.Cached - before.Cached, Output: total.Output - before.Output}
	inherited := t.forked && before == harness.Tokens{}
	if inherited && t.turn == "" {
		return // it only repeats the total of its origin
	}
	if inherited || min(added.Input, added.Cached, added.Output) < 0 {
		added = tokensOf(event.Get("info.last_token_usage"))
	}
	r := t.record(harness.Other)
	r.ID = cmp.Or(t.turn, t.id) + usage.Raw
	r.Usage = &added
	t.emit(r)
}

func tokensOf(usage gjson.Result) harness.Tokens {
	cached := harness.TokenCount(usage.Get("cached_input_tokens"))
	return harness.Tokens{
		Input:  max(0, harness.TokenCount(usage.Get("input_tokens"))-cached),
		Cached: cached,
		Output: harness.TokenCount(usage.Get("output_tokens")),
	}
}
