package erasure

import (
	"bytes"
	"compress/zlib"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/note"
)

// lockWait is how long masking waits for a hook that is rewriting a file.
const lockWait = 5 * time.Second

// Fate is what becomes of a file that holds a redacted text. It follows from the
// file's content, so that a new kind of file is covered without being named here.
type Fate string

// The fates.
const (
	Masked    Fate = "masked"    // it is text
	Removed   Fate = "removed"   // it is a cache, a backup or a damaged file, which masking would spoil
	Rewritten Fate = "rewritten" // it is an archive, which its server signs again
	Kept      Fate = "kept"      // it is the person's config, or the key to every account
)

// File is a file that holds a redacted text.
type File struct {
	Path string
	Fate Fate

	did     note.DID // of an archive
	records []string // the paths of the archive's records that hold the text
}

// filesWith searches every file in the home but the two live databases.
func (e *Eraser) filesWith(text Text) (files []File, err error) {
	// With the separator, a home that is a link is followed.
	err = filepath.WalkDir(string(e.Dir)+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (!entry.Type().IsRegular() || e.isLive(path)) {
			return nil
		}
		var data []byte
		if err == nil {
			data, err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrNotExist) { // another process has just removed it
			return nil
		}
		if e.holds(path, data, text) {
			files = append(files, e.classify(path, data, text))
		}
		return err
	})
	return files, err
}

// holds reports whether a file's data has a text, in whatever way that kind of file stores it.
func (e *Eraser) holds(path string, data []byte, text Text) bool {
	switch {
	case text.isIn(data):
		return true
	case e.isInTrees(path):
		return text.isIn(inflated(data))
	}
	return isDatabase(path, data) && text.halvesIn(data)
}

// isInTrees reports whether a file is in the cache of git trees, whose compressed objects hold the names of files.
func (e *Eraser) isInTrees(path string) bool {
	return strings.HasPrefix(path, e.Dir.Trees()+string(filepath.Separator))
}

// inflated returns as much as can be read of a git object, or nothing for another kind of file.
func inflated(data []byte) []byte {
	object, err := zlib.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	content, _ := io.ReadAll(object)
	return content
}

// isLive reports whether path is part of a database that this process may have
// open. Closing any other handle on such a file would drop SQLite's locks on it.
func (e *Eraser) isLive(path string) bool {
	path = strings.TrimSuffix(strings.TrimSuffix(path, "-wal"), "-shm")
	return path == e.Dir.Journal() || path == e.Dir.PDS()
}

// isDatabase also goes by the name, since a damaged file may have lost its header.
func isDatabase(path string, data []byte) bool {
	return bytes.HasPrefix(data, []byte("SQLite format 3\x00")) || strings.Contains(filepath.Base(path), ".db")
}

func (e *Eraser) classify(path string, data []byte, text Text) File {
	did := note.DID(strings.ReplaceAll(strings.TrimSuffix(filepath.Base(path), ".car"), "_", ":"))
	switch {
	case path == e.Dir.Config() || path == e.Dir.Key():
		return File{Path: path, Fate: Kept}
	case e.isInTrees(path):
		return File{Path: path, Fate: Removed}
	case path == e.Dir.Archive(did):
		if records, err := bundle.RecordsWhere(data, string(did), text.isIn); err == nil && len(records) > 0 {
			return File{Path: path, Fate: Rewritten, did: did, records: records}
		}
	case utf8.Valid(data) && !slices.Contains(data, 0):
		return File{Path: path, Fate: Masked}
	}
	return File{Path: path, Fate: Removed}
}

// erase masks or removes a file, as its fate says.
func (e *Eraser) erase(file File, text Text) (err error) {
	lock := strings.TrimSuffix(file.Path, filepath.Ext(file.Path)) + ".lock"
	_, noLock := os.Stat(lock)
	switch {
	case e.isInTrees(file.Path): // its other objects may refer to this one
		err = os.RemoveAll(e.Dir.Trees())
	case file.Fate == Removed:
		err = os.Remove(file.Path)
	case filepath.Dir(file.Path) == e.Dir.Evidence():
		err = ledger.Mask(file.Path, text.mask)
	case noLock == nil: // its writers read it, change it and replace it under that lock
		err = disk.WithLock(lock, lockWait, nil, func() error { return maskInPlace(file.Path, text) })
	default:
		err = maskInPlace(file.Path, text)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// maskInPlace neither loses what another process appends meanwhile, nor brings
// back a file that one has just removed.
func maskInPlace(path string, text Text) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	var data bytes.Buffer
	if _, err := data.ReadFrom(f); err != nil {
		return err
	}
	if _, err := f.WriteAt(text.mask(data.Bytes()), 0); err != nil {
		return err
	}
	return f.Sync()
}
