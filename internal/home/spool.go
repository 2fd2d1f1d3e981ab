package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// The spool carries what a hook has for the journal, a file for each item, since
// the hook links no database.

const (
	spoolVersion = 1
	// callLifetime is how long a stamped call may wait at a permission prompt and
	// still find its code state.
	callLifetime = 7 * 24 * time.Hour
)

// ErrDamagedSpool marks a file that cannot be decoded.
var ErrDamagedSpool = errors.New("damaged spool file")

// SpoolKind is a kind of Item, and its file's extension.
type SpoolKind string

// The kinds of Item.
const (
	SpoolAnswer  SpoolKind = "answer"  // a final answer
	SpoolSignal  SpoolKind = "signal"  // what an agent is doing
	SpoolRefusal SpoolKind = "refusal" // a forged stamp
	SpoolEdit    SpoolKind = "edit"    // the hashes of the lines that an editing tool changed
	SpoolCheck   SpoolKind = "check"   // a check that ran on a known tree
	SpoolCall    SpoolKind = "call"    // a stamped call's code state, until the MCP server claims it
)

// SpoolItem is one file. Writing one id twice leaves one item.
type SpoolItem struct {
	Kind   SpoolKind      `json:"kind"`
	ID     string         `json:"id"`
	At     time.Time      `json:"at"`
	Agent  state.Key      `json:"agent,omitzero"`
	DID    note.DID       `json:"did,omitempty"`
	Text   string         `json:"text,omitempty"`
	Model  string         `json:"model,omitempty"`
	Effort string         `json:"effort,omitempty"`
	Code   note.CodeState `json:"scene,omitzero"`
	// Data is the JSON of a kind that needs more than the fields above.
	Data json.RawMessage `json:"data,omitempty"`
}

type spoolFile struct {
	Version int `json:"v"`
	SpoolItem
}

func spoolPath(dir Dir, kind SpoolKind, id string) string {
	return filepath.Join(dir.Spool(), id+"."+string(kind))
}

// Spool writes an item with the present time, without waiting for the disk.
func Spool(dir Dir, item SpoolItem) error {
	item.At = time.Now().UTC()
	data, err := json.Marshal(spoolFile{Version: spoolVersion, SpoolItem: item})
	if err != nil {
		return err
	}
	write := disk.Write
	if item.Kind == SpoolCall {
		write = createOnce // it is read only after every hook has exited
	}
	path := spoolPath(dir, item.Kind, item.ID)
	err = write(path, data)
	if errors.Is(err, fs.ErrNotExist) && disk.Mkdir(dir.Spool()) == nil {
		err = write(path, data)
	}
	return err
}

// SpoolData is Spool for an item whose Data is the JSON of data.
func SpoolData(dir Dir, data any, item SpoolItem) (err error) {
	if item.Data, err = json.Marshal(data); err != nil {
		return err
	}
	return Spool(dir, item)
}

// createOnce writes a file unless it exists.
func createOnce(name string, data []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// ReadSpooled reads an item.
func ReadSpooled(dir Dir, kind SpoolKind, id string) (item SpoolItem, err error) {
	name := spoolPath(dir, kind, id)
	data, err := os.ReadFile(name)
	if err != nil {
		return SpoolItem{}, err
	}
	if err := disk.CheckFormat(name, int(gjson.GetBytes(data, "v").Int()), spoolVersion); err != nil {
		return SpoolItem{}, err
	}
	if json.Unmarshal(data, &item) != nil || item.Kind != kind || item.ID != id {
		return SpoolItem{}, fmt.Errorf("%w %s", ErrDamagedSpool, name)
	}
	return item, nil
}

// RemoveSpooled deletes an item that the journal now holds.
func RemoveSpooled(dir Dir, kind SpoolKind, id string) { os.Remove(spoolPath(dir, kind, id)) }

// ListSpooled returns the ids of the items of a kind.
func ListSpooled(dir Dir, kind SpoolKind) []string {
	var ids []string
	entries, _ := os.ReadDir(dir.Spool())
	for _, e := range entries {
		if id, ok := strings.CutSuffix(e.Name(), "."+string(kind)); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// SweepSpool removes the code states of calls that never reached the server.
func SweepSpool(dir Dir) {
	disk.SweepTemp(dir.Spool())
	for _, id := range ListSpooled(dir, SpoolCall) {
		if info, err := os.Stat(spoolPath(dir, SpoolCall, id)); err == nil && time.Since(info.ModTime()) > callLifetime {
			if _, err := ReadSpooled(dir, SpoolCall, id); !errors.Is(err, disk.ErrNewer) {
				RemoveSpooled(dir, SpoolCall, id)
			}
		}
	}
}
