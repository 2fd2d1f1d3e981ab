package gemini

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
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

// maxOldChat is the size of the largest chat that is read whole, as older versions wrote them.
const maxOldChat = 4 * harness.MaxPayload

// History implements harness.History.
type History struct{}

// Name implements harness.History.
func (History) Name() harness.Name { return harness.Gemini }

// Dir implements harness.History.
func (History) Dir() (string, error) {
	user, err := harness.UserDir(Profile.FolderVariable)
	return filepath.Join(user, ".gemini"), err
}

// Sessions implements harness.History.
func (History) Sessions(dir string) []harness.PastSession {
	files := map[string][]string{}
	projects, _ := os.ReadDir(filepath.Join(dir, "tmp"))
	for _, project := range projects {
		chats := filepath.Join(dir, "tmp", project.Name(), "chats")
		for _, file := range harness.FilesBelow(chats, "") {
			if !strings.HasSuffix(file, ".jsonl") && !strings.HasSuffix(file, ".json") {
				continue
			}
			id := filepath.Base(filepath.Dir(file))
			if filepath.Dir(file) == chats {
				id = sessionIn(file)
			}
			files[id] = append(files[id], file)
		}
	}
	var sessions []harness.PastSession
	for _, id := range slices.Sorted(maps.Keys(files)) {
		sessions = append(sessions, harness.PastSession{ID: id, Files: files[id]})
	}
	return sessions
}

// sessionIn returns the id at the start of a chat, or else one made from its name.
func sessionIn(file string) string {
	head := make([]byte, 1<<10)
	if f, _, err := disk.Open(file, 1<<62); err == nil {
		_, _ = f.Read(head)
		f.Close()
	}
	name, _, _ := strings.Cut(filepath.Base(file), ".")
	return cmp.Or(gjson.GetBytes(head, "sessionId").Str, name)
}

// Read implements harness.History.
func (History) Read(scan *harness.Scan, session harness.PastSession, file string) {
	c := &pastChat{scan: scan, sessionID: session.ID, seen: map[string]bool{}}
	chats := filepath.Dir(file)
	if filepath.Base(chats) == session.ID {
		c.agentID, _, _ = strings.Cut(filepath.Base(file), ".json")
		chats = filepath.Dir(chats)
	}
	root, _ := disk.Read(filepath.Join(chats, "..", ".project_root"), headScan)
	c.setDir(strings.TrimSpace(string(root)))
	c.facts.Event.Transcript = file
	if strings.HasSuffix(file, ".json") {
		c.readWhole(file)
	} else {
		for raw := range scan.Rows(file) {
			c.readRow(raw)
		}
	}
	c.closeReply(true)
}

// pastChat is a transcript that is being read.
type pastChat struct {
	scan               *harness.Scan
	sessionID, agentID string
	facts              harness.Record // what every record says, as of the last message
	began              time.Time      // any message from before this is a copy

	seen      map[string]bool // prompts and finished calls, which are written again
	replyID   string
	answer    *harness.Record // the latest reply, while it may be a final answer
	scheduled []gjson.Result  // its calls that have no result yet
}

func (c *pastChat) setDir(dir string) {
	c.facts.Event.Dir = dir
	c.facts.Event.ProjectDir = dir
}

func (c *pastChat) readWhole(file string) {
	data, err := disk.Read(file, maxOldChat)
	if err != nil || !harness.IsJSON(data) {
		c.scan.Skipped.Files++
		return
	}
	chat := gjson.ParseBytes(data)
	c.began = chat.Get("startTime").Time()
	if c.facts.Event.Dir == "" {
		c.setDir(dirWithHash(chat))
	}
	for _, m := range chat.Get("messages").ForEach {
		c.readMessage(m)
	}
}

// dirWithHash finds the folder of an older chat, which keeps only its hash, among
// those above the paths that its calls name.
func dirWithHash(chat gjson.Result) string {
	hash := chat.Get("projectHash").Str
	for _, call := range chat.Get("messages.#.toolCalls|@flatten").Array() {
		path := cmp.Or(call.Get("resultDisplay.filePath").Str, call.Get("args.file_path").Str, call.Get("args.absolute_path").Str)
		for dir := path; len(dir) < 1<<12 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if sum := sha256.Sum256([]byte(dir)); hex.EncodeToString(sum[:]) == hash {
				return dir
			}
		}
	}
	return ""
}

