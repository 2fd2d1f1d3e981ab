package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/settings"
	"github.com/byline-dev/byline/internal/base/disk"
)

const maxFile = 256 << 20

// File is one of a harness's files. A missing one reads as empty.
type File struct {
	*settings.JSON                // nil for a TOML file
	toml           *settings.TOML // nil for a JSON file
	Path           string

	target   string // Path with its links followed
	linked   bool
	missing  bool
	blank    bool // there, but only white space
	mode     fs.FileMode
	original []byte
	encoding encoding.Encoding
}

// document is what a JSON file and a TOML file have in common.
type document interface {
	Get(path ...string) gjson.Result
	Bytes() []byte
	Empty() bool
}

func (f *File) document() document {
	if f.toml != nil {
		return f.toml
	}
	return f.JSON
}

// Get returns a copy of the value at a path of keys and indexes.
func (f *File) Get(path ...string) gjson.Result { return f.document().Get(path...) }

// dialect is what a harness accepts in a file besides plain JSON in UTF-8.
type dialect int

const (
	plainJSON   dialect = 0
	utf16Too    dialect = 1 // which Windows PowerShell writes
	commentsToo dialect = 2
)

func readJSON(path string, d dialect) (*File, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	if d&utf16Too != 0 && bytes.HasPrefix(f.original, []byte{0xff, 0xfe}) {
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	parse := settings.ParseJSON
	without := "comments or trailing commas"
	if d&commentsToo != 0 {
		parse = settings.ParseJSONWithComments
		without = "trailing commas"
	}
	text, err := f.encoding.NewDecoder().Bytes(f.original)
	if err == nil {
		f.blank = !f.missing && settings.Blank(text)
		f.JSON, err = parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; its own program cannot read it either: make it a JSON object in UTF-8, without %s", path, err, without)
	}
	return f, nil
}

// ReadTOML reads a TOML file.
func ReadTOML(path string) (*File, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	if f.toml, err = settings.ParseTOML(f.original); err != nil {
		return nil, fmt.Errorf("%s: %w; its own program cannot read it either: make it valid TOML in UTF-8", path, err)
	}
	f.blank = !f.missing && f.toml.Empty()
	return f, nil
}

// expectHooks fails if the file has anything but lists, or null, where these events belong.
func (f *File) expectHooks(events []Event) error {
	for _, event := range events {
		if f.IsNull("hooks") || f.IsNull("hooks", event.Name) {
			continue
		}
		if err := f.Expect(settings.Array, "hooks", event.Name); err != nil {
			return err
		}
	}
	return nil
}

// checked returns the file, unless one of the checks of its shape has failed.
func (f *File) checked(faults ...error) (*File, error) {
	if err := cmp.Or(faults...); err != nil {
		return nil, fmt.Errorf("%s: %w; correct it there", f.Path, err)
	}
	return f, nil
}

func open(path string) (*File, error) {
	f := &File{Path: path, target: path, encoding: encoding.Nop}
	if err := f.load(); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; make it a readable file of at most %d MiB", path, err, maxFile>>20)
	}
	return f, nil
}

func (f *File) load() error {
	info, err := os.Lstat(f.Path)
	if f.missing = errors.Is(err, fs.ErrNotExist); f.missing {
		return nil
	}
	f.linked = err == nil && info.Mode()&fs.ModeSymlink != 0
	if f.target, err = filepath.EvalSymlinks(f.Path); err != nil {
		return err
	}
	if info, err = os.Stat(f.target); err != nil {
		return err
	}
	f.mode = info.Mode().Perm()
	f.original, err = disk.Read(f.target, maxFile)
	return err
}

// write replaces the file with content, or deletes it if content is nil.
func (f *File) write(content []byte) error {
	if content == nil {
		return os.Remove(f.target)
	}
	folderMode := f.mode | f.mode&0o444>>2 // whoever may read may enter
	if err := os.MkdirAll(filepath.Dir(f.target), folderMode); err != nil {
		return err
	}
	return disk.WriteSync(f.target, content, f.mode)
}
