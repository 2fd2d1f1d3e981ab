package install

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/home"
)

// Edit is the changes planned for one file.
type Edit struct {
	*File
	backup         string // set once the edit is applied, if there was a file
	prior, receipt receipt
	hunks          strings.Builder
}

// newEdit starts on f. A missing file will be made with mode.
func newEdit(f *File, dir home.Dir, mode fs.FileMode) (*Edit, error) {
	r, err := readReceipt(keptAs(dir, f.Path, ".receipt"))
	prior := r
	if f.JSON != nil {
		maps.Copy(f.Vacant, r.Vacant)
	}
	if f.missing {
		f.mode = mode
	}
	if f.document().Empty() {
		r.MadeFile = f.missing
		r.MadeFolder = !exists(filepath.Dir(f.Path))
		r.Blank = nil
		if f.blank {
			r.Blank = &f.original
		}
	}
	return &Edit{File: f, prior: prior, receipt: r}, err
}

// Diff shows the entries that change and nothing around them, since the lines
// of these files hold tokens and one line may be the whole file.
func (e *Edit) Diff() string {
	return fmt.Sprintf("--- %s\n+++ %s\n%s", e.Path, e.Path, e.hunks.String())
}

// Outcome says what an applied edit did.
func (e *Edit) Outcome() string {
	switch {
	case e.missing:
		return "Created " + e.Path
	case !exists(e.Path):
		return "Removed " + e.Path
	}
	return fmt.Sprintf("Updated %s\n  backup: %s", e.Path, e.backup)
}

func (e *Edit) note(sign string, value any, path []string) {
	fmt.Fprintf(&e.hunks, "@@ %s @@\n%s%s", strings.Join(path, "."), sign, encode(value))
}

// noteChange adds a new value to the diff, and reports whether it differs from the old.
func (e *Edit) noteChange(value any, path []string) bool {
	old := e.Get(path...)
	if equal(old, value) {
		return false
	}
	if old.Exists() {
		e.note("-", old.Value(), path)
	}
	e.note("+", value, path)
	return true
}

func (e *Edit) noteRemoval(path []string) {
	old := e.Get(path...).Value()
	if entry, ok := old.(map[string]any); ok && entry["env"] != nil {
		entry["env"] = "(not shown)"
	}
	e.note("-", old, path)
}

func (e *Edit) set(value any, path ...string) {
	if e.noteChange(value, path) {
		e.Set(value, path...)
	}
}

func (e *Edit) append(value any, path ...string) {
	e.note("+", value, path)
	e.Append(value, path...)
}

func (e *Edit) remove(path ...string) {
	e.noteRemoval(path)
	e.Remove(path...)
}

func (e *Edit) setTOML(value any, path ...string) error {
	if !e.noteChange(value, path) {
		return nil
	}
	_, err := e.checked(e.toml.Set(value, path...))
	return err
}

func (e *Edit) removeTOML(path ...string) error {
	e.noteRemoval(path)
	_, err := e.checked(e.toml.Remove(path...))
	return err
}

// content returns what the file is to hold, or nil if it is to go.
func (e *Edit) content() ([]byte, error) {
	switch empty := e.document().Empty(); {
	case empty && e.receipt.MadeFile && !e.linked:
		return nil, nil
	case empty && e.receipt.Blank != nil:
		return append([]byte{}, *e.receipt.Blank...), nil
	}
	return e.encoding.NewEncoder().Bytes(e.document().Bytes())
}

func equal(have gjson.Result, want any) bool {
	return reflect.DeepEqual(have.Value(), gjson.Parse(encode(want)).Value())
}

// encode returns a line of JSON.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // every caller passes JSON
	return text.String()
}