func (c *pastChat) readRow(raw []byte) {
	row, ok := c.scan.Decode(raw)
	switch {
	case !ok:
	case row.Get("type").Exists():
		c.readMessage(row)
	case row.Get("sessionId").Exists():
		c.began = cmp.Or(c.began, row.Get("startTime").Time())
	case row.Get("$set").Exists(), row.Get("$patch").Exists(), row.Get("$rewindTo").Exists():
		// These change what the model is shown from now on, and not what happened.
	default:
		c.scan.Skipped.Unknown++
	}
}

func (c *pastChat) readMessage(message gjson.Result) {
	m := harness.Members(message)
	switch m["type"].Str {
	case "user":
		c.readUser(m)
	case "gemini":
		c.readReply(m)
	case "info", "warning", "error":
	default:
		c.scan.Skipped.Unknown++
	}
}

// moveTo takes the time of a message, and returns an id that only its copies share.
func (c *pastChat) moveTo(m harness.Fields) (id string) {
	c.facts.At = cmp.Or(m["timestamp"].Time(), c.facts.At)
	c.facts.Copied = c.facts.At.Before(c.began)
	return m["id"].Str + " " + m["timestamp"].Str
}

// record begins a record of the last message.
func (c *pastChat) record(kind harness.Kind) *harness.Record {
	r := c.facts
	r.Event.Kind = kind
	return &r
}

func (c *pastChat) emit(r *harness.Record) { c.scan.Emit(r, c.sessionID, c.agentID) }

// isNew reports whether the chat has not had an id before.
func (c *pastChat) isNew(id string) bool {
	seen := c.seen[id]
	c.seen[id] = true
	return !seen
}

func (c *pastChat) readUser(m harness.Fields) {
	if m["content"].Get("0.functionResponse").Exists() {
		c.answer = nil
		return
	}
	c.closeReply(true)
	id := c.moveTo(m)
	text := withoutContext(textOf(m["content"]))
	if !c.isNew(id) || strings.HasPrefix(text, "<session_context>") {
		return
	}
	if c.agentID != "" {
		c.facts.Spawn.Task = cmp.Or(c.facts.Spawn.Task, taskOf(text))
	}
	r := c.record(harness.Prompt)
	r.Event.Prompt = text
	c.emit(r)
}

// readReply reads a message of the model's, which is written again whenever it changes.
func (c *pastChat) readReply(m harness.Fields) {
	if m["id"].Str != c.replyID {
		c.closeReply(false)
		c.replyID = m["id"].Str
	}
	id := c.moveTo(m)
	c.facts.Event.Model = cmp.Or(m["model"].Str, c.facts.Event.Model)
	if tokens := m["tokens"]; tokens.IsObject() {
		count := func(name string) int64 { return harness.TokenCount(tokens.Get(name)) }
		r := c.record(harness.Other)
		r.ID = id
		r.Usage = &harness.Tokens{
			Input:  max(0, count("input")-count("cached")) + count("tool"),
			Cached: count("cached"),
			Output: count("output") + count("thoughts"),
		}
		c.emit(r)
	}
	c.answer = nil
	c.scheduled = nil
	calls := m["toolCalls"].Array()
	if len(calls) == 0 && c.agentID == "" {
		c.answer = c.record(harness.Stop)
		c.answer.ID = id
		c.answer.Event.Answer = textOf(m["content"])
	}
	for _, call := range calls {
		if status := call.Get("status").Str; status != "success" && status != "error" && status != "cancelled" {
			c.scheduled = append(c.scheduled, call)
		} else if callID := id + call.Get("id").Str; c.isNew(callID) {
			c.readCall(callID, call)
		}
	}
}

// closeReply emits the calls of the latest reply whose result is missing or, if the turn has ended, its answer.
func (c *pastChat) closeReply(turnEnded bool) {
	for _, call := range c.scheduled {
		c.readCall("", call)
	}
	if c.answer != nil && turnEnded {
		c.emit(c.answer)
	}
	c.answer = nil
	c.scheduled = nil
}
