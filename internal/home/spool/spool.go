// Package spool carries what a hook has for the journal, a file for each item,
// since the hook links no database.
package spool

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/base/format"
	"github.com/byline-dev/byline/internal/base/jsontext"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

const (
	// unclaimed is how long a stamped call may wait at a permission prompt and
	// still find its code state.
	unclaimed = 7 * 24 * time.Hour
)

// upgrades is empty while the format is at version 1.
var upgrades format.Upgrades

// ErrDamaged marks a file that cannot be decoded.
var ErrDamaged = errors.New("damaged spool file")

// Kind is a kind of Item, and its file's extension.
type Kind string

// The kinds of Item.
const (
	Answer  Kind = "answer"  // a final answer
	Signal  Kind = "signal"  // what an agent is doing
	Refusal Kind = "refusal" // a forged stamp
	Edit    Kind = "edit"    // the hashes of the lines that an editing tool changed
	Check   Kind = "check"   // a check that ran on a known tree
	Call    Kind = "call"    // a stamped call's code state, until the MCP server claims it
)

// Item is one file. Writing one id twice leaves one item.
type Item struct {
	Kind   Kind           `json:"kind"`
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

func path(dir home.Dir, kind Kind, id string) string {
	return filepath.Join(dir.Spool(), id+"."+string(kind))
}

// Put writes an item, without waiting for the disk.
func Put(dir home.Dir, item Item) error {
	data := []byte(jsontext.Object().Raw("v", strconv.Itoa(upgrades.Version())).Text("kind", string(item.Kind)).Text("id", item.ID).
		Text("at", time.Now().UTC().Format(time.RFC3339Nano)).Text("agent", item.Agent.String()).Text("did", string(item.DID)).
		Text("text", item.Text).Text("model", item.Model).Text("effort", item.Effort).Raw("scene", item.Code.JSON()).Raw("data", string(item.Data)).End())
	name, write := path(dir, item.Kind, item.ID), atomicfile.Write
	if item.Kind == Call {
		write = create // it is read only after every hook has exited
	}
	err := write(name, data)
	if errors.Is(err, fs.ErrNotExist) && home.Mkdir(dir.Spool()) == nil {
		err = write(name, data)
	}
	return err
}

// create writes a file unless it exists.
func create(name string, data []byte) error {
	f, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = f.Write(data)
	return errors.Join(err, f.Close())
}

// Get reads an item.
func Get(dir home.Dir, kind Kind, id string) (item Item, err error) {
	name := path(dir, kind, id)
	data, err := os.ReadFile(name)
	if err != nil {
		return Item{}, err
	}
	if data, err = upgrades.Apply(name, int(gjson.GetBytes(data, "v").Int()), data); err != nil {
		return Item{}, err
	}
	if json.Unmarshal(data, &item) != nil || item.Kind != kind || item.ID != id {
		return Item{}, fmt.Errorf("%w %s", ErrDamaged, name)
	}
	return item, nil
}

// Remove deletes an item that the journal now holds.
func Remove(dir home.Dir, kind Kind, id string) { os.Remove(path(dir, kind, id)) }

// List returns the ids of the items of a kind.
func List(dir home.Dir, kind Kind) []string {
	var ids []string
	entries, _ := os.ReadDir(dir.Spool())
	for _, e := range entries {
		if id, ok := strings.CutSuffix(e.Name(), "."+string(kind)); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Sweep removes the code states of calls that never reached the server.
func Sweep(dir home.Dir) {
	atomicfile.Sweep(dir.Spool())
	for _, id := range List(dir, Call) {
		if info, err := os.Stat(path(dir, Call, id)); err == nil && time.Since(info.ModTime()) > unclaimed {
			if _, err := Get(dir, Call, id); !errors.Is(err, format.ErrNewer) {
				Remove(dir, Call, id)
			}
		}
	}
}
