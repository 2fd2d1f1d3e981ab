package home

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/state"
)

// A memo is a small fact that one hook event leaves for a later one, in a file for
// each agent and kind. Asking for a memo that is not there costs one system call,
// so the hook can ask at every event.

const (
	memoVersion  = 1
	maxMemo      = 1 << 20
	memoLifetime = 7 * 24 * time.Hour
)

// MemoKind is a kind of memo, and its file's extension.
type MemoKind string

// The kinds of memo. A comment ends with what each line holds, if anything.
const (
	MemoPrompted MemoKind = "prompted"  // a person has given the session its first prompt
	MemoWaiting  MemoKind = "waiting"   // the agent was last heard waiting for the person
	MemoClaimed  MemoKind = "claimed"   // it gave its answer to a tool: what that says passes
	MemoWarning  MemoKind = "warning"   // its parent has yet to hear this: the sentence
	MemoChildren MemoKind = "children"  // it has subagents with a Warning that no event will ask for: an id
	MemoSentBack MemoKind = "sent-back" // it was sent back: the turn's id
	MemoCommands MemoKind = "commands"  // the session began checks whose end may go unreported: each one, as JSON
	MemoAlone    MemoKind = "alone"     // no person has spoken to it since it was woken: a line for each send-back
)

// Memo is one agent's memo of one kind. It holds lines of text.
type Memo struct{ path string }

// MemoOf returns a memo, which need not exist. It touches nothing.
func MemoOf(dir Dir, agent state.Key, kind MemoKind) Memo {
	return Memo{filepath.Join(dir.Memos(), agent.String()+"."+string(kind))}
}

// Exists reports whether the memo is on file.
func (m Memo) Exists() bool {
	_, err := os.Lstat(m.path)
	return err == nil
}

// Touch creates the memo, with no lines, if it is missing.
func (m Memo) Touch() error { return m.write("") }

// Add appends a line. Several processes may do so at once.
func (m Memo) Add(text string) error {
	line, err := json.Marshal(memoLine{Version: memoVersion, Text: text})
	if err != nil {
		return err
	}
	return m.write(string(line) + "\n")
}

type memoLine struct {
	Version int    `json:"v"`
	Text    string `json:"text"`
}

func (m Memo) write(data string) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_APPEND
	f, err := os.OpenFile(m.path, flags, 0o600)
	if errors.Is(err, fs.ErrNotExist) && disk.Mkdir(filepath.Dir(m.path)) == nil {
		f, err = os.OpenFile(m.path, flags, 0o600)
	}
	if err != nil {
		return err
	}
	if data != "" {
		_, err = f.WriteString(data)
	}
	return errors.Join(err, f.Close())
}

// Read returns the memo's lines, less any that is damaged. For a memo that is
// not on file, the error is fs.ErrNotExist.
func (m Memo) Read() ([]string, error) {
	data, err := disk.Read(m.path, maxMemo)
	var texts []string
	for line := range strings.Lines(string(data)) {
		if !gjson.Valid(line) {
			continue
		}
		if err := disk.CheckFormat(m.path, int(gjson.Get(line, "v").Int()), memoVersion); err != nil {
			return nil, err
		}
		texts = append(texts, gjson.Get(line, "text").Str)
	}
	return texts, err
}

// Take removes the memo and returns its lines. Of several callers, only one gets them.
func (m Memo) Take() (texts []string, found bool) {
	texts, err := m.Read()
	if err != nil || os.Remove(m.path) != nil {
		return nil, false
	}
	return texts, true
}

// Drop removes the memo, and reports whether it was there.
func (m Memo) Drop() bool {
	_, found := m.Take()
	return found
}

// SweepMemos removes the memos that no event has come back for.
func SweepMemos(dir Dir, now time.Time) {
	entries, _ := os.ReadDir(dir.Memos())
	for _, e := range entries {
		if info, err := e.Info(); err == nil && now.Sub(info.ModTime()) > memoLifetime {
			Memo{filepath.Join(dir.Memos(), e.Name())}.Drop()
		}
	}
}
