package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/byline-dev/byline/internal/app/jsonedit"
	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/base/regular"
)

const maxFile = 256 << 20

// File is one of Claude Code's JSON files. A missing one reads as empty.
type File struct {
	*jsonedit.Doc
	Path string

	target   string // Path with its links followed
	linked   bool
	missing  bool
	blank    bool // there, but only white space
	mode     fs.FileMode
	original []byte
	encoding encoding.Encoding
}

// ReadSettings reads a settings file, and refuses one that Claude Code would
// ignore for its syntax or for the shape of the parts that byline uses.
func ReadSettings(path string) (*File, error) {
	f, err := read(path, true)
	if err != nil {
		return nil, err
	}
	faults := []error{f.Expect(jsonedit.Object, "env"), f.Expect(jsonedit.Array, allowPath...)}
	for _, event := range OnPath.Events() {
		faults = append(faults, f.Expect(jsonedit.Array, "hooks", event.Name))
	}
	for _, err := range faults {
		if err != nil {
			return nil, fmt.Errorf("%s: %w; correct it there", path, err)
		}
	}
	return f, nil
}

// ReadServers reads a file of MCP servers, where byline's belongs at entry.
func ReadServers(path string, entry []string) (*File, error) {
	f, err := read(path, false)
	if err != nil {
		return nil, err
	}
	if err := f.Expect(jsonedit.Object, entry...); err != nil {
		return nil, fmt.Errorf("%s: %w; correct it there", path, err)
	}
	return f, nil
}

func read(path string, settings bool) (*File, error) {
	f := &File{Path: path, target: path, encoding: encoding.Nop}
	if err := f.load(); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w; make it a readable file of at most %d MiB", path, err, maxFile>>20)
	}
	// Claude Code takes UTF-16, which Windows PowerShell writes, in settings only.
	if settings && bytes.HasPrefix(f.original, []byte{0xff, 0xfe}) {
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	text, err := f.encoding.NewDecoder().Bytes(f.original)
	if err == nil {
		f.blank = !f.missing && jsonedit.Blank(text)
		f.Doc, err = jsonedit.Parse(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; Claude Code cannot read it either: make it a JSON object in UTF-8, without comments or trailing commas", path, err)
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
	f.original, err = regular.Read(f.target, maxFile)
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
	return atomicfile.WriteSync(f.target, content, f.mode)
}
